"""The ONNX graph of a DeBERTa-v2 or -v3 encoder, whose attention reads relative positions."""

import math
from functools import cached_property

import numpy as np

from cortexdb.encoders.bert import BertGraph

_ALL = np.array([0, 0, -1])


class DebertaGraph(BertGraph):
    """A score has three parts: content to content, content to position, and position to content."""

    def embeddings(self) -> str:
        return self._norm(self._words(), "embeddings.LayerNorm")

    def _attention(self, hidden: str, name: str) -> str:
        query, key, value = (
            self._heads(self._dense(hidden, f"{name}.{part}_proj"))
            for part in ("query", "key", "value")
        )
        to_position = self._op("MatMul", query, self._positions(f"{name}.key_proj"))
        from_position = self._op("MatMul", key, self._positions(f"{name}.query_proj"))
        forward, backward = self._buckets
        scores = self._op(
            "Sum",
            self._op("MatMul", query, self._swapped(key)),
            self._op("GatherElements", to_position, forward, axis=3),
            self._swapped(self._op("GatherElements", from_position, backward, axis=3)),
        )
        size = self._config["hidden_size"] // self._config["num_attention_heads"]
        scaled = self._op("Div", scores, self._constant(np.array(math.sqrt(3 * size), np.float32)))
        mixed = self._op("MatMul", self._op("Softmax", scaled, axis=3), value)
        return self._op(
            "Reshape", self._op("Transpose", mixed, perm=[0, 2, 1, 3]), self._constant(_ALL)
        )

    def _heads(self, value: str) -> str:
        shape = self._constant(np.array([0, 0, self._config["num_attention_heads"], -1]))
        return self._op("Transpose", self._op("Reshape", value, shape), perm=[0, 2, 1, 3])

    def _swapped(self, value: str) -> str:
        return self._op("Transpose", value, perm=[0, 1, 3, 2])

    def _positions(self, projection: str) -> str:
        """The relative embeddings as a layer sees them.

        No input changes them, so they are stored.
        """
        table = self._tensor("encoder.rel_embeddings.weight")[
            : 2 * self._config["position_buckets"]
        ]
        centred = table - table.mean(axis=1, keepdims=True)
        unit = centred / np.sqrt(
            centred.var(axis=1, keepdims=True) + self._config["layer_norm_eps"]
        )
        normal = unit * self._tensor("encoder.LayerNorm.weight") + self._tensor(
            "encoder.LayerNorm.bias"
        )
        projected = normal @ self._tensor(f"{projection}.weight").T + self._tensor(
            f"{projection}.bias"
        )
        heads = projected.reshape(len(table), self._config["num_attention_heads"], -1)
        return self._constant(np.ascontiguousarray(heads.transpose(1, 2, 0), np.float32))

    @cached_property
    def _buckets(self) -> tuple[str, str]:
        """For each two tokens, the bucket of their distance, and of its negative.

        Near distances have a bucket each, and far ones share them on a logarithmic scale.
        """
        span, longest = self._config["position_buckets"], self._config["max_position_embeddings"]
        distance, near = np.subtract.outer(np.arange(longest), np.arange(longest)), span // 2
        far = np.log(np.maximum(abs(distance), near) / near) / math.log((longest - 1) / near)
        bucket = np.where(
            abs(distance) <= near, distance, np.sign(distance) * (np.ceil(far * (near - 1)) + near)
        )
        count, heads = self._op("Shape", "input_ids", start=1), self._config["num_attention_heads"]
        square = self._op("Concat", count, count, axis=0)
        shape = self._op("Concat", self._constant(np.array([1, heads])), square, axis=0)

        def cut(signed: np.ndarray) -> str:
            table = self._constant(np.clip(signed + span, 0, 2 * span - 1).astype(np.int64))
            return self._op(
                "Expand", self._op("Slice", table, self._constant(np.array([0, 0])), square), shape
            )

        return cut(bucket), cut(-bucket)

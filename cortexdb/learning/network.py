"""What a network is: a correction to a rule, with the examples and the metric that judge it.

In use, the output is the rule's plus the network's share of its correction. A correction is written
once, and runs on numpy for inference and on torch for training.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

Array = Any  # numpy's or torch's
Arrays = dict[str, Array]
Shapes = dict[str, tuple[int, ...]]

# Every vector is folded or padded to this many dimensions, so that no size depends on the model.
WIDTH = 384
# The most share that a network can have from this many distinct labelled examples.
_CEILINGS = ((300, 0.95), (150, 0.75), (50, 0.5), (0, 0.0))


@dataclass(frozen=True)
class Network:
    """An example's inputs hold a row for each item: `x`, the rule's output `base`, and `label`.

    `task` sets the loss and the metric. For `ranking` the score is the reciprocal rank of the first
    used item. For `chance`, whose outputs are logits, and for `value`, it is 1 - the squared error.
    """

    name: str
    task: Literal["ranking", "chance", "value"]
    shapes: Shapes
    correction: Callable[[Any, Arrays, Arrays], Array]  # (numpy or torch, weights, inputs)
    penalty: float = 1.0  # On the squared weights, against the summed loss.
    yes_weight: float = 1.0  # What a missed yes costs, against a false one.

    @property
    def size(self) -> int:
        return sum(int(np.prod(shape)) for shape in self.shapes.values())

    def scores(self, outputs: Array, labels: Array) -> Array:
        """A score for each example of a batch. A label of NaN marks padding, or what is unknown."""
        known = ~np.isnan(labels)
        if self.task == "ranking":
            best = np.where(labels > 0, outputs, -np.inf).max(axis=1, keepdims=True)
            return 1 / (1 + (known & (labels <= 0) & (outputs >= best)).sum(axis=(1, 2)))
        guesses = sigmoid(outputs) if self.task == "chance" else outputs
        weights = self.weights_of(labels)
        errors = weights * (guesses - np.nan_to_num(labels)) ** 2
        return 1 - errors.sum(axis=(1, 2)) / weights.sum(axis=(1, 2))

    def weights_of(self, labels: Array) -> Array:
        return np.where(np.isnan(labels), 0, np.where(labels == 1, self.yes_weight, 1.0))


def ceiling(examples: int) -> float:
    return next(share for least, share in _CEILINGS if examples >= least)


def layers(features: int, outputs: int = 1, hidden: int = 0) -> Shapes:
    """The shapes that `dense` reads. Weights named `hidden...` start at random, and others at 0."""
    shapes: Shapes = {"linear": (features, outputs), "bias": (outputs,)}
    if hidden:
        shapes |= {"hidden": (features, hidden), "hidden_bias": (hidden,), "out": (hidden, outputs)}
    return shapes


def dense(xp: Any, weights: Arrays, inputs: Arrays) -> Array:
    """A linear map of the standardised features, beside one hidden layer if there is one."""
    x = standardised(weights, inputs)
    output = x @ weights["linear"] + weights["bias"]
    if "hidden" in weights:
        output = output + xp.tanh(x @ weights["hidden"] + weights["hidden_bias"]) @ weights["out"]
    return output


def standardised(weights: Arrays, inputs: Arrays) -> Array:
    return (inputs["x"] - weights["mean"]) / weights["spread"]


def softmax(xp: Any, logits: Array) -> Array:
    powers = xp.exp(logits - xp.amax(logits, -1)[..., None])
    return powers / powers.sum(-1)[..., None]


def sigmoid(logits: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(np.asarray(logits) / 2)


def logit(chances: Array) -> Array:
    clipped = np.clip(chances, 1e-4, 1 - 1e-4)
    return np.log(clipped / (1 - clipped))


def folded(vector: Array | None) -> Array:
    """A vector in `WIDTH` dimensions. A missing one is zeros."""
    if vector is None:
        return np.zeros(WIDTH, np.float32)
    if len(vector) == WIDTH:
        return vector
    return np.pad(vector, (0, -len(vector) % WIDTH)).reshape(-1, WIDTH).sum(axis=0)


def batched(examples: list[Arrays]) -> Arrays:
    """Stack examples, padding every axis: labels with NaN, and inputs with 0."""
    batch = {}
    for name in examples[0]:
        shape = np.max([np.shape(example[name]) for example in examples], axis=0)
        batch[name] = np.full((len(examples), *shape), np.nan if name == "label" else 0, np.float32)
        for row, example in zip(batch[name], examples, strict=True):
            row[tuple(map(slice, np.shape(example[name])))] = example[name]
    return batch

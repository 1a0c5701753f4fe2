"""Where the networks enter a recall: they set its weights first, and go over its hits after."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cortexdb.learning import association, intent, ranking
from cortexdb.learning.checkpoints import InUse
from cortexdb.learning.definitions import (
    COMPOSER,
    MEASURES,
    RERANKER,
    RETRIEVAL_WEIGHTS,
    weight_shifts,
)
from cortexdb.learning.network import Array, Arrays, sigmoid
from cortexdb.records import Hit
from cortexdb.retrieval.query import Query
from cortexdb.store.database import Database
from cortexdb.store.rows import Row

# What a query that is surely about time, or about feelings, adds to the weight of such memories.
_TIMED, _FELT = 0.3, 1.0
_ATTENDED = 10


@dataclass(frozen=True)
class Tuning:
    """The networks' view of one query. `shifts` are added to the weights of `MEASURES`."""

    in_use: InUse
    message: Arrays
    shifts: Array
    bindings: dict[str, Any]

    @property
    def depth(self) -> int:
        """How many hits the networks want to see, however few the caller does."""
        return _ATTENDED if self.in_use.of(RERANKER) else 0

    def inputs(self, hits: list[Hit], rows: Mapping[int, Row]) -> Arrays:
        """What is logged of these hits. Its scores and relevance are those of the rules alone."""
        top = [rows[hit.id] for hit in hits[: ranking.DEPTH]]
        first, evidence = (top[0].keys().index(name) for name in (MEASURES[0], "closeness"))
        measures = np.array([row[first : first + len(MEASURES)] for row in top], np.float32)
        learned = [
            h.signals["association"] + h.signals.get("attention", 0) for h in hits[: len(top)]
        ]
        scores = np.array([hit.score for hit in hits[: len(top)]]) - learned
        return self.message | {
            "measures": measures,
            "score": scores - measures @ self.shifts,
            "evidence": np.array([row[evidence : evidence + 4] for row in top], np.float32),
            "relevance": np.array([row["relevance"] for row in top]),
            "length": np.array([row["length"] for row in top]),
            "overlap": ranking.overlaps([hit.excerpt for hit in hits[: len(top)]]),
        }

    def attention(self, hits: list[Hit], rows: Mapping[int, Row]) -> list[float]:
        """The re-ranker's correction to each of the leading hits. Empty if it has no share."""
        if not (hits and self.in_use.of(RERANKER)):
            return []
        inputs = ranking.attention_inputs(self.inputs(hits[:_ATTENDED], rows))
        return list(self.in_use.correction(RERANKER, inputs)[:, 0].tolist())

    def calibrated(self, hits: list[Hit], rows: Mapping[int, Row]) -> list[Hit]:
        if not (hits and self.in_use.of(COMPOSER)):
            return hits
        inputs = ranking.composer_inputs(self.inputs(hits, rows))
        chances = sigmoid(inputs["base"] + self.in_use.correction(COMPOSER, inputs))[:, 0].tolist()
        leading = zip(hits, chances, strict=False)
        return [replace(hit, relevance=chance) for hit, chance in leading] + hits[len(chances) :]


def tune(
    db: Database,
    stored: Mapping[str, Any],
    query: Query,
    vector: Array | None,
    namespaces: list[str],
    weights: Mapping[str, float],
) -> Tuning:
    """With `fusion="rrf"` the networks are left out, and only their inputs are logged."""
    is_on = stored.get("fusion") != "rrf"
    in_use = InUse(db, stored if is_on else {})
    message = intent.message_inputs(query.gist, vector, in_use.model)
    _, asks, _, timed, felt = intent.chances(in_use, message).tolist()
    listed = [query.bindings[name] != "[]" for name in ("periods", "identifiers")]
    length, is_read = math.log1p(len(query.keywords)) - 1.5, weights["turn_vector"] != 0
    traits = np.array([asks, timed, felt, query.bindings["asks_when"], *listed, length, is_read])
    shifts = np.zeros(len(MEASURES))
    if checkpoint := in_use.of(RETRIEVAL_WEIGHTS):
        shifts = checkpoint.share * weight_shifts(np, checkpoint.weights, traits)
    tuned = {n: weights[n] + shift for n, shift in zip(MEASURES, shifts.tolist(), strict=True)}
    tuned["tells_time"] += is_on * _TIMED * timed
    tuned["feeling"] += is_on * _FELT * felt
    lifts = association.lifts(db, in_use, stored.get("labels", 0), message["vector"], namespaces)
    bindings = {f"w_{name}": weight for name, weight in tuned.items()}
    return Tuning(
        in_use, message | {"traits": traits}, shifts, bindings | {"associates": json.dumps(lifts)}
    )

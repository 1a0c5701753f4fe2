"""Where the networks enter a recall: they set its weights first, and go over its rows after."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

import numpy as np

from cortexdb.learning import association, experience, inputs, preferring
from cortexdb.learning.networks import (
    ASSOCIATIVE_MEMORY,
    COMPOSER,
    RERANKER,
    RETRIEVAL_WEIGHTS,
    Array,
    Arrays,
    InUse,
    sigmoid,
    weight_shifts,
)
from cortexdb.learning.signals import EVIDENCE, LEARNED, MEASURES, Weights
from cortexdb.retrieval.query import Query
from cortexdb.store.database import Database

# Rows of `sql/recall.sql`, each with its `memory` and its `excerpt`.
Rows = list[dict[str, Any]]

_LEADING = preferring.DEPTH
# From this overlap with a better hit, the composer may leave a relevant one out of a context.
_REPEATS = 0.8


@dataclass(frozen=True)
class Tuning:
    """The networks' view of one query. `shifts` are added to the weights of `LEARNED`."""

    in_use: InUse
    message: Arrays
    shifts: Array
    weights: dict[str, float]
    associates: dict[int, float]
    experienced: dict[str, int]  # By namespace, its model of `experience`.

    @property
    def depth(self) -> int:
        """How many hits the networks want to see, however few the caller does."""
        return _LEADING if self.experienced or self.in_use.of(RERANKER) else 0

    def logged(self, rows: Rows) -> Arrays:
        """The leading hits, with the score and relevance that the rules alone gave them."""
        top = rows[: inputs.HITS_SEEN]
        measures = _table(top, LEARNED)
        added = [row["association"] + row["attention"] + row.get("experience", 0) for row in top]
        from_networks = np.array(added) + measures @ self.shifts
        return self.message | {
            "measures": measures,
            "evidence": _table(top, EVIDENCE),
            "relevance": _table(top, ["relevance"]),
            "length": _table(top, ["length"]),
            "score": [row["score"] for row in top] - from_networks,
            "overlap": inputs.overlaps([row["excerpt"] for row in top]),
        }

    def second_look(self, db: Database, rows: Rows) -> dict[str, list[float]]:
        """What `attention` and `experience` add to each of the leading rows, if they are in use."""
        leading, signals = rows[:_LEADING], {}
        if leading and self.in_use.of(RERANKER):
            given = inputs.attention_inputs(self.logged(leading))
            signals["attention"] = self.in_use.correction(RERANKER, given)[:, 0].tolist()
        if any(row["memory"].namespace in self.experienced for row in leading):
            hits, query = [row["memory"] for row in leading], self.message["vector"]
            lifts = experience.lifts(db, self.experienced, query, hits, _table(leading, LEARNED))
            signals["experience"] = lifts.tolist()
        return signals

    def relevance(self, rows: Rows) -> tuple[dict[int, float], dict[int, float]]:
        """By memory, the relevance that the composer sets, and the floor under it in a context.

        A hit that goes unused may still be true, so it keeps its place while the budget lasts.
        """
        if not (rows and self.in_use.of(COMPOSER)):
            return {}, {}
        given = inputs.composer_inputs(self.logged(rows))
        chances = sigmoid(given["base"] + self.in_use.correction(COMPOSER, given))[:, 0].tolist()
        composed, floors = {}, {}
        for row, chance, overlap in zip(rows, chances, given["repeats"], strict=False):
            composed[row["node_id"]] = chance
            if overlap < _REPEATS:
                floors[row["node_id"]] = row["relevance"]
        return composed, floors


def _table(rows: Rows, names: Sequence[str]) -> Array:
    """Of one name, a column."""
    return np.array(list(map(itemgetter(*names), rows)), np.float32)


def tune(
    db: Database,
    stored: Mapping[str, Any] | None,
    query: Query,
    vector: Array | None,
    namespaces: list[str],
    weights: Weights,
) -> Tuning:
    """Without what the file has `stored`, the networks are left out but for their inputs."""
    is_on, stored = stored is not None, stored or {}
    in_use = InUse(db, stored)
    message = inputs.message_inputs(query.gist, vector, in_use.model)
    _, asks, _, timed, felt = inputs.intent_chances(in_use, message).tolist()
    has = [bool(query.bindings[name]) for name in ("asks_when", "periods", "identifiers")]
    length, is_read = math.log1p(len(query.keywords)) - 1.5, weights["turn_vector"] != 0
    traits = np.array([asks, timed, felt, *has, length, is_read])
    shifts, tuned, lifts = np.zeros(len(LEARNED)), dict(weights), {}
    if checkpoint := in_use.of(RETRIEVAL_WEIGHTS):
        shifts = checkpoint.share * weight_shifts(np, checkpoint.weights, traits)
    for name, shift in zip(LEARNED, shifts.tolist(), strict=True) if is_on else ():
        tuned[name] += shift + MEASURES[name].if_timed * timed + MEASURES[name].if_felt * felt
    if checkpoint := in_use.of(ASSOCIATIVE_MEMORY):
        lifts = association.lifts(db, checkpoint, message["vector"], namespaces)
    experienced = experience.models_of(db, namespaces) if "labels" in stored else {}
    return Tuning(in_use, message | {"traits": traits}, shifts, tuned, lifts, experienced)

"""Importance and the consolidation gate, which both guess whether a memory will be used."""

import math
from collections.abc import Mapping
from typing import Any, Literal

import numpy as np

from cortexdb.arguments import ORIGINS
from cortexdb.learning.checkpoints import InUse
from cortexdb.learning.definitions import GATE, IMPORTANCE
from cortexdb.learning.network import Array, Arrays, folded, sigmoid

Fate = Literal["keep", "compress", "dormant"]

# The rule of both: any memory has the same small chance, as a logit.
_BASE = -2.0
_WORTH_KEEPING = 0.5
_WORTH_A_GIST = 0.2
_LONG = 400


def write_traits(node: Mapping[str, Any], claims: int, entities: int) -> Array:
    """Of a memory that is being stored, from the columns of `sql/add_node.sql`."""
    return np.array(
        [
            *(node["origin"] == origin for origin in list(ORIGINS)[:4]),
            *(node[name] for name in ("confidence", "arousal", "goal_relevance")),
            *(abs(node["valence"]), math.log(len(node["text"])), node["cues"] & 1),
            *(node["kind"] != "note", node["conversation"] is None, node["key"] is None),
            *(node["tags"] != "[]", math.log1p(claims), math.log1p(entities)),
        ],
        np.float32,
    )


def fading_traits(row: Any) -> Array:
    """Of a memory that is about to go dormant, from a row of `sql/due.sql`."""
    sizes = [math.log1p(row[name]) for name in ("length", "days_old", "accesses")]
    rest = ("salience", "confidence", "was_used", "is_turn", "is_structured")
    return np.array([*sizes, *(row[name] for name in rest)], np.float32)


def inputs(traits: Array, vector: Array | None) -> Arrays:
    return {"x": np.concatenate([folded(vector), traits])[None], "base": np.array([[_BASE]])}


def starting_strength(in_use: InUse, traits: Array, vector: Array | None) -> float:
    """The weight of a memory's creation in its base level: 1 if it is typical, within e^±1."""
    checkpoint = in_use.of(IMPORTANCE)
    if checkpoint is None:
        return 1.0
    typical = checkpoint.share * checkpoint.weights["bias"]
    lead = in_use.correction(IMPORTANCE, inputs(traits, vector)) - typical
    return math.exp(np.clip(lead, -1, 1).item())


def fate(in_use: InUse, row: Any, vector: Array | None) -> Fate:
    if in_use.of(GATE) is None:
        return "dormant"
    chance = sigmoid(_BASE + in_use.correction(GATE, inputs(fading_traits(row), vector))).item()
    if chance >= _WORTH_A_GIST and row["length"] >= _LONG:
        return "compress"
    return "keep" if chance >= _WORTH_KEEPING else "dormant"

"""Each signal of a recall, with its measures and their weights.

`sql/recall.sql` computes a measure, and gets its weight as `:w_<measure>`. `weights.json` holds the
fitted weights, and `tests/benchmarks/fit_weights.py` remakes it. A file takes its own copy of the
weights with its first vector.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

Weights = dict[str, float]


@dataclass(frozen=True)
class Measure:
    """On the scale of the weights, 1 makes a memory e times likelier to be the answer."""

    weight: float | None = None  # None if it is fitted.
    is_learned: bool = True  # Recalls log it, and the networks adjust its weight.
    in_rrf: float = 0  # Its weight under `fusion="rrf"`, where a first place is worth about 1.
    if_timed: float = 0  # What it gains if the query is surely about time,
    if_felt: float = 0  # and if it is surely about feelings.
    refines: str | None = None  # A measure whose weight, in an older file, was fitted without it.


def _fitted(*names: str) -> dict[str, Measure]:
    return dict.fromkeys(names, Measure())


def _fixed(weight: float, in_rrf: float = 0) -> Measure:
    return Measure(weight, is_learned=False, in_rrf=in_rrf)


# A hit's score is the sum of these signals.
SIGNALS: dict[str, dict[str, Measure]] = {
    "vector": _fitted("turn_vector", "note_vector") | {"vector_rank": _fixed(0, in_rrf=1)},
    "keyword": {
        **_fitted("turn_keyword", "note_keyword", "note_terms"),
        "long_note_terms": Measure(refines="note_terms"),
        "identifier": Measure(2.0),  # The query's OPS-412 or c++, to the letter.
        # The weights are fitted on questions, but people also search for a bare word or name.
        "every_term": _fixed(2.5),
        "keyword_rank": _fixed(0, in_rrf=1),
    },
    "neighbours": _fitted(
        "vector_before", "vector_after", "answers", "terms_so_far", "terms_around"
    ),
    "conversation": _fitted("conversation_vector", "conversation_keyword"),
    "speaker": _fitted("by_speaker", "about_speaker"),
    "time": _fitted("in_period", "about_period", "tells_when"),
    "form": {
        **_fitted("asks", "opens", "turn_length", "note"),
        "long_note": Measure(refines="note"),
        "tells_time": Measure(if_timed=0.3),
    },
    # Turns have neighbours to carry them, and looser entities.
    "graph": {"note_link": Measure(4.5), "turn_link": Measure(0.5)},
    "workspace": {"primary": _fixed(0.5)},
    "change": {"outdated": _fixed(1.0, in_rrf=0.02)},  # More than the next two can make up.
    "activation": {"activation": _fixed(0.25, in_rrf=0.005)},
    "confidence": {"confidence": _fixed(0.2, in_rrf=0.004)},
    "priming": {"priming": _fixed(2.0, in_rrf=0.03)},  # For each unit of spreading.
    "preference": {"preference": _fixed(2.0, in_rrf=0.04)},  # For each of up to two that differ.
    "emotion": {"feeling": Measure(0.0, if_felt=1.0)},
    "association": {},
    "derivation": {},
    "recency": {},
}
MEASURES = {name: each for measures in SIGNALS.values() for name, each in measures.items()}
LEARNED = tuple(name for name, each in MEASURES.items() if each.is_learned)
# What a hit's `relevance` is worked out from. Each has the weight `relevance_<name>`.
EVIDENCE = ("closeness", "lead", "terms_held", "store_size")
# `missing_term` is how much of its IDF a term counts that nothing holds.
RULES = {name: each.weight or 0.0 for name, each in MEASURES.items()} | {"missing_term": 0.5}
_REFINES = {name: each.refines for name, each in MEASURES.items() if each.refines}
_RRF = {name: each.in_rrf for name, each in MEASURES.items()} | {"rerank": 0.02}


@cache
def starting_weights(model: str | None) -> dict[str, Weights]:
    """`hybrid` is for queries that the model can read, and `keywords` for all others."""
    fitted = json.loads((files("cortexdb.learning") / "weights.json").read_bytes())["profiles"]
    hybrid = fitted.get(model, fitted["other"])
    return {"hybrid": RULES | hybrid, "keywords": RULES | fitted["keywords"]}


def weights_for(stored: Mapping[str, Any], *, trust: float, fusion: str) -> Weights:
    """The file's weights, with starting values for any that it lacks.

    `trust` is how well the model reads the query: 1 gives `hybrid`, 0 `keywords`, and between them
    ranking takes a mix of the two.
    """
    starting, own = starting_weights(stored.get("model", {}).get("name")), stored.get("weights", {})
    hybrid, keywords = (
        _whole(own.get(name, {}), starting[name]) for name in ("hybrid", "keywords")
    )
    weights = {}
    for name in starting["keywords"]:
        share = bool(trust) if name.startswith("relevance") else trust
        weights[name] = share * hybrid[name] + (1 - share) * keywords[name]
    return weights | _RRF if fusion == "rrf" else weights


def _whole(own: Weights, starting: Weights) -> Weights:
    """A refinement is left out beside a weight that already does its work."""
    unrefined = {name: 0.0 for name, coarser in _REFINES.items() if coarser in own}
    return starting | unrefined | own


def realigned(array: Any, held: Sequence[str], axis: int, fill: float = 0) -> Any:
    """An array that starts with the measures `held` along an axis, for today's `LEARNED`.

    A measure that it lacks gets `fill`, and one that no longer exists is dropped.
    """
    slices = list(np.moveaxis(array, axis, 0))
    by_name, missing = dict(zip(held, slices, strict=False)), np.full_like(slices[0], fill)
    measures = [by_name.get(name, missing) for name in LEARNED]
    return np.stack(measures + slices[len(held) :], axis)

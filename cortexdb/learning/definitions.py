"""The ten networks. `lessons.py` has what each learns from, and its caller has its rule."""

from typing import Any

from cortexdb.encoders.tuned import DIMENSIONS
from cortexdb.learning.network import (
    WIDTH,
    Array,
    Arrays,
    Network,
    dense,
    layers,
    softmax,
    standardised,
)

# The measures of sql/recall.sql whose weights are learned.
MEASURES = (
    *("turn_vector", "turn_keyword", "vector_before", "vector_after", "terms_so_far"),
    *("terms_around", "answers", "conversation_vector", "conversation_keyword", "asks", "opens"),
    *("turn_length", "tells_time", "tells_when", "note", "note_vector", "note_keyword"),
    *("note_terms", "by_speaker", "about_speaker", "in_period", "about_period", "identifier"),
    *("note_link", "turn_link", "feeling"),
)
TRAITS = 8  # Of a query; see ranking.py.
HIT_FEATURES = len(MEASURES) + 2
WORD_BUCKETS = 1024
_HEAD = 8


def weight_shifts(xp: Any, weights: Arrays, traits: Array) -> Array:
    """What to add to each measure's weight, for a query with these traits."""
    return weights["always"] + xp.tanh(traits @ weights["hidden"]) @ weights["out"]


def _reweighed(xp: Any, weights: Arrays, inputs: Arrays) -> Array:
    return inputs["x"] @ weight_shifts(xp, weights, inputs["traits"])[..., None]


def _attended(xp: Any, weights: Arrays, inputs: Arrays) -> Array:
    """One head of attention over the hits, drawn towards those that share words. Within ±3."""
    x = standardised(weights, inputs)
    query, key, value = (x @ weights[f"hidden_{part}"] for part in ("query", "key", "value"))
    logits = query @ key.swapaxes(-1, -2) / _HEAD**0.5 + weights["overlap"] * inputs["overlap"]
    attention = softmax(xp, logits - 1e4 * (1 - inputs["present"][..., None, :]))
    mixed = xp.tanh(x @ weights["hidden_own"] + attention @ value)
    return 3 * xp.tanh((mixed @ weights["out"] + x @ weights["linear"]) / 3)


def hopfield_read(xp: Any, weights: Arrays, patterns: Array) -> Array:
    """How much each stored pattern answers the cue: a softmax over them and over "none".

    A pattern's row has the cue's likeness to its query and to its memories, its log age, and a 1.
    """
    to_query, to_memories, age, present = (patterns[..., column] for column in range(4))
    energy = (
        (8 + weights["query"]) * to_query
        + (8 + weights["memories"]) * to_memories
        - (0.3 + weights["time"]) * age
        - (7 + weights["none"])
    )
    powers = xp.exp(xp.clip(energy, -30, 30)) * present
    return 4 * weights["gain"] * powers / (1 + powers.sum(-1)[..., None])


def _completed(xp: Any, weights: Arrays, inputs: Arrays) -> Array:
    return inputs["x"] @ hopfield_read(xp, weights, inputs["patterns"])[..., None]


RETRIEVAL_WEIGHTS = Network(
    "retrieval_weights",
    "ranking",
    {"always": (len(MEASURES),), "hidden": (TRAITS, 4), "out": (4, len(MEASURES))},
    _reweighed,
    penalty=0.5,
)
QUERY_UNDERSTANDING = Network(
    "query_understanding", "chance", layers(WIDTH + WORD_BUCKETS + 8, 5), dense, penalty=0.5
)
RERANKER = Network(
    "correlation_reranker",
    "ranking",
    {f"hidden_{part}": (HIT_FEATURES, _HEAD) for part in ("query", "key", "value", "own")}
    | {"overlap": (1,), "out": (_HEAD, 1), "linear": (HIT_FEATURES, 1)},
    _attended,
    penalty=2,
)
COMPOSER = Network("response_composer", "chance", layers(9, hidden=4), dense, yes_weight=4)
ASSOCIATIVE_MEMORY = Network(
    "associative_memory",
    "ranking",
    dict.fromkeys(("query", "memories", "time", "none", "gain"), (1,)),
    _completed,
    penalty=0.2,
)
STRENGTHENER = Network("associative_strengthener", "chance", layers(4, hidden=4), dense)
IMPORTANCE = Network("importance", "chance", layers(WIDTH + 16), dense, penalty=0.5)
GATE = Network("consolidation_gate", "chance", layers(WIDTH + 8), dense, penalty=0.5)
EMOTION = Network("emotion_tagger", "value", layers(WIDTH + 2, 2), dense, penalty=0.5)
INTERFERENCE = Network("interference_detector", "chance", layers(DIMENSIONS + 4), dense)

# In the order of training: a ranking network learns what those before it leave over.
NETWORKS = {
    network.name: network
    for network in (
        *(RETRIEVAL_WEIGHTS, ASSOCIATIVE_MEMORY, RERANKER, COMPOSER, QUERY_UNDERSTANDING),
        *(STRENGTHENER, IMPORTANCE, GATE, EMOTION, INTERFERENCE),
    )
}

"""Query understanding: whether a message tells, asks or does neither; and of time, or feeling."""

import math
import re
import zlib
from itertools import pairwise

import numpy as np

from cortexdb.encoders.catalog import DEFAULT_EMBEDDER
from cortexdb.learning.checkpoints import InUse, shipped
from cortexdb.learning.definitions import QUERY_UNDERSTANDING, WORD_BUCKETS
from cortexdb.learning.network import Array, Arrays, folded, sigmoid
from cortexdb.text.emotion import emotion_of
from cortexdb.text.languages import ENGLISH, language_of

_TOKEN = re.compile(r"\w+|[?!]")
_MOST_TOKENS = 80
_WORD_VALUE = 0.05  # Small, so that the penalty holds single words back more than the vector.
_LEAST_STATEMENT = 4


def message_inputs(text: str, vector: Array | None, model: str | None) -> Arrays:
    """What is logged of a message: its hashed words, its cues, its vector and the rule's logits.

    The rule is the shipped weights for English, and the cues alone for other languages.
    """
    tokens = _TOKEN.findall(text.lower())[:_MOST_TOKENS]
    grams = [*tokens, *map(" ".join, pairwise(["^", *tokens, "$"]))]
    words = np.array(sorted({zlib.crc32(gram.encode()) % WORD_BUCKETS for gram in grams}))
    cues, logits = by_cues(text)
    logged = {"words": words, "cues": cues, "vector": folded(vector)}
    weights = shipped(QUERY_UNDERSTANDING, None if vector is None else model)
    if weights and language_of(text).code == ENGLISH:
        x = features(logged if model == DEFAULT_EMBEDDER else logged | {"vector": folded(None)})
        logits = QUERY_UNDERSTANDING.correction(np, weights, {"x": x})[0]
    return logged | {"intent": logits}


def by_cues(text: str) -> tuple[Array, Array]:
    """The cues, and the logits that they give: a question is looked up, and a sentence stored."""
    language, length = language_of(text), len(text.split())
    asks_when = language.has("when", text)
    asks = asks_when or text.rstrip().endswith(("?", "？", "؟"))
    is_long = length >= _LEAST_STATEMENT or (language.code == "zh" and len(text) > 5)
    timed = asks_when or language.has("time_words", text)
    felt, personal = emotion_of(text)[0] != 0, language.has("first_person", text)
    cues = [asks, is_long, timed, felt, personal, asks and personal, personal and not asks]
    outputs = [is_long and not asks, asks, not (asks or is_long), timed, felt]
    return 0.3 * np.array([*cues, math.log1p(length) / 3]), np.where(outputs, 1.5, -3.0)


def features(logged: Arrays) -> Array:
    words = np.zeros(WORD_BUCKETS, np.float32)
    words[logged["words"].astype(int)] = _WORD_VALUE
    return np.concatenate([logged["vector"], words, logged["cues"]])[None]


def chances(in_use: InUse, logged: Arrays) -> Array:
    """The chance of each of `arguments.ACTIONS`, then of time and of emotion."""
    if in_use.of(QUERY_UNDERSTANDING) is None:
        return sigmoid(logged["intent"])
    correction = in_use.correction(QUERY_UNDERSTANDING, {"x": features(logged)})
    return sigmoid(logged["intent"] + correction[0])

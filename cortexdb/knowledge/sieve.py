"""A sentence's hashed words, from which a linear model tells small talk in microseconds."""

import re
import zlib
from functools import cache
from itertools import pairwise

from cortexdb.encoders.tuned import Tuned

BUCKETS = 16384

_TOKEN = re.compile(r"[A-Za-z]+|\d+|\w|!")


def passes(judge: Tuned, sentence: str) -> bool:
    """Whether it may be worth the Lasting judge's time."""
    weights = _weights(judge)
    return sum(weights[bucket] for bucket in buckets(sentence)) + weights[BUCKETS] >= 0


def buckets(sentence: str) -> list[int]:
    """One for each word and pair of words, and some for its length, names and numbers."""
    written = _TOKEN.findall(sentence.replace("’", "'"))
    tokens = ["0" if token.isdigit() else token.lower() for token in written]
    grams = [*tokens, *map(" ".join, pairwise(["^", *tokens, "$"]))]
    grams.append(f"length {min(len(tokens), 20) // 2}")
    if any(token.istitle() and token != "I" for token in written[1:]):
        grams.append("has a name")
    return sorted({zlib.crc32(gram.encode()) % BUCKETS for gram in grams})


@cache
def _weights(judge: Tuned) -> list[float]:
    """One for each bucket, and then the bias."""
    weights: list[float] = judge.tensors()["sieve"].tolist()
    return weights

"""The inputs of the networks that rank and calibrate hits, from what is logged of a recall.

That is, for each hit: its `measures`, the `evidence` for its relevance, its `score` and `relevance`
by the rules alone, its `length`, and its `overlap` in words with each of the others.
"""

import numpy as np

from cortexdb.learning.network import Array, Arrays, logit

# The networks see this many of a recall's hits.
DEPTH = 20


def weight_inputs(logged: Arrays) -> Arrays:
    return {"x": logged["measures"], "traits": logged["traits"]}


def attention_inputs(logged: Arrays) -> Arrays:
    score = logged["score"]
    x = np.column_stack([logged["measures"], score - score.max(), np.log(logged["length"])])
    return {"x": x, "overlap": logged["overlap"], "present": np.ones(len(x), np.float32)}


def composer_inputs(logged: Arrays) -> Arrays:
    score, base = logged["score"], logit(logged["relevance"])
    repeats = np.tril(logged["overlap"], -1).max(axis=1)  # Of a hit that ranks above it.
    place = np.log1p(np.arange(len(score)))
    columns = [base, score - score.max(), place, repeats, np.log(logged["length"])]
    return {"x": np.column_stack([logged["evidence"], *columns]), "base": base[:, None]}


def overlaps(texts: list[str]) -> Array:
    """The share of their words that each two texts have in common."""
    words = [set(text[:400].lower().split()) for text in texts]
    table = np.zeros((len(texts), len(texts)), np.float32)
    for row, own in enumerate(words):
        for column, other in enumerate(words[:row]):
            table[row, column] = len(own & other) / (len(own | other) or 1)
    return table + table.T

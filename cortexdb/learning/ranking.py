"""The inputs of the networks that rank and calibrate hits, from what is logged of a recall.

That is, for each hit: its `measures`, the `evidence` for its relevance, its `score` and `relevance`
by the rules alone, its `length`, and its `overlap` in words with each of the others.
"""

import numpy as np

from cortexdb.learning.network import Array, Arrays, logit

# The networks see this many of a recall's hits.
DEPTH = 20


def of_hits(logged: Arrays, which: slice | list[int]) -> Arrays:
    chosen = {name: array[which] for name, array in logged.items()}
    return chosen | {"overlap": chosen["overlap"][:, which]}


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
    x = np.column_stack([logged["evidence"], *columns])
    return {"x": x, "base": base[:, None], "repeats": repeats}


def overlaps(texts: list[str]) -> Array:
    """The share of their words that each two texts have in common."""
    words = [set(text[:400].lower().split()) for text in texts]
    shared = np.array([[len(own & other) for other in words] for own in words], np.float32)
    sizes = shared.diagonal().copy()
    np.fill_diagonal(shared, 0)
    return shared / (sizes + sizes[:, None] - shared + 1e-9)

"""Compare candidates for the default embedder, each with fusion weights of its own.

    python tests/benchmarks/embedders.py DATA [MODEL ...]

Each LoCoMo conversation, and each store of notes, is ranked with weights fitted on the other four.
"""

import argparse
from pathlib import Path

import numpy as np
from fit_weights import gather, softmax_fit
from harness import FOLDS, parse, table
from saved_vectors import SavedVectors

CANDIDATES = ("intfloat/e5-small-v2", "sentence-transformers/all-MiniLM-L6-v2")


def held_out_scores(examples):
    """R@10 on the chats, and the first hit on the notes."""
    scores = {"chat": [], "notes": []}
    for fold in range(FOLDS):
        others = [(e.measures, e.fixed, e.is_gold) for e in examples if e.fold != fold]
        weights = softmax_fit(others)
        for example in examples:
            if example.fold == fold and example.answerable and example.group in scores:
                depth = 10 if example.group == "chat" else 1
                best = np.argsort(-example.scores(weights))[:depth]
                scores[example.group].append(example.is_gold[best].sum() / example.answers)
    return scores["chat"], scores["notes"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument("models", nargs="*", default=CANDIDATES)
    given = parse(parser)
    rows = [
        (name, *held_out_scores(gather(given.data, SavedVectors(name), [])))
        for name in given.models
    ]
    table(("Embedder, refitted", "LoCoMo R@10", "Notes, first hit"), rows)

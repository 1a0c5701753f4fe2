"""What the benchmark programs share: filled stores, held-out weights, metrics and tables."""

import argparse
import json
import math
import statistics
import tempfile
import time
import warnings
from contextlib import contextmanager
from pathlib import Path

from cortexdb import Cortex, CortexWarning

FOLDS = 5
HELD_OUT_WEIGHTS = Path(__file__).parent / "data" / "held_out_weights.json"


class NoModel:
    """Leaves a store with keywords alone."""

    def embed_query(self, _):
        warnings.simplefilter("ignore", CortexWarning)
        raise OSError("switched off")

    embed_documents = embed_query


class Store:
    """A corpus in a file, with a clock that can be moved."""

    def __init__(self, path, corpus, model, **settings):
        self.corpus = corpus
        self.now = corpus.now
        self.cortex = Cortex(path, model=model, clock=lambda: self.now, **settings)
        stored = self.cortex.remember_many(corpus.items)
        self.labels = {m.id: label for m, label in zip(stored, corpus.labels, strict=True)}

    def ranking(self, question, limit=10, strengthen=False, **options):
        hits = self.cortex.recall(question.text, limit=limit, strengthen=strengthen, **options)
        return [self.labels.get(hit.id) for hit in hits]

    def use_weights(self, weights):
        with self.cortex._db.writing_if_free():
            self.cortex._db.store("weights", weights)


@contextmanager
def filled(corpus, model, **settings):
    with tempfile.TemporaryDirectory() as folder:
        store = Store(Path(folder, "memory.db"), corpus, model, **settings)
        with store.cortex:
            yield store


class HeldOut:
    """For each question, the weights that were fitted without it."""

    def __init__(self, model):
        saved = json.loads(HELD_OUT_WEIGHTS.read_bytes())
        self._fold_of_corpus = saved["corpora"]
        profile = model.name if model.name in saved["folds"][0] else "other"
        self._folds = [{"hybrid": f[profile], "keywords": f["keywords"]} for f in saved["folds"]]

    def questions(self, store, without=()):
        """The store's questions. As each is given, the store has the weights for it."""
        fold = self._fold_of_corpus.get(store.corpus.name)
        for number, question in enumerate(store.corpus.questions):
            if number == 0 or fold is None:
                weights = self._folds[number % FOLDS if fold is None else fold]
                off = dict.fromkeys(without, 0)
                store.use_weights({profile: w | off for profile, w in weights.items()})
            yield question


def recall_at(k, ranking, gold):
    return len(gold & set(ranking[:k])) / len(gold)


def reciprocal_rank(ranking, gold):
    return next((1 / rank for rank, label in enumerate(ranking[:10], 1) if label in gold), 0)


def ndcg(ranking, gold):
    gains = [1 / math.log2(rank + 2) for rank in range(10)]
    found = sum(gain for gain, label in zip(gains, ranking, strict=False) if label in gold)
    return found / sum(gains[: len(gold)])


def milliseconds(function, *given, **options):
    start = time.perf_counter()
    function(*given, **options)
    return (time.perf_counter() - start) * 1000


def p50(values):
    return statistics.median(values)


def p95(values):
    return statistics.quantiles(values, n=20)[-1]


def table(header, rows):
    """Print a Markdown table. A list of numbers is shown as its mean."""

    def cell(value):
        value = statistics.fmean(value) if isinstance(value, list) else value
        return f"{value:.3f}" if isinstance(value, float) else str(value)

    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(map(cell, row))} |")
    print(flush=True)


def command_line(description, sections):
    """The folder of data sets, and the functions of the sections that were asked for."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(sections)}; default: all")
    given = parser.parse_args()
    return given.data, [sections[name] for name in given.sections or sections]

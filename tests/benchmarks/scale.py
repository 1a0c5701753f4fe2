"""Speed, size and the index's accuracy as a store grows.

    python tests/benchmarks/scale.py DATA [--million]

Stores hold one LoCoMo conversation among real utterances. With --million, the store of 100,000 is
grown tenfold with copies of its texts, whose vectors are synthesised: each is a real one, mixed
with another and with noise. Timed calls run the real model, and take turns across the stores.
Upkeep is off, as a run lasts long enough for it to start.
"""

import argparse
import itertools
import subprocess
import sys
import tempfile
from pathlib import Path

import apsw
import corpora
import numpy as np
import sqlite_vec
from harness import milliseconds, p50, p95, parse, table
from saved_vectors import SavedVectors

from cortexdb import Cortex
from cortexdb.options import Question
from cortexdb.store.statements import STRIDE
from cortexdb.store.vector_index import from_bytes

COLD_PROCESS = """
import sys, time
from cortexdb import Cortex
start = time.perf_counter()
cortex = Cortex(sys.argv[1])
opening = time.perf_counter() - start
for question in sys.stdin:
    cortex.recall(question, strengthen=False)
private = next(line.split()[1] for line in open("/proc/self/status") if line.startswith("RssAnon"))
print(round(opening * 1000), int(private) // 1024)
"""


class Synthesised(SavedVectors):
    def embed_documents(self, texts):
        real = super().embed_documents(texts)
        real /= np.linalg.norm(real, axis=1, keepdims=True)
        rng = np.random.default_rng(len(texts) + next(self.calls))
        return 0.7 * real + 0.3 * rng.permutation(real) + rng.normal(0, 0.008, real.shape)

    calls = itertools.count()


def build(folder, model, chat, lines, sizes):
    """A file of each size. Each grows from the one before it."""
    order, filled = np.random.default_rng(0).permutation(len(lines)), 0
    with Cortex(folder / "growing.db", model=model, upkeep=False) as growing:
        growing.remember_many(chat.items)
        for size in sizes:
            wanted = min(size, len(lines))
            growing.remember_many(lines[n] for n in sorted(order[filled:wanted]))
            filled = wanted
            with Cortex(growing.path, model=Synthesised(), upkeep=False) as more:
                for copy in range(size // len(lines) - 1):
                    more.remember_many({"text": text, "metadata": {"n": copy}} for text in lines)
            yield size, growing.backup(folder / f"{size}.db")


def vectors_in(cortex):
    rows = cortex.sql("SELECT memory_id, vector FROM vectors")
    return np.array([id for id, _ in rows]), from_bytes([blob for _, blob in rows])


def index_accuracy(cortex, ids, vectors, queries):
    nearest = f"SELECT id / {STRIDE} FROM compared ORDER BY cosine DESC LIMIT 10"
    shares = []
    for query in queries:
        ctes = cortex.recall_sql(query).rpartition("\nSELECT ")[0]
        found = cortex.sql(f"{ctes} {nearest}")
        embedded = cortex._search(Question(query)).bindings["bytes"]  # By the tuned query side.
        best = ids[np.argsort(-vectors @ from_bytes([embedded])[0])[:10]]
        shares.append(len(set(best) & {id for (id,) in found}) / 10)
    return shares


def bare_vec0(vectors):
    db = apsw.Connection(":memory:")
    db.enable_load_extension(True)
    db.load_extension(sqlite_vec.loadable_path())
    db.execute(f"CREATE VIRTUAL TABLE bare USING vec0(v float[{vectors.shape[1]}])")
    with db:
        db.executemany("INSERT INTO bare (v) VALUES (?)", ((row.tobytes(),) for row in vectors))
    return lambda v: db.execute(
        "SELECT rowid FROM bare WHERE v MATCH ? AND k = 10", (v,)
    ).fetchall()


def main(data, million, folder):
    model = SavedVectors()
    chat, other_chat, *_ = corpora.conversations(data)
    lines = corpora.utterances(data, 100_000)
    unseen = sorted(set(corpora.utterances(data, 100_200)) - set(lines))
    questions = [question.text for question in chat.questions]
    sizes = [1000, 10_000, 100_000] + [1_000_000] * million
    files = build(folder, model, chat, lines, sizes)
    stores = {size: Cortex(path, upkeep=False) for size, path in files}

    ids, vectors = vectors_in(stores[100_000])
    asked = {
        "utterances that are not in the store": unseen[::2],
        "questions about its conversation": questions[:100],
        "questions that nothing in it answers": [q.text for q in other_chat.questions[:100]],
    }
    shares = [(name, index_accuracy(stores[100_000], ids, vectors, q)) for name, q in asked.items()]
    table(("Queries at 100,000", "Exact top 10 that the index finds"), shares)

    scans = {size: bare_vec0(vectors_in(store)[1]) for size, store in stores.items()}
    recalls, writes, bare = ({size: [] for size in sizes} for _ in range(3))
    bytes_each = {
        size: store.path.stat().st_size // store.stats().memories for size, store in stores.items()
    }
    for question, line in zip(questions, unseen, strict=False):
        for size, store in stores.items():
            bare[size].append(milliseconds(scans[size], model.embed_query(question).tobytes()))
            recalls[size].append(milliseconds(store.recall, question, limit=10))
            writes[size].append(milliseconds(store.remember, line))
    rows = []
    for size, store in stores.items():
        command = [sys.executable, "-c", COLD_PROCESS, store.path]
        cold = subprocess.check_output(command, input="\n".join(questions), text=True).split()
        times = p50(recalls[size]), p95(recalls[size]), p50(bare[size]), p50(writes[size])
        rows.append((f"{size:,}", *(f"{time:.1f}" for time in times), bytes_each[size], *cold))
    header = ("Utterances", "recall p50 ms", "p95", "A bare vec0 scan", "remember p50 ms")
    table((*header, "Bytes a memory", "Opening ms", "Private MB"), rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument("--million", action="store_true")
    given = parse(parser)
    with tempfile.TemporaryDirectory() as scratch:
        main(given.data, given.million, Path(scratch))

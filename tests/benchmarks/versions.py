"""This version beside another: whether they rank LoCoMo alike, and how long each takes.

    python tests/benchmarks/versions.py DATA --against PYTHON

PYTHON has the other version installed. Each run is a process of its own, and the two take turns.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

import corpora
from harness import milliseconds, p50, parse, table
from onnxruntime import InferenceSession

from cortexdb import Cortex

WRITTEN_SINGLY = 60
STARTS = 4
ONLY_RECALLS = """
import sys
from cortexdb import Cortex
with Cortex(sys.argv[1]) as cortex:
    for question in sys.stdin:
        cortex.recall(question, limit=10)
print(next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))
"""


def outside_the_models(call, *given):
    """The milliseconds that a call takes, and those of them in which no model runs."""
    run, inside = InferenceSession.run, []

    def timed(*arguments):
        start = time.perf_counter()
        output = run(*arguments)
        inside.append((time.perf_counter() - start) * 1000)
        return output

    with mock.patch.object(InferenceSession, "run", timed):
        whole = milliseconds(call, *given)
    return whole, whole - sum(inside)


def peak_megabytes(path, questions):
    command = [sys.executable, "-P", "-c", ONLY_RECALLS, path]
    return int(subprocess.check_output(command, input="\n".join(questions), text=True)) / 1024


def work(data, number):
    corpus = corpora.conversations(data)[number]
    items, last = corpus.items[:-WRITTEN_SINGLY], corpus.items[-WRITTEN_SINGLY:]
    with tempfile.TemporaryDirectory() as folder:
        path, rankings = Path(folder, "memory.db"), []
        with Cortex(path, clock=lambda: corpus.now) as cortex:
            cortex.remember_many(items)
            writes = [milliseconds(cortex.remember, **item) for item in last]

            def ask(text):
                rankings.append([hit.id for hit in cortex.recall(text, limit=10)])

            questions = [question.text for question in corpus.questions]
            reads, outside = zip(
                *(outside_the_models(ask, text) for text in questions), strict=True
            )
        command = [sys.executable, "-P", "-m", "cortexdb", "--db", path, "recall", "a dog"]
        starts = [milliseconds(subprocess.run, command, capture_output=True) for _ in range(STARTS)]
        peak = peak_megabytes(path, questions[:50])
    return {
        "times": [p50(reads), p50(outside), p50(writes), p50(starts), peak],
        "rankings": rankings,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument("--against", metavar="PYTHON")
    parser.add_argument("--worker", type=int, help=argparse.SUPPRESS)
    given = parse(parser)
    if given.worker is not None:
        sys.exit(print(json.dumps(work(given.data, given.worker))))
    if not given.against:
        parser.error("give the other version's Python with --against")
    pythons = {"this": sys.executable, "the other": given.against}
    runs = {name: [] for name in pythons}
    for number in range(len(corpora.LOCOMO_IDS)):
        for name, python in pythons.items():
            command = [python, __file__, str(given.data), "--worker", str(number)]
            runs[name].append(json.loads(subprocess.check_output(command)))
    times = {
        name: zip(*(run["times"] for run in found), strict=True) for name, found in runs.items()
    }
    rows = [(name, *map(list, found)) for name, found in times.items()]
    header = "recall p50 ms", "Outside the embedder", "remember p50 ms", "A cold command, ms"
    table(("Version", *header, "Peak MB, only recalling"), rows)
    ours, theirs = ([top for run in found for top in run["rankings"]] for found in runs.values())
    print(f"The same ten hits, in order: {sum(map(list.__eq__, ours, theirs))} of {len(ours)}")

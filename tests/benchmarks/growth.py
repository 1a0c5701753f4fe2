"""Time and memory at a usual size, and at ten times it. Each job runs in a process of its own.

    python tests/benchmarks/growth.py [--judges]

The embedder is the tests' fake one and the judges are off, so that the figures are of cortexdb's
own work. With --judges, the prose is their worst case: each sentence ends earlier ones.
"""

import argparse
import json
import multiprocessing
import sys
import tempfile
import threading
import time
from pathlib import Path

from harness import table

from cortexdb import Cortex

sys.path.insert(0, str(Path(__file__).parents[1]))
from fakes import WordEmbedder

MB = 10**6


def prose(size):
    return " ".join(f"The service Alpha{n % 97} moved to port {n}." for n in range(size // 36))[
        :size
    ]


def chatgpt_export(folder, size):
    """As in real ones, most of its bytes are tools' output."""
    with (folder / "conversations.json").open("w") as file:
        for number in range(size // 100_000):
            turns = [
                ("user", f"Question {number}"),
                ("tool", "x" * 100_000),
                ("assistant", f"Answer {number}"),
            ]
            mapping = {
                str(n): {
                    "parent": str(n - 1),
                    "message": {
                        "author": {"role": role},
                        "content": {"content_type": "text", "parts": [text]},
                    },
                }
                for n, (role, text) in enumerate(turns)
            }
            chat = {"id": number + 1, "create_time": 1.7e9, "current_node": "2", "mapping": mapping}
            file.write(("," if number else "[") + json.dumps(chat))
        file.write("]")
    return folder / "conversations.json"


def own_export(folder, size):
    with Cortex(folder / "source.db", model=WordEmbedder(), judges=False) as source:
        for first in range(0, size // 50_000, 100):
            items = (
                {"text": f"note{first + n}", "metadata": {"x": "x" * 50_000}} for n in range(100)
            )
            source.remember_many(items)
        source.export(folder / "export.json")
    return folder / "export.json"


# For each job: its usual size, what makes its input, and the call.
JOBS = {
    "import, ChatGPT, bytes": (50 * MB, chatgpt_export, Cortex.import_file),
    "import, cortexdb, bytes": (50 * MB, own_export, Cortex.import_file),
    "remember, bytes": (100_000, lambda _, size: prose(size), Cortex.remember),
    "remember_many, items": (
        500,
        lambda _, size: prose(36 * size).split(". "),
        Cortex.remember_many,
    ),
    "recall, bytes": (6000, lambda _, size: prose(size), Cortex.recall),
    "think, bytes": (6000, lambda _, size: prose(size), lambda c, text: c.reasoning.think(text)),
}


def private_megabytes():
    """Pages of the mapped file are left out: they are the system's cache."""
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("RssAnon")) // 1024


def measure(name, folder, given, judges):
    samples, done = [], threading.Event()

    def sample():
        while not done.wait(0.005):
            samples.append(private_megabytes())

    with Cortex(folder / "memory.db", model=WordEmbedder(), judges=judges) as cortex:
        cortex.recall(cortex.remember("The service Beta moved to port 1.", namespace="warm").text)
        threading.Thread(target=sample).start()
        start = time.perf_counter()
        JOBS[name][2](cortex, given)
        done.set()
        return time.perf_counter() - start, max([*samples, private_megabytes()])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--judges", action="store_true", help="this takes half an hour")
    judges, rows = parser.parse_args().judges, []
    for name, (usual, make, _) in JOBS.items():
        found = []
        for size in (usual, 10 * usual):
            with (
                tempfile.TemporaryDirectory() as folder,
                multiprocessing.get_context("spawn").Pool(1) as pool,
            ):
                given = make(Path(folder), size)
                found.append(pool.apply(measure, (name, Path(folder), given, judges)))
        (small, memory), (large, more_memory) = found
        rows.append((name, f"{usual:,}", small, f"{large / small:.1f}", memory, more_memory))
    table(("Job", "Usual size", "Seconds", "Times that at 10×", "Peak MB", "at 10×"), rows)

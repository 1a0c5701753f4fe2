"""What fading costs in accuracy, what activation buys, and what consolidation costs in time.

    python tests/benchmarks/lifecycle.py DATA [SECTION ...]

docs/benchmarks.md has the method.
"""

import random
import subprocess
import sys
import tempfile
from collections import Counter
from datetime import timedelta
from pathlib import Path

import corpora
from accuracy import Scores
from harness import HeldOut, Store, command_line, filled, milliseconds, reciprocal_rank, table
from saved_vectors import SavedVectors

# Takes the write lock every 20 ms until its stdin closes, then prints its longest wait. It tries
# again as SQLite's busy handler does for any other writer.
OTHER_WRITER = """
import select, sqlite3, sys, time
file, longest = sqlite3.connect(sys.argv[1], timeout=60, isolation_level=None), 0
print(flush=True)
while not select.select([sys.stdin], [], [], 0.02)[0]:
    start = time.perf_counter()
    file.execute("BEGIN IMMEDIATE")
    longest = max(longest, time.perf_counter() - start)
    file.execute("COMMIT")
print(round(longest * 1000))
"""


def year(data, model):
    """LoCoMo before and after 365 daily consolidations."""
    scores, counts, held_out = Scores(), Counter(), HeldOut(model)
    for corpus in corpora.conversations(data):
        with filled(corpus, model) as store:
            scores.ask("at first", store, held_out.questions(store))
            for _ in range(365):
                store.now += timedelta(days=1)
                counts.update(vars(store.cortex.consolidate()))
            scores.ask("after the year", store, held_out.questions(store))
            visible = {id for (id,) in store.cortex.sql("SELECT id FROM memories")}
            counts.update(turns=len(store.labels), lost=len(store.labels.keys() - visible))
    scores.show("LoCoMo")
    table(("Over the year", "Count"), counts.items())


def skewed_use(data, model):
    """Simulated: each memory of a group is wanted with Zipf's odds, and `get` when it is.

    A group is a line and its seven nearest. The query is the words that its members share most,
    with one word of the wanted member's in half the cases.
    """
    from cortexdb.text.words import keywords, language

    rng, lines = random.Random(0), corpora.utterances(data, 5000)
    corpus = corpora.Corpus("", [{"text": line} for line in lines], lines, [])
    off = {"hybrid": {"activation": 0, "confidence": 0}}
    ranks = {(kind, state): [] for kind in ("vague", "with a cue") for state in ("on", "off")}
    with filled(corpus, model) as store:
        groups = [
            list(store.cortex.recall(line, limit=8, strengthen=False))
            for line in rng.sample(lines, 40)
        ]
        for group in groups:
            rng.shuffle(group)
        for day in range(60):
            store.now += timedelta(days=1)
            for group in rng.sample(groups, 20):
                [wanted] = rng.choices(group, [1 / rank for rank in range(1, 9)])
                words = {hit.id: keywords(hit.text, language("en")) for hit in group}
                shared = Counter(word for each in words.values() for word in each).most_common(3)
                kind = rng.choice(("vague", "with a cue"))
                cue = [rng.choice(words[wanted.id])] * (kind != "vague")
                question = corpora.Question(" ".join([word for word, _ in shared] + cue), ())
                for state in ("on", "off") if day >= 30 else ():
                    store.use_weights(off if state == "off" else {})
                    ranks[kind, state].append(
                        reciprocal_rank(store.ranking(question), {wanted.text})
                    )
                store.cortex.get(wanted.id)
            store.cortex.consolidate()
    rows = [(kind, ranks[kind, "on"], ranks[kind, "off"]) for kind in ("vague", "with a cue")]
    table(("Query", "MRR@10, activation on", "off"), rows)


def cost(data, model):
    """A day's additions to stores of two sizes, beside another writer. Judging is left out."""
    lines, rows = corpora.utterances(data, 100_000), []
    random.Random(0).shuffle(order := list(range(len(lines))))
    additions, filled_to = iter(lines[n] for n in order[-4400:]), 0
    with tempfile.TemporaryDirectory() as folder:
        store = Store(
            Path(folder, "memory.db"), corpora.Corpus("", [], [], []), model, judges=False
        )
        for size in (10_000, 100_000 - 4400):
            store.cortex.remember_many(lines[n] for n in sorted(order[filled_to:size]))
            filled_to = size
            for count in (None, 0, 0, 200, 2000):
                store.now += timedelta(days=1)
                store.cortex.remember_many(next(additions) for _ in range(count or 0))
                command = [sys.executable, "-c", OTHER_WRITER, store.cortex.path]
                pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
                with subprocess.Popen(command, text=True, **pipes) as other:
                    other.stdout.readline()
                    time = round(milliseconds(store.cortex.consolidate))
                    waited = other.communicate()[0].strip()
                added = "the backlog" if count is None else count
                rows.append((store.cortex.stats().memories, added, time, waited))
                print(rows[-1], file=sys.stderr)
        store.cortex.close()
    table(("Memories", "Added", "consolidate ms", "Longest wait of another writer, ms"), rows)


SECTIONS = {f.__name__: f for f in (year, skewed_use, cost)}

if __name__ == "__main__":
    data, sections = command_line(__doc__, SECTIONS)
    for section in sections:
        section(data, SavedVectors())

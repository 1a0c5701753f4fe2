"""A simulated month with the hooks alone, and how true the labels are that they take.

    python tests/benchmarks/plain_use.py DATA [SECTION ...]

SEED in the environment draws another month. docs/benchmarks.md has the method.
"""

import json
import os
import random
import sys
import tempfile
from collections import Counter
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from types import SimpleNamespace

import corpora
import needed_data
from harness import command_line, filled, reciprocal_rank, table
from saved_vectors import SavedVectors

from cortexdb import Cortex
from cortexdb.agents import quoting
from cortexdb.agents.events import Event, respond
from cortexdb.agents.journal import Journal
from cortexdb.agents.session import Session

sys.path.insert(0, str(Path(__file__).parents[1]))
from fakes import Clock

FIELDS = ("web", "systems", "tools")
DAYS, PROMPTS_A_DAY = 30, 20
# The chances that a reply repeats a part of the note that it needed, and that the user denies it.
REPEATS, DENIES = 0.7, 0.05
SHOWN = 4
SEED = int(os.environ.get("SEED", "0"))


class Workspace:
    """A few projects' notes in one namespace, with prompts to send and others to measure on."""

    def __init__(self, cortex, name, projects):
        self.session, self.seen, self.unseen = Session(cortex, name), [], []
        self.ordinary = [(text, None) for each in projects for text in each.ordinary[::2]]
        self.quiet = [text for each in projects for text in each.ordinary[1::2]]
        for project in projects:
            notes = cortex.remember_many({"text": n, "namespace": name} for n in project.notes)
            needing = [(text, notes[place]) for text, place in project.needing]
            self.seen += needing[::2]  # Each note has two prompts.
            self.unseen += needing[1::2]

    def send(self, chat, kind, text=""):
        """The memories that the agent then has in its context."""
        journal = Journal(self.session.cortex._db, chat, kind)
        respond(self.session, Event(kind, chat, Path(), text), journal, captures=True)
        return journal.injected


def month(_, model):
    """Twenty prompts on each working day, half of which need a note. Consolidation runs daily."""
    dev, rng, clock = needed_data.own_parts()["dev"], random.Random(SEED), Clock()
    with (
        tempfile.TemporaryDirectory() as folder,
        Cortex(Path(folder, "memory.db"), model=model, clock=clock) as cortex,
    ):
        spaces = [Workspace(cortex, f, [p for p in dev if p.field == f][:3]) for f in FIELDS]
        prompts = {each: _prompts(each, rng) for each in spaces}
        first, truth = _measured(cortex, spaces), Counter({"False labels": 0})
        for day in range(DAYS):
            if clock().weekday() < 5:
                space = spaces[day % len(spaces)]
                truth.update(_work(space, f"day {day}", prompts[space], rng, clock))
            clock.advance(days=1)
            cortex.consolidate(namespace="*")
        table(list(truth), [list(truth.values())])
        _report(cortex, spaces, first)


def _prompts(space, rng):
    """Without end. None comes again until all of its kind have come."""

    def drawn(prompts):
        while True:
            yield from rng.sample(prompts, len(prompts))

    for pair in zip(drawn(space.seen), drawn(space.ordinary), strict=True):
        yield from pair


def _work(space, chat, prompts, rng, clock):
    """One session. Returns how its labels compare with what the simulated agent did."""
    db, counts = space.session.cortex._db, Counter()
    space.send(chat, "start")
    for _ in range(PROMPTS_A_DAY):
        prompt, note = next(prompts)
        clock.advance(minutes=3)
        in_context = space.send(chat, "prompt", prompt)
        repeats = bool(note and note.id in in_context and rng.random() < REPEATS)
        reply = f"Done: {prompt}"
        space.send(chat, "reply", f"{reply}\nNote that {_part_of(note, rng)}" if repeats else reply)
        labelled = Journal(db, chat, "reply").used_last
        counts.update({"Prompts": 1, "Replies that repeat a note": int(repeats)})
        counts.update(
            "True labels" if note and id == note.id else "False labels" for id in labelled
        )
        if repeats and rng.random() < DENIES:
            clock.advance(minutes=1)
            space.send(chat, "prompt", f"That's out of date, it's no longer {_part_of(note, rng)}")
            counts["Denials"] += 1
            counts["Denials found"] += "corrected" in {
                r["action"] for r in Journal(db, chat, "")._last_turn
            }
    space.send(chat, "end")
    return counts


def _part_of(note, rng):
    """A run of half its words."""
    words = note.text.split()
    start = rng.randint(0, len(words) // 2)
    return " ".join(words[start : start + len(words) // 2])


def _measured(cortex, spaces):
    """On prompts that were never sent: MRR, how often the note is given, and silence."""
    ranks, given, silent = [], [], []
    for space in spaces:
        for prompt, note in [*space.unseen, *((text, None) for text in space.quiet)]:
            hits = cortex.recall(
                prompt, limit=20, strengthen=False, namespace=space.session.space()
            )
            lines = sorted(hits._lines(500, None), key=lambda line: -line[0].relevance)[:SHOWN]
            if note:
                ranks.append(reciprocal_rank([hit.id for hit in hits], {note.id}))
                given.append(note.id in {hit.id for hit, _ in lines})
            else:
                silent.append(not lines)
    return fmean(ranks), fmean(given), fmean(silent)


def _report(cortex, spaces, first):
    networks = cortex.networks()
    table(
        ("Network", "Examples", "Share", "Score", "Rule"),
        [(each.name, each.examples, each.share, each.score, each.rule_score) for each in networks],
    )
    rows = [("The first day", *first), ("After the month", *_measured(cortex, spaces))]
    for name in (each.name for each in networks if each.share):
        with _without(cortex, name):
            rows.append((f"Without {name}", *_measured(cortex, spaces)))
    cortex.rollback("retrieval_weights", cortex.networks()[0].version)  # Discards `experience`.
    rows.append(("Without experience", *_measured(cortex, spaces)))
    with _without(cortex, *(each.name for each in networks)):
        rows.append(("Without any learning", *_measured(cortex, spaces)))
    table(("Unseen prompts", "MRR", "The needed note is given", "Silent on ordinary ones"), rows)


@contextmanager
def _without(cortex, *names):
    db, in_use = cortex._db, cortex._db.stored()["networks"]
    with db.writing():
        db.store("networks", {each: in_use[each] for each in in_use if each not in names})
    yield
    with db.writing():
        db.store("networks", in_use)


def labels(data, model):
    """The rule was chosen on LoCoMo's first three conversations and LongMemEval's first ten."""
    file = next((data / "locomo").glob("locomo*.json"))
    samples = {sample["sample_id"]: sample["qa"] for sample in json.loads(file.read_bytes())}
    right = labelled = evidence = 0
    for chat in corpora.conversations(data)[3:]:
        answers = {qa["question"]: qa["answer"] for qa in samples[chat.name] if "answer" in qa}
        with filled(chat, model, judges=False) as store:
            for question in chat.questions:
                hits = store.cortex.recall(question.text, limit=SHOWN, strengthen=False)
                reply = f"{question.text.rstrip('?')}: {answers[question.text]}"
                used = quoting.drawn_on(reply, hits, quoting.stems(question.text))
                gold = {hit.id for hit in hits if store.labels[hit.id] in question.gold}
                right += len(used & gold)
                labelled, evidence = labelled + len(used), evidence + len(gold)
    unseen = [n for chats in list(corpora.longmemeval(data))[10:30] for n in _never_seen(chats)]
    table(
        ("Labels", "Right", "Evidence labelled", "Unseen memories", "Taken for used"),
        [(labelled, right / labelled, right / evidence, len(unseen), unseen)],
    )


def _never_seen(chats):
    """Whether a chat model's reply seems to use lines of other chats that are like its prompt."""
    said = [(i["conversation"], i["text"][:300]) for i in chats.items if i["speaker"] == "user"]
    stems = {text: quoting.stems(text) for _, text in said}
    turns = [(a, b) for a, b in pairwise(chats.items) if a["speaker"] == "user" != b["speaker"]]
    for prompt, reply in random.Random(0).sample(turns, 25):
        asked = quoting.stems(prompt["text"])
        others = [text for chat, text in said if chat != prompt["conversation"]]
        alike = sorted(others, key=lambda text: -len(asked & stems[text]))[:SHOWN]
        memories = [SimpleNamespace(id=10**6 + n, text=text) for n, text in enumerate(alike)]
        used = quoting.drawn_on(reply["text"], memories, asked)
        yield from (memory.id in used for memory in memories)


SECTIONS = {f.__name__: f for f in (month, labels)}

if __name__ == "__main__":
    data, sections = command_line(__doc__, SECTIONS)
    for section in sections:
        section(data, SavedVectors())

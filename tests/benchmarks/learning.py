"""Learning curves with simulated feedback, each network against its rule, and their cost in time.

    python tests/benchmarks/learning.py DATA [SECTION ...]

docs/benchmarks.md has the method.
"""

import random
import sys
import tempfile
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path
from statistics import fmean, stdev
from unittest import mock

import corpora
from harness import command_line, filled, p50, reciprocal_rank, table
from saved_vectors import SavedVectors

from cortexdb import Cortex
from cortexdb.encoders.models import Models
from cortexdb.learning import experience
from cortexdb.learning.networks import NETWORKS
from cortexdb.retrieval import search
from cortexdb.retrieval.learned import Tuning

sys.path[:0] = [str(Path(__file__).parents[1] / folder) for folder in ("", "learning")]
import users  # noqa: E402
from fakes import Clock, WordEmbedder  # noqa: E402

STEPS = (0, 100, 200, 300)
MOST_UNSEEN = 400
FEEDBACKS = 400
# The settings of `experience` were chosen on these conversations.
CHOSEN_ON = corpora.LOCOMO_IDS[:3]


def replies(data, count=1300):
    """Find the line that answers a line of chat, among the answers to 1,300."""
    lines = corpora.topical_chat(data)
    starts = random.Random(0).sample(
        [n for n in range(0, len(lines) - 1, 2) if "?" in lines[n]], count
    )
    questions = [corpora.Question(lines[n], frozenset({n})) for n in starts]
    items = [{"text": lines[n + 1] + "\n"} for n in starts]  # The figures are with the line's end.
    return corpora.Corpus("Replies", items, starts, questions)


def premises(data):
    """XNLI in Spanish: find the premise of a hypothesis."""
    pairs = [(row["premise"], row["hypothesis"]) for row in corpora.xnli(data)]
    texts = list(dict.fromkeys(premise for premise, _ in pairs))
    questions = [
        corpora.Question(hypothesis, frozenset({premise})) for premise, hypothesis in pairs
    ]
    return corpora.Corpus("XNLI", [{"text": text} for text in texts], texts, questions)


def workings(data):
    """GSM8K: find the last step of a problem's solution from its closing question."""
    cases = corpora.gsm8k(data)
    steps = [solution[-1] for _, solution in cases]
    asked = [problem.rpartition(". ")[2] for problem, _ in cases]
    questions = [corpora.Question(text, frozenset({n})) for n, text in enumerate(asked)]
    return corpora.Corpus("GSM8K", [{"text": s} for s in steps], list(range(len(steps))), questions)


def all_chats(data):
    """LoCoMo's conversations in one store. The defaults were fitted on these."""
    found = corpora.conversations(data)
    return corpora.Corpus(
        "LoCoMo",
        [i | {"conversation": c.name + i["conversation"]} for c in found for i in c.items],
        [(c.name, label) for c in found for label in c.labels],
        [
            corpora.Question(q.text, frozenset((c.name, label) for label in q.gold))
            for c in found
            for q in c.questions
        ],
    )


@mock.patch("cortexdb.learning.experience.refit", lambda *_: None)
def curves(data, model):
    """The networks alone. The user names the answer, or with `mistaken` a hit at random."""
    rows, scores = [], []
    for corpus in (replies(data), workings(data), premises(data), all_chats(data)):
        questions = random.Random(0).sample(corpus.questions, len(corpus.questions))
        held = min(MOST_UNSEEN, len(questions) * 2 // 5)
        for mistaken in (0, 0.2):
            rng, asked, curve, given = random.Random(1), iter(questions[held:]), [], 0
            with filled(corpus, model) as store:
                for step in STEPS:
                    while given < step and (question := next(asked, None)):
                        hits = store.cortex.recall(question.text, limit=10, strengthen=False)
                        if used := [hit for hit in hits if store.labels[hit.id] in question.gold]:
                            is_mistaken = rng.random() < mistaken
                            store.cortex.feedback(
                                hits.recall_id, used=rng.choice(hits) if is_mistaken else used
                            )
                            given += 1
                    found = store.cortex.train()
                    curve.append(
                        [reciprocal_rank(store.ranking(q), q.gold) for q in questions[:held]]
                    )
            promoted = ", ".join(each.name for each in found if each.share)
            rows.append((corpus.name, f"{mistaken:.0%}", given, *curve, promoted))
            scores += [
                (corpus.name, *vars(each).values()) for each in found if each.score and not mistaken
            ]
    table(("Corpus", "Wrong labels", "Feedbacks", *map(str, STEPS), "Promoted"), rows)
    table(("Corpus", *vars(found[0])), scores)


def chats(data, model):
    """MRR on unseen questions after 400 feedbacks. Each is unseen in one of three folds."""
    corpus = all_chats(data)
    apart = [
        i | {"namespace": name} for i, (name, _) in zip(corpus.items, corpus.labels, strict=True)
    ]
    for layout, items in (("One namespace", corpus.items), ("A namespace each", apart)):
        rows = []
        with (
            mock.patch.object(Models, "question", _remembered_question),
            filled(replace(corpus, items=items), model, judges=False) as store,
        ):
            before = {q: _rank(store, store.cortex, q) for q in corpus.questions}
            for mistaken in (0, 0.2):
                gains = {}
                for fold in range(3):
                    for question, rank in _after_feedback(store, model, fold, mistaken):
                        gains[question] = rank - before[question]
                for part, is_chosen in (("Reported on", False), ("Chosen on", True)):
                    own = [q for q in gains if (_chat_of(q) in CHOSEN_ON) == is_chosen]
                    each = [gains[question] for question in own]
                    error = stdev(each) / len(each) ** 0.5
                    row = len(own), [before[q] for q in own], f"{fmean(each):+.4f}", error
                    rows.append((layout, f"{mistaken:.0%}", part, *row))
        table(
            ("Store", "Wrong", "Chats", "Questions", "MRR before", "Gain", "Standard error"), rows
        )


_embed_question, _questions = Models.question, {}


def _remembered_question(models, card, text):
    if text not in _questions:
        _questions[text] = _embed_question(models, card, text)
    return _questions[text]


def _after_feedback(store, model, fold, mistaken):
    """In a copy of the store, the reciprocal rank of each question of the fold."""
    rng, given = random.Random(0), 0
    questions = rng.sample(store.corpus.questions, len(store.corpus.questions))
    unseen = questions[fold::3]
    texts = {question.text for question in unseen}
    with tempfile.TemporaryDirectory() as folder:
        store.cortex.backup(copy := Path(folder, "copy.db"))
        with Cortex(copy, model=model, clock=lambda: store.now) as cortex:
            for question in (each for each in questions if each.text not in texts):
                hits = _recall(store, cortex, question)
                used = [hit for hit in hits if store.labels[hit.id] in question.gold]
                if used:
                    named = rng.choice(hits) if rng.random() < mistaken else used
                    cortex.feedback(hits.recall_id, used=named)
                if (given := given + bool(used)) == FEEDBACKS:
                    break
            assert given == FEEDBACKS
            cortex.train()
            return [(question, _rank(store, cortex, question)) for question in unseen]


def _chat_of(question):
    return min(question.gold)[0]


def _recall(store, cortex, question):
    namespace = _chat_of(question) if "namespace" in store.corpus.items[0] else None
    return cortex.recall(question.text, limit=10, strengthen=False, namespace=namespace)


def _rank(store, cortex, question):
    ranking = [store.labels[hit.id] for hit in _recall(store, cortex, question)]
    return reciprocal_rank(ranking, question.gold)


def habits(*_):
    """Each network with the simulated user of its test, who has a habit that it can learn."""
    rows = [_taught(name) for name in NETWORKS]
    table(("Network", "Parameters", "Examples", "Score", "Rule"), rows)


def _taught(name):
    clock = Clock()
    settings = {"model": WordEmbedder(), "clock": clock, "judges": name in users.NEED_THE_JUDGES}
    with (
        tempfile.TemporaryDirectory() as folder,
        Cortex(Path(folder, "a.db"), **settings) as cortex,
    ):
        getattr(users, name)(cortex, clock, None)
        [found] = (each for each in cortex.train() if each.name == name)
    return name, found.size, found.examples, found.score, found.rule_score


def cost(data, model):
    """The CPU time that a recall spends on what was learned, at last with all forced into use."""
    corpus, spent = all_chats(data), Counter()

    def timed(owner, name):
        function = getattr(owner, name)

        def call(*given):
            start = time.process_time()
            result = function(*given)
            spent["networks"] += time.process_time() - start
            return result

        return mock.patch.object(owner, name, call)

    def measure(name):
        inside, whole = [], []
        for question in corpus.questions[-100:]:
            spent.clear()
            start = time.process_time()
            with timed(search, "tune"), timed(Tuning, "second_look"), timed(Tuning, "relevance"):
                real.recall(question.text, strengthen=False)
            whole.append(1000 * (time.process_time() - start))
            inside.append(1000 * spent["networks"])
        return name, p50(inside), p50(whole)

    with filled(corpus, model, judges=False) as store, Cortex(store.cortex.path) as real:
        rows = [measure("as shipped")]
        for question in corpus.questions[:400]:
            hits = store.cortex.recall(question.text, strengthen=False)
            store.cortex.feedback(hits.recall_id, used=hits[:1])
        experience.refit(store.cortex._db, 1)
        rows.append(measure("with experience"))
        with mock.patch("cortexdb.learning.training.beats", return_value=True):
            store.cortex.train()
        rows.append(measure("all in use"))
    table(("Networks", "In them, p50 ms", "The whole recall"), rows)


SECTIONS = {f.__name__: f for f in (chats, curves, habits, cost)}

if __name__ == "__main__":
    data, sections = command_line(__doc__, SECTIONS)
    for section in sections:
        section(data, SavedVectors())

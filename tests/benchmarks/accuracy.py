"""How often recall finds the right memory, beside baselines in the same run.

    python tests/benchmarks/accuracy.py DATA [SECTION ...]

Each question is asked with weights that were fitted without it. docs/benchmarks.md has the method.
"""

import random
import tempfile
from collections import defaultdict
from datetime import timedelta
from pathlib import Path
from unittest import mock

import asked_data
import corpora
from baselines import Baselines
from fit_weights import SIGNALS
from harness import HeldOut, Store, command_line, filled, ndcg, recall_at, reciprocal_rank, table
from saved_vectors import SavedVectors, saved_rerank_logits

from cortexdb import Cortex
from cortexdb.retrieval import recall


class Scores:
    """R@5, R@10 and MRR@10 for each way of ranking."""

    def __init__(self):
        self._rows = defaultdict(lambda: ([], [], []))

    def add(self, name, ranking, gold):
        values = recall_at(5, ranking, gold), recall_at(10, ranking, gold)
        for column, value in zip(
            self._rows[name], (*values, reciprocal_rank(ranking, gold)), strict=True
        ):
            column.append(value)

    def ask(self, name, store, questions, **options):
        for question in questions:
            self.add(name, store.ranking(question, **options), question.gold)

    def show(self, title):
        table((title, "R@5", "R@10", "MRR@10"), [(name, *row) for name, row in self._rows.items()])


def conversations(data, model, held_out):
    """LoCoMo: re-ranked, by kind of question, without each signal, after use and after time."""
    scores, kinds, ablation = Scores(), Scores(), Scores()
    for corpus in corpora.conversations(data):
        with filled(corpus, model) as store:
            for question in held_out.questions(store):
                ranking = store.ranking(question)
                scores.add("cortexdb", ranking, question.gold)
                kinds.add(question.category, ranking, question.gold)
            with mock.patch.object(recall, "rerank_logits", saved_rerank_logits):
                scores.ask("with rerank", store, corpus.questions, rerank=True)
            for signal, weights in (SIGNALS | {"graph": ("note_link", "turn_link")}).items():
                ablation.ask(signal, store, held_out.questions(store, without=weights))
            store.now += timedelta(days=730)
            scores.ask("two years on", store, held_out.questions(store))
            store.now = corpus.now
            for question in corpus.questions * 5:
                store.ranking(question, strengthen=True)
            scores.ask("after asking each five times", store, corpus.questions)
        with filled(corpora.partly_as_notes(corpus), model) as store:
            scores.ask("half the sittings stored as notes", store, held_out.questions(store))
        with filled(corpus, model, fusion="rrf") as store:
            scores.ask('with fusion="rrf"', store, corpus.questions)
    scores.show("LoCoMo")
    kinds.show("Kind of question")
    ablation.show("Without the signal")


def crowded(data, model, held_out):
    """LoCoMo, with each conversation among 100,000 other utterances of the same two years."""
    scores, rng = Scores(), random.Random(0)
    lines, corpus_list = corpora.utterances(data, 100_000), corpora.conversations(data)
    end = max(corpus.now for corpus in corpus_list)
    with tempfile.TemporaryDirectory() as folder:
        with Cortex(Path(folder, "crowd.db"), model=model, clock=lambda: end) as crowd:
            crowd.remember_many(
                {"text": t, "at": end - timedelta(rng.uniform(0, 730))} for t in lines
            )
            copies = [crowd.backup(Path(folder, f"{corpus.name}.db")) for corpus in corpus_list]
        for corpus, copy in zip(corpus_list, copies, strict=True):
            store = Store(copy, corpus, model)
            with store.cortex:
                scores.ask("among 100,000 utterances", store, held_out.questions(store))
    scores.show("LoCoMo")


def long_chats(data, model, held_out):
    """LongMemEval: every gold chat among the five chats with the best turns."""
    found = defaultdict(list)
    for corpus in corpora.longmemeval(data):
        [question] = corpus.questions
        rankings = Baselines(corpus, model).rankings(question, 200)
        with filled(corpus, model, judges=False) as store:  # Nothing was fitted on these.
            rankings["cortexdb"] = store.ranking(question, limit=100)
        for name, ranking in rankings.items():
            found[name].append(question.gold <= set(list(dict.fromkeys(ranking))[:5]))
    table(("LongMemEval", "all@5"), found.items())


def compare(corpus, model, held_out, metric, **settings):
    values, baselines = defaultdict(list), Baselines(corpus, model)
    with filled(corpus, model, **settings) as store:
        for question in held_out.questions(store):
            rankings = baselines.rankings(question) | {"cortexdb": store.ranking(question)}
            for name, ranking in rankings.items():
                values[name].append(metric(ranking, question.gold))
    return values


def first_hit(ranking, gold):
    return recall_at(1, ranking, gold)


def documents(data, model, held_out):
    """SciFact's abstracts, and short notes."""
    papers = compare(corpora.scifact(data), model, held_out, ndcg)
    notes = [compare(store, model, held_out, first_hit) for store in corpora.notes()[0]]
    rows = [(name, papers[name], [v for each in notes for v in each[name]]) for name in papers]
    table(("Ranking", "SciFact nDCG@10", "Notes, first hit"), rows)


def unseen_notes(_data, model, _held_out):
    """The test part of `asked/`. Neither a delta nor a weight is fitted on it."""
    found = defaultdict(lambda: ([], []))
    for corpus in asked_data.notes("test"):
        baselines = Baselines(corpus, model)
        with filled(corpus, model) as store:
            for question in corpus.questions:
                rankings = baselines.rankings(question) | {"cortexdb": store.ranking(question)}
                rankings["with rerank"] = store.ranking(question, rerank=True)
                for name, ranking in rankings.items():
                    found[name][0].append(ranking[0] in question.gold if ranking else 0)
                    if len(question.gold) > 1:
                        found[name][1].append(recall_at(5, ranking, question.gold))
    table(("Ranking", "First hit", "R@5 of a category"), [(n, *row) for n, row in found.items()])


def languages(data, model, held_out):
    """XQuAD, PIAF and FaQuAD: the first hit is the question's paragraph."""
    multilingual, rows = SavedVectors("multilingual"), []
    for code, corpus in corpora.paragraph_sets(data).items():
        default = compare(corpus, model, held_out, first_hit, judges=False)
        other = compare(corpus, multilingual, HeldOut(multilingual), first_hit, judges=False)
        rows.append((code, default["BM25"], default["cortexdb"], other["cortexdb"]))
    table(("First hit", "BM25", "cortexdb", "multilingual model"), rows)


SECTIONS = {
    f.__name__: f for f in (conversations, crowded, long_chats, documents, unseen_notes, languages)
}

if __name__ == "__main__":
    data, sections = command_line(__doc__, SECTIONS)
    vectors = SavedVectors()
    for section in sections:
        section(data, vectors, HeldOut(vectors))

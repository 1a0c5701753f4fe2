"""Fit the weights of sql/recall.sql, and write cortexdb/learning/weights.json.

    python tests/benchmarks/fit_weights.py DATA

Ranking weights maximise the softmax likelihood of each question's answers among its candidates.
Relevance is a logistic regression of answers against what unrelated queries get. The graph is
left out. All is fitted five more times, each without a fifth of the data, for the benchmarks.
"""

import argparse
import json
import random
from dataclasses import dataclass
from pathlib import Path

import asked_data
import corpora
import numpy as np
from harness import FOLDS, HELD_OUT_WEIGHTS, NoModel, filled
from saved_vectors import SavedVectors, saved_rerank_logits

import cortexdb.learning
from cortexdb.encoders import catalog
from cortexdb.learning import signals
from cortexdb.learning.signals import RULES
from cortexdb.options import Question
from cortexdb.retrieval import recall
from cortexdb.retrieval.search import run
from cortexdb.store.statements import without_layout

FITTED = {name: [m for m in own if own[m].weight is None] for name, own in signals.SIGNALS.items()}
SIGNALS = {name: measures for name, measures in FITTED.items() if measures}
MEASURES = [measure for measures in SIGNALS.values() for measure in measures]
RELEVANCE = list(signals.EVIDENCE)
# The share of answerable queries, in the fitting data, whose best hit is to reach relevance 0.5.
ANSWERED = 0.965
CREDIT = (
    "Made by tests/benchmarks/fit_weights.py, from LoCoMo (Maharana et al. 2024), SciFact (Wadden "
    "et al. 2020), XQuAD (Artetxe et al. 2020), PIAF (Keraron et al. 2020), FaQuAD (Sayama et al. "
    "2019) and this project's model-labelled notes."
)


@dataclass
class Example:
    """One query's candidates, a row each."""

    fold: int
    group: str  # Each group weighs the same in the relevance fit.
    measures: np.ndarray
    fixed: np.ndarray  # What the weights that are set by rule add.
    evidence: np.ndarray  # The measures of RELEVANCE.
    is_gold: np.ndarray
    answers: int  # How many memories answer it, among the candidates or not.
    rerank_logits: np.ndarray | None = None

    @property
    def answerable(self):
        return self.answers > 0

    def scores(self, weights):
        return self.measures @ weights + self.fixed


def examples(corpus, model, group, fold=None, unrelated=(), rerank=False):
    asked = [*corpus.questions, *(corpora.Question(text, frozenset()) for text in unrelated)]
    with filled(corpus, model, judges=False) as store:
        for number, question in enumerate(asked):
            search = store.cortex._search(Question(question.text))
            found = run(store.cortex._db, search, 10)
            every = found.bindings | {"limit": 1000}
            rows = store.cortex._db.run(without_layout(found.sql), **every)
            if rows:
                yield Example(
                    number % FOLDS if fold is None else fold,
                    group,
                    np.array([[row[name] for name in MEASURES] for row in rows], float),
                    np.array([RULES["identifier"] * row["identifier"] for row in rows], float),
                    np.array([[row[name] for name in RELEVANCE] for row in rows], float),
                    np.array([store.labels[row["node_id"]] in question.gold for row in rows]),
                    len(question.gold),
                    top_logits(store, search, rows) if rerank and question.gold else None,
                )


def top_logits(store, search, rows):
    top = recall.with_memories(store.cortex._db, search, rows[: recall.RERANK_DEPTH])
    return np.array(saved_rerank_logits(search, top))


def softmax_fit(lists, penalty=1.0):
    """Newton's method over (measures, fixed scores, is_gold) lists, with an L2 penalty."""
    lists = [each for each in lists if each[2].any()]
    x, fixed = np.vstack([each[0] for each in lists]), np.concatenate([each[1] for each in lists])
    target = np.concatenate([gold / gold.sum() for _, _, gold in lists])
    sizes = [len(gold) for _, _, gold in lists]
    starts = np.cumsum([0, *sizes[:-1]])
    weights = np.zeros(x.shape[1])
    for _ in range(25):
        scores = x @ weights + fixed
        p = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes))
        p /= np.repeat(np.add.reduceat(p, starts), sizes)
        weighted = x * p[:, None]
        means = np.add.reduceat(weighted, starts)
        hessian = weighted.T @ x - means.T @ means + penalty * np.eye(len(weights))
        step = np.linalg.solve(hessian, x.T @ (p - target) + penalty * weights)
        weights -= step / max(1, 2 * np.sqrt(step @ hessian @ step / len(lists)))
        if np.abs(step).max() < 1e-3:
            break
    return weights


def fit_relevance(data, ranking):
    """A logistic regression, as a softmax between each hit and a fixed alternative."""
    random.Random(0).shuffle(data := list(data))
    cells = {}
    for example in data:
        cells.setdefault((example.group, example.answerable), []).append(example)
    lists, answerable = [], []
    for (_, is_answerable), members in cells.items():
        for example in (members * 400)[:400]:
            order = np.argsort(-example.scores(ranking))[:5]
            rows = np.c_[example.evidence[order], np.ones(len(order))]
            picked = rows[example.is_gold[order]] if is_answerable else rows
            answerable += [rows] * is_answerable
            for row in picked[:2]:
                pair = np.array([row, 0 * row])
                lists.append((pair, np.zeros(2), np.array([is_answerable, not is_answerable])))
    *slopes, bias = weights = softmax_fit(lists)
    bias -= np.quantile([(rows @ weights).max() for rows in answerable], 1 - ANSWERED)
    named = {f"relevance_{name}": slope for name, slope in zip(RELEVANCE, slopes, strict=True)}
    return named | {"relevance": bias}


def fit_ranking(data):
    """To share a word with the query must never cost a memory, so such a weight is held at 0."""
    is_keyword = np.isin(MEASURES, SIGNALS["keyword"])
    is_free = np.ones(len(MEASURES), bool)
    while True:
        ranking = softmax_fit([(e.measures * is_free, e.fixed, e.is_gold) for e in data]) * is_free
        is_negative = is_keyword & (ranking < 0)
        if not is_negative.any():
            return ranking
        is_free &= ~is_negative


def fit(data):
    ranking = fit_ranking(data)
    weights = dict(zip(MEASURES, ranking, strict=True))
    weights |= fit_relevance([e for e in data if e.group], ranking)
    lists = []
    for example in (e for e in data if e.rerank_logits is not None):
        top = len(example.rerank_logits)
        both = np.c_[example.scores(ranking)[:top], example.rerank_logits]
        lists.append((both, np.zeros(top), example.is_gold[:top]))
    if lists:
        of_score, of_logit = softmax_fit(lists)
        weights["rerank"] = of_logit / of_score
    return {name: round(float(weight), 3) for name, weight in weights.items()}


def gather(data, model, paragraphs, rerank=False):
    """Chat, notes, a mix of the two, and tiny stores, then the given (language, corpus) pairs."""
    stores, prompts = corpora.notes()
    found = []
    for fold, chat in enumerate(corpora.conversations(data)):
        fold %= FOLDS
        unrelated = prompts[fold::FOLDS]
        found += examples(chat, model, "chat", fold, unrelated, rerank)
        found += examples(corpora.partly_as_notes(chat), model, "", fold)
    for fold, store in enumerate(stores):
        unrelated = prompts[fold::FOLDS]
        found += examples(store, model, "notes", fold, unrelated)
        for count in (1, 3, 6, 12):
            found += examples(corpora.first_few(store, count), model, "tiny", fold, unrelated)
    for fold, store in enumerate(asked := asked_data.notes("dev")):
        found += examples(store, model, "notes", fold % FOLDS)
        found += examples(corpora.among_long_notes(store, asked), model, "", fold % FOLDS)
    return found + paragraphs


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of data sets; see docs/benchmarks.md")
    data = parser.parse_args().data
    default, multilingual = SavedVectors(), SavedVectors("multilingual")
    small = SavedVectors(catalog.SMALL_ENCODER)
    sets = corpora.paragraph_sets(data, most=250)
    english, prompts = sets.pop("en"), corpora.notes()[1]

    def paragraphs(model, *corpus_list):
        return [example for corpus in corpus_list for example in examples(corpus, model, "")]

    science = examples(corpora.scifact(data), default, "papers", unrelated=prompts)
    profiles = {
        default.name: gather(data, default, [*science, *paragraphs(default, english)], True),
        small.name: gather(data, small, paragraphs(small, english)),
        "other": gather(data, multilingual, paragraphs(multilingual, english, *sets.values())),
        "keywords": gather(data, NoModel(), paragraphs(default, *sets.values())),
    }

    def fit_all(without=None):
        fitted = {n: fit([e for e in found if e.fold != without]) for n, found in profiles.items()}
        return {n: {"rerank": fitted[default.name]["rerank"]} | w for n, w in fitted.items()}

    shipped = Path(cortexdb.learning.__file__).with_name("weights.json")
    shipped.write_text(json.dumps({"origin": CREDIT, "profiles": fit_all()}, indent=1) + "\n")
    chats = corpora.conversations(data)
    fold_of = {
        c.name: n % FOLDS for group in (chats, corpora.notes()[0]) for n, c in enumerate(group)
    }
    folds = [fit_all(without=fold) for fold in range(FOLDS)]
    HELD_OUT_WEIGHTS.write_text(json.dumps({"corpora": fold_of, "folds": folds}) + "\n")


if __name__ == "__main__":
    main()

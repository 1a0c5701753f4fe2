"""Facts that change, questions of several hops, and `verify`.

    python tests/benchmarks/knowledge.py DATA [SECTION ...]

docs/benchmarks.md has the method.
"""

import tempfile
from collections import defaultdict
from itertools import product
from pathlib import Path

import corpora
from harness import command_line, filled, milliseconds, p50, table
from saved_vectors import SavedVectors

from cortexdb import Cortex


def as_corpus(texts):
    return corpora.Corpus("", [{"text": text} for text in texts], list(texts), [])


def facts(data, model):
    """FactConsolidation. All facts have one time, so no bias to recency can help."""
    rows = []
    for name, limit, weights in (
        ("single-hop", 1, ("detection",)),
        ("multi-hop", 10, ("note_link",)),
    ):
        case = corpora.fact_consolidation(data, name)
        with filled(as_corpus(case["facts"]), model) as store:

            def answered(store=store, case=case, limit=limit):
                return [
                    any(
                        q["answer"] in text
                        for text in store.ranking(corpora.Question(q["question"], ()), limit)
                    )
                    for q in case["questions"]
                ]

            with_it = answered()
            if weights == ("detection",):
                for conflict in store.cortex.conflicts(limit=1000):
                    store.cortex.resolve(conflict, keep="both")
            else:
                store.use_weights({"hybrid": dict.fromkeys(weights, 0)})
            rows.append((f"{name}, answer in the top {limit}", with_it, answered()))
    table(("FactConsolidation", "On", "Detection or graph off"), rows)


def verification(data, model):
    """FEVER Symmetric, each claim against its evidence alone. The first half is dev."""
    cases, rows = corpora.fever_symmetric(data), []
    expected = {"SUPPORTS": "supported", "REFUTES": "contradicted"}
    with filled(as_corpus([]), model) as store:
        for name, part in (
            ("first half", cases[: len(cases) // 2]),
            ("second half", cases[len(cases) // 2 :]),
        ):
            decided, right = [], []
            for case in part:
                store.cortex.remember(case["evidence"], namespace=case["id"])
                verdict = store.cortex.verify(case["claim"], namespace=case["id"]).verdict
                decided.append(verdict != "unknown")
                right += [verdict == expected[case["label"]]] * decided[-1]
            rows.append((name, decided, right))
    table(("FEVER Symmetric", "Decided", "Right, of those"), rows)


_BESIDE_A_HUB = {
    "spread ms": lambda cortex: cortex.graph.spread(["Checkout"], depth=3),
    "neighbours": lambda cortex: cortex.graph.neighbours("Hub"),
    "path": lambda cortex: cortex.graph.path("Checkout", "spoke 7"),
    "recall, without embedding": lambda cortex: cortex.recall("What does Checkout depend on?"),
}


def hub(_, model):
    """Graph calls beside an entity with 50,000 relations, by turns with one that has 50."""
    with (
        tempfile.TemporaryDirectory() as folder,
        Cortex(Path(folder, "small.db"), model=model) as small,
        Cortex(Path(folder, "large.db"), model=model) as large,
    ):
        stores, times = {50: small, 50_000: large}, defaultdict(list)
        for spokes, cortex in stores.items():
            _add_a_hub(cortex, spokes)
        for name, _round, spokes in product(_BESIDE_A_HUB, range(50), stores):
            times[spokes, name].append(milliseconds(_BESIDE_A_HUB[name], stores[spokes]))
    rows = [(spokes, *(p50(times[spokes, name]) for name in _BESIDE_A_HUB)) for spokes in stores]
    table(("Relations of the hub", *_BESIDE_A_HUB), rows)


def _add_a_hub(cortex, spokes):
    cortex.remember("Checkout depends on Hub.")
    with cortex._db.writing():
        for n in range(spokes):
            ends = [cortex.graph._declare(name, None) for name in ("Hub", f"spoke {n}")]
            cortex._db.execute_sql(
                "INSERT INTO edge (source_id, target_id, relation, weight) "
                "VALUES (?, ?, 'has', 0.5)",
                ends,
            )


SECTIONS = {f.__name__: f for f in (facts, verification, hub)}

if __name__ == "__main__":
    data, sections = command_line(__doc__, SECTIONS)
    for section in sections:
        section(data, SavedVectors())

"""Make `Hits` of a search's rows, after any second look at them."""

import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, overload

from cortexdb import arguments
from cortexdb.arguments import TokenCounter
from cortexdb.encoders import catalog
from cortexdb.knowledge.graph import shortest
from cortexdb.knowledge.recording import entities_of
from cortexdb.learning.networks import Arrays
from cortexdb.learning.signals import SIGNALS
from cortexdb.records import Hit
from cortexdb.retrieval import needed
from cortexdb.retrieval.context import compose, entries, marks, quotes
from cortexdb.retrieval.learned import Rows
from cortexdb.retrieval.search import Search, run
from cortexdb.store import memories
from cortexdb.store.database import Database, Row
from cortexdb.store.models import TERMS, Mention
from cortexdb.text.layout import body, one_line
from cortexdb.text.words import spoken

RERANK_DEPTH = 30
_TERMS = (*TERMS, "mismatch")
_WALKED = 3  # As far as `sql/recall.sql` follows the graph.


@dataclass(frozen=True)
class _Verdict:
    """By memory, its relevance to a context, and the floor that the composer leaves under it."""

    relevance: dict[int, float]
    floors: dict[int, float]


class Hits(Sequence[Hit]):
    """A read-only sequence of hits, best first. `recall_id` names this recall."""

    def __init__(
        self,
        hits: list[Hit],
        search: Search,
        logged: Callable[[], Arrays],
        judge: Callable[[], _Verdict],  # Only a context pays for it.
    ) -> None:
        self.recall_id = uuid.uuid4().hex
        self._hits, self._now, self._inputs, self._judge = tuple(hits), search.now, logged, judge
        self._query, self._min_relevance = search.query, search.settings.min_relevance

    def as_context(self, budget: int = 500, *, count_tokens: TokenCounter | None = None) -> str:
        """The relevant hits as prompt-ready lines of at most `budget` tokens in all."""
        return "\n".join(line for _, line in self._lines(budget, count_tokens))

    def quotes(self) -> list[str]:
        """Each hit on one line, with its speaker: whole if short, else the part that matches."""
        return [
            one_line(next(quotes(hit, hit.excerpt, self._query.keywords))) for hit in self._hits
        ]

    def _entries(self) -> list[tuple[str, str]]:
        """Each hit's marks and its words, as a context would have them."""
        terms, now = self._query.keywords, self._now
        return [(marks(hit, terms, now), next(entries(hit, terms, now))) for hit in self._hits]

    def _lines(self, budget: int, count_tokens: TokenCounter | None) -> list[tuple[Hit, str]]:
        verdict = self._judge()
        floors, least = verdict.floors, self._min_relevance
        judged = [replace(hit, relevance=verdict.relevance[hit.id]) for hit in self._hits]
        relevant = [hit for hit in judged if max(hit.relevance, floors.get(hit.id, 0)) >= least]
        if floors:  # Then the likeliest to be used have first call on the budget.
            relevant.sort(key=lambda hit: -hit.relevance)
        return compose(relevant, self._query.keywords, self._now, budget, count_tokens)

    @overload
    def __getitem__(self, index: int) -> Hit: ...
    @overload
    def __getitem__(self, index: slice) -> list[Hit]: ...
    def __getitem__(self, index: int | slice) -> Hit | list[Hit]:
        return list(self._hits[index]) if isinstance(index, slice) else self._hits[index]

    def __len__(self) -> int:
        return len(self._hits)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Hits | list | tuple) and self._hits == tuple(other)

    def __getstate__(self) -> dict[str, object]:
        """A copy has neither the open file nor the models."""
        return vars(self) | {"_inputs": dict, "_judge": partial(replace, self._judge())}

    def __repr__(self) -> str:
        return f"Hits({list(self._hits)!r})"


def recall(db: Database, search: Search) -> Hits:
    asked, tuning, signals = search.asked, search.tuning, list(SIGNALS)
    limit = arguments.limit(asked.limit)
    depth = max(limit, tuning.depth, RERANK_DEPTH if asked.rerank else 0)
    if asked.rerank:
        search = _reranked(db, search, depth)
        signals.append("rerank")
    with db.reading():
        rows = _rows(db, search, depth)
        if learned := tuning.second_look(db, rows):
            shares = {signal: _shares(rows, values) for signal, values in learned.items()}
            rows = _reordered(db, search, rows, shares, depth)
            signals += shares
    rows = rows[:limit]
    relevance, _ = tuning.relevance(rows)
    hits = [_hit(row, signals, relevance) for row in rows]
    if asked.graph:
        hits = _with_links(db, hits, search.bindings["entities"])
    judge = partial(_verdict, search, rows)
    return Hits(hits, search, partial(tuning.logged, rows), judge)


def recall_sql(db: Database, search: Search) -> str:
    with db.reading():
        return run(db, search, arguments.limit(search.asked.limit)).spelled_out()


def with_memories(db: Database, search: Search, found: list[Row]) -> Rows:
    rows = [dict(zip(row.keys(), row, strict=True)) for row in found]
    loaded = memories.load(db, [row["node_id"] for row in rows], search.filters.valid_at)
    for row, memory in zip(rows, loaded, strict=True):
        text = body(memory.text, memory.fields) if memory.fields else memory.text
        row.update(memory=memory, excerpt=text[row["start"] : row["start"] + row["length"]])
    return rows


def rerank_logits(search: Search, rows: Rows) -> list[float]:
    pairs = [(search.query.gist, spoken(row["memory"].speaker, row["excerpt"])) for row in rows]
    return [float(row[0]) for row in search.models.judge(catalog.RERANKING).logits(pairs)]


def _rows(db: Database, search: Search, depth: int) -> Rows:
    return with_memories(db, search, run(db, search, depth).rows)


def _reranked(db: Database, search: Search, depth: int) -> Search:
    """The search, with the cross-encoder's word on its leading hits as a further signal."""
    with db.reading():
        rows = _rows(db, search, depth)[:RERANK_DEPTH]
    logits = rerank_logits(search, rows) if rows else []
    shares = _shares(rows, [search.bindings["w_rerank"] * logit for logit in logits])
    return replace(search, bindings=search.bindings | {"rerank": shares})


def _reordered(
    db: Database, search: Search, rows: Rows, shares: dict[str, dict[int, float]], depth: int
) -> Rows:
    """With some further signals, each by memory. The statement takes their sum as `attention`."""
    ids = {id for values in shares.values() for id in values}
    sums = {id: sum(values[id] for values in shares.values()) for id in ids}
    # Where one hit's place is tied to another's, only the statement can rank them again.
    if any(row["is_tied"] for row in rows):
        rows = _rows(db, replace(search, bindings=search.bindings | {"attention": sums}), depth)
    else:
        rows = [row | {"score": row["score"] + sums.get(row["node_id"], 0)} for row in rows]
        rows.sort(key=lambda row: -row["score"])
    for row in rows:
        row["attention"] = 0
        row.update({signal: values.get(row["node_id"], 0) for signal, values in shares.items()})
    return rows


def _shares(rows: Rows, values: list[float]) -> dict[int, float]:
    """Counted from the lowest, so that none of these hits falls below one that has no value."""
    return {row["node_id"]: value - min(values) for row, value in zip(rows, values, strict=False)}


def _verdict(search: Search, rows: Rows) -> _Verdict:
    if (chances := needed.relevance(search, rows)) is not None:
        rows = [row | {"relevance": chances.get(row["node_id"], 0)} for row in rows]
    composed, floors = search.tuning.relevance(rows)
    return _Verdict({row["node_id"]: row["relevance"] for row in rows} | composed, floors)


def _hit(row: dict[str, Any], signals: list[str], relevance: dict[int, float]) -> Hit:
    terms = {name: float(row[name]) for name in _TERMS}
    return Hit(
        **vars(row["memory"]),
        score=row["score"],
        relevance=relevance.get(row["memory"].id, float(row["relevance"])),
        signals={name: float(row[name]) for name in signals},
        excerpt=row["excerpt"],
        activation=sum(terms.values()),
        terms=terms,
        current_confidence=row["current_confidence"],
    )


def _with_links(db: Database, hits: list[Hit], named: list[int]) -> list[Hit]:
    """`named` are the entities of the query. Each gives one path, to the hit's nearest entity."""
    entities, linked = entities_of(db, [hit.id for hit in hits]), []
    for hit in hits:
        own = db.column(Mention.select(Mention.entity).where(Mention.node == hit.id))
        routes = (shortest(db, [start], own, _WALKED) for start in named)
        paths = tuple(tuple(route) for route in routes if route)
        linked.append(replace(hit, entities=tuple(entities[hit.id]), paths=paths))
    return linked

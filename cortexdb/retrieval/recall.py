"""Make hits of a search's rows, and re-rank them on request."""

import json
from dataclasses import replace

from cortexdb import arguments
from cortexdb.encoders import catalog
from cortexdb.encoders.models import cross_encoder
from cortexdb.records import Hit, Memory
from cortexdb.retrieval.hits import Hits
from cortexdb.retrieval.links import with_links
from cortexdb.retrieval.query import Query
from cortexdb.retrieval.search import Search, run
from cortexdb.store import memories
from cortexdb.store.activation import TERMS
from cortexdb.store.database import Database
from cortexdb.store.rows import Row
from cortexdb.text.fields import body
from cortexdb.text.speakers import spoken

SIGNALS = (
    *("vector", "keyword", "neighbours", "conversation", "speaker", "time", "form"),
    *("graph", "workspace", "change", "activation", "confidence", "priming", "preference"),
    *("derivation", "recency"),
)
RERANK_DEPTH = 30


def recall(
    db: Database, search: Search, limit: object, *, rerank: bool = False, graph: bool = False
) -> Hits:
    most = arguments.limit(limit)
    with db.reading():
        hits = hits_of(db, run(db, search, max(most, RERANK_DEPTH) if rerank else most).rows)
    if rerank and hits:
        hits = _reranked(search, hits[:RERANK_DEPTH]) + hits[RERANK_DEPTH:]
    if graph:
        hits = with_links(db, hits[:most], json.loads(search.bindings["entities"]))
    return Hits(hits[:most], search.query, search.settings.min_relevance)


def recall_sql(db: Database, search: Search, limit: object) -> str:
    with db.reading():
        return run(db, search, arguments.limit(limit)).spelled_out()


def hits_of(db: Database, rows: list[Row]) -> list[Hit]:
    found = memories.load(db, [row["node_id"] for row in rows])
    return [_hit(memory, row) for memory, row in zip(found, rows, strict=True)]


def rerank_logits(query: Query, hits: list[Hit]) -> list[float]:
    pairs = [(query.gist, spoken(hit.speaker, hit.excerpt)) for hit in hits]
    return [float(row[0]) for row in cross_encoder(catalog.RERANKER).logits(pairs)]


def _hit(memory: Memory, row: Row) -> Hit:
    terms = {name: float(row[name]) for name in (*TERMS, "mismatch")}
    return Hit(
        **vars(memory) | {"outdated_by": row["outdated_by"]},  # As of the time asked about.
        score=row["score"],
        relevance=row["relevance"],
        signals={name: float(row[name]) for name in SIGNALS},
        excerpt=body(memory.text, memory.fields)[row["start"] : row["start"] + row["length"]],
        activation=sum(terms.values()),
        terms=terms,
        current_confidence=row["current_confidence"],
    )


def _reranked(search: Search, hits: list[Hit]) -> list[Hit]:
    logits = rerank_logits(search.query, hits)
    # Counted from the lowest, so that no re-ranked hit falls below those left as they were.
    # The current version of a fact gets at least the share of any that it outdates.
    lifted = [
        max(
            logit
            for other, logit in zip(hits, logits, strict=True)
            if hit.id in (other.id, other.outdated_by)
        )
        for hit in hits
    ]
    shares = [search.bindings["w_rerank"] * (logit - min(logits)) for logit in lifted]
    by_id = {hit.id: share for hit, share in zip(hits, shares, strict=True)}
    # What is derived stays on its side of its sources.
    for hit in hits:
        side = max if hit.kind == "skill" else min
        by_id[hit.id] = side(by_id[id] for id in (hit.id, *hit.sources) if id in by_id)
    blended = [
        replace(hit, score=hit.score + share, signals={**hit.signals, "rerank": share})
        for hit, share in zip(hits, by_id.values(), strict=True)
    ]
    return sorted(blended, key=lambda hit: -hit.score)

"""Bind `sql/recall.sql` for a query, and run it as widely as its filters make necessary."""

import json
import logging
import math
import re
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any

import apsw

from cortexdb import arguments
from cortexdb.encoders.models import Models
from cortexdb.learning.signals import weights_for
from cortexdb.options import Question
from cortexdb.records import ModelCard
from cortexdb.retrieval.filters import Filters, filters
from cortexdb.retrieval.learned import Tuning, tune
from cortexdb.retrieval.query import Query, gist_of, parse, preferences
from cortexdb.settings import Settings
from cortexdb.store import vector_index
from cortexdb.store.database import Database, Row
from cortexdb.store.models import Chunk
from cortexdb.store.statements import STRIDE, Sql, without_layout
from cortexdb.store.vector_index import card_in
from cortexdb.text.words import ENGLISH, entity_key

log = logging.getLogger(__name__)

# How much work a search does, before any widening.
_POSTINGS = 600  # Keyword matches that are scored, the rarest terms' first: this many a term,
_POSTING_TERMS = (3, 12)  # for at least and at most this many terms.
_PROBES = 0.25  # Cells of the vector index that are read, times the root of the number of chunks.
_SHORTLIST = 300  # Vectors from those cells that are compared exactly.
_FAVOURED = 400  # Chunks of a named speaker or period that are compared exactly.
# What each source hands on to be ranked, and those of them whose neighbouring turns are ranked too.
# Where every vector is compared, fewer will do.
_CANDIDATES, _LEADERS = {True: 24, False: 40}, {True: 8, False: 12}
_WIDENING = 4
# Namespaces get a keyword index of their own in a file of this many chunks, and
# this many times as many as theirs.
_LEAST_SHARED, _SLIVER = 20_000, 400

# Stretching the query leaves the order of unit vectors as it is, but favours wide cells over tight
# ones. A question's nearest statements tend to lie at the edge of a wide cell.
_STRETCH = 1.7

_LONGEST_NOTE = 500
_LONGEST_NAME = 7
_MOST_WORDS = 120
_EDGES_OF_WORDS = re.compile(r"^[\"'(¿¡]+|(?:['’]s)?[\"'),.;:!?]*$")
_SECONDS_A_YEAR = 365 * 86400
_NO_MODEL = ModelCard("", 8, unrelated=0, spread=1, english_only=False)


@dataclass(frozen=True)
class Search:
    """A parsed and embedded question, with the bindings that do not depend on the store's size."""

    asked: Question
    query: Query
    filters: Filters
    bindings: dict[str, Any]
    now: datetime  # In the user's time zone.
    settings: Settings
    tuning: Tuning
    models: Models


@dataclass(frozen=True)
class Found:
    """The rows, and the statement and bindings that gave them."""

    rows: list[Row]
    sql: str
    bindings: dict[str, Any]

    def spelled_out(self) -> str:
        """The statement with literals in place of its parameters. Comments keep their names."""
        values = self.bindings | {"stride": STRIDE}

        def literal(match: re.Match[str]) -> str:
            if not match["name"]:
                return match[0]
            value = values[match["name"]]
            if isinstance(value, list | tuple | dict):
                value = json.dumps(value)
            text = apsw.format_sql_value(int(value) if isinstance(value, bool) else value)
            return f"({text})" if text.startswith("-") else text

        return re.sub(r"--.*|:(?P<name>[a-z_]+)", literal, self.sql)


def prepare(
    db: Database,
    models: Models,
    asked: Question,
    embedded: tuple[ModelCard | None, Any] | None = None,
) -> Search:
    """`embedded` is the model's card and the query's vector, if the caller has them."""
    wanted, settings, stored = filters(db, asked), db.settings(), db.stored()
    now = db.local_now(settings)
    for name in ("strengthen", "rerank", "graph"):
        arguments.flag(name, getattr(asked, name))
    fade = arguments.number("recency_bias", asked.recency_bias) / _SECONDS_A_YEAR
    preferred = preferences(asked.prefer)
    cue = None if asked.context in (None, "") else gist_of("context", asked.context)
    query = parse(asked.query, now)
    card, vector = embedded or (card_in(stored), None)
    if not embedded and query.language.code == ENGLISH and not _holds_documents(db, wanted):
        vector = models.question(card, query.gist)
    # An empty file needs no model. With memories but no vectors, the caller should hear why.
    if not embedded and vector is None and (card or db.run(Chunk.select(Chunk.id).limit(1))):
        card, vector = models.embed(card, lambda encoder: encoder.query(query.gist))
    primer = models.embed(card, lambda encoder: encoder.cue(cue))[1] if cue and card else None
    weights = weights_for(stored, trust=_trust(card, query), fusion=settings.fusion)
    learned = None if settings.fusion == "rrf" else stored
    tuning = tune(db, learned, query, vector, wanted.namespaces, weights)
    scale = card or _NO_MODEL
    bindings = {
        **query.bindings,
        **{f"w_{name}": weight for name, weight in tuning.weights.items()},
        "association": tuning.associates,
        "rerank": {},
        "attention": {},
        "primary": wanted.primary,
        "entities": _named_in(db, wanted.namespaces, query.gist),
        "vector": None if vector is None else (vector * _STRETCH).tobytes(),
        "bytes": None if vector is None else vector_index.to_bytes(vector),
        "dimensions": scale.dimensions,
        "unrelated": scale.unrelated,
        "spread": scale.spread,
        "floor": scale.unrelated - 4 * scale.spread,  # Below any cosine that matters.
        "context": None if primer is None else vector_index.to_bytes(primer),
        "no_bearing": scale.no_bearing,
        "bearing_span": scale.bearing_span,
        "prefer": preferred,
        "threshold": settings.retrieval_threshold if settings.strict_actr else None,
        "fade": fade,
        "now": now.timestamp(),
    }
    return Search(asked, query, wanted, bindings, now, settings, tuning, models)


def run(db: Database, search: Search, limit: int) -> Found:
    """The best `limit` rows. Call it inside `db.reading()`."""
    sql, filter_values = search.filters.apply("recall")
    scope = _scope(db, search)
    statement, in_file = without_layout(sql), scope["in_file"]
    if _is_a_sliver(scope):
        db.run("read/own_keywords", namespaces=search.filters.namespaces)
        statement, scope["in_file"] = _on_own_keywords(statement), scope["in_namespaces"]
    shortlist = max(_SHORTLIST, 3 * limit)
    terms = sorted((*_POSTING_TERMS, len(search.query.keywords)))[1]
    reach, candidates = 1, max(_CANDIDATES[scope["exact"]], limit)
    while True:
        is_whole = scope["exact"] or reach * shortlist >= scope["size"]
        # The keyword index spans all namespaces, so a small one's budget covers the others' too.
        postings = reach * _POSTINGS * terms * scope["in_file"] // scope["size"]
        effort = {
            "limit": limit,
            "postings": 2**40 if is_whole else postings,
            "probes": 2**40 if is_whole else math.ceil(reach * _PROBES * math.sqrt(scope["size"])),
            "shortlist": reach * shortlist,
            "favoured": _FAVOURED,
            "candidates": candidates,
            "leaders": _LEADERS[scope["exact"]],
        }
        bindings = search.bindings | filter_values | scope | effort
        rows = db.run(statement, **bindings)
        # One long memory's chunks can take every candidate's place.
        is_crowded = sum(row["chunks_ranked"] for row in rows) >= candidates
        # So can memories that are below the threshold of strict_actr.
        is_crowded |= search.settings.strict_actr and candidates < scope["size"]
        is_short, by_vector = len(rows) < limit, bindings["vector"] is not None
        is_starved = is_short or (by_vector and rows[0]["passed"] < shortlist // 2)
        if is_short and is_crowded:
            candidates *= _WIDENING
        elif is_starved and not is_whole:
            reach *= _WIDENING
        else:
            log.debug("%d hits among %d chunks, at reach %d", len(rows), scope["size"], reach)
            return Found(rows, sql, bindings | {"in_file": in_file})


def _is_a_sliver(scope: dict[str, Any]) -> bool:
    """Then to index its words anew costs less than to read past everyone else's."""
    return bool(scope["in_file"] >= max(_LEAST_SHARED, _SLIVER * scope["in_namespaces"]))


@cache
def _on_own_keywords(statement: Sql) -> Sql:
    return Sql(statement.replace("chunk_fts", "own_fts"))


def _holds_documents(db: Database, wanted: Filters) -> bool:
    """The query side is tuned on short memories. It finds long ones worse than as published."""
    first = next(iter(wanted.namespaces), None)
    return bool((db.value("read/usual_length", namespace=first) or 0) > _LONGEST_NOTE)


def _trust(card: ModelCard | None, query: Query) -> float:
    """Even a multilingual model reads other languages less well than English."""
    if card is None:
        return 0
    return 1 if query.language.code == ENGLISH else 0 if card.english_only else 0.5


def _scope(db: Database, search: Search) -> dict[str, Any]:
    sql, values = search.filters.apply("read/scope")
    most = search.settings.exact_search_limit
    is_filtered = bool(search.filters.values)
    up_to = most + 1 if is_filtered else 0
    [row] = db.run(sql, **values, names=search.bindings["names"], count_up_to=up_to)
    size = row["filtered"] if is_filtered and row["filtered"] <= most else row["in_namespaces"]
    speakers = json.loads(row["speakers"])
    has_a_topic = any(word not in speakers for word in search.query.keywords)
    return {
        "exact": size <= most,
        "size": max(size, 1),
        "in_file": row["in_file"],
        "in_namespaces": row["in_namespaces"],
        "speaker": speakers[0] if speakers else None,
        "speaker_terms": row["speakers"] if has_a_topic else "[]",
    }


def _named_in(db: Database, namespaces: list[str], text: str) -> list[int]:
    """The entities that go by some run of words in `text`, other than inside a longer name."""
    words = [_EDGES_OF_WORDS.sub("", word) for word in entity_key(text).split()[-_MOST_WORDS:]]
    runs = {
        " ".join(words[start : start + length]): range(start, start + length)
        for length in range(1, _LONGEST_NAME + 1)
        for start in range(len(words) - length + 1)
    }
    found = db.run("read/entities_named", names=list(runs), namespaces=namespaces)
    spans = [set(runs[key]) for key, _ in found]
    return [
        id for (_, id), span in zip(found, spans, strict=True) if not any(span < s for s in spans)
    ]

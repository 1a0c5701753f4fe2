"""Read memories without a search: by id, in detail, or a page at a time."""

import json
from datetime import datetime

from peewee import fn

from cortexdb import arguments, records
from cortexdb.arguments import to_datetime
from cortexdb.errors import NotFoundError
from cortexdb.knowledge.recording import with_knowledge
from cortexdb.options import Filter, Page
from cortexdb.retrieval.filters import filters
from cortexdb.store import memories
from cortexdb.store.database import Database
from cortexdb.store.models import TERMS, Access, Activation, Chunk, Node
from cortexdb.store.sandbox import SandboxConnection
from cortexdb.store.statements import source

_STEPS = 120
_JUMPS = 16


def get(db: Database, id: object, namespace: str) -> records.Memory:
    memory = memories.find(db, id, namespace)
    if memory.status == "forgotten":
        raise NotFoundError(f"Memory {memory.id} was forgotten. Restore it to read it.")
    return memory


def inspect(db: Database, id: object, namespace: str) -> records.Inspection:
    with db.reading():
        [memory] = with_knowledge(db, [memories.find(db, id, namespace)])
        versions = history(db, id, namespace)
        levels = db.run(Activation.select().where(Activation.id == memory.id))
        log = Access.select().where(Access.node == memory.id).order_by(Access.number).execute(db)
        chunks = db.value(Chunk.select(fn.count()).where(memories.is_chunk_of(memory.id)))
    level = dict(levels[0]) if levels else {}
    return records.Inspection(
        **vars(memory),
        base_level=level.get("base_level"),
        activation=level.get("activation"),
        terms={name: float(level[name]) for name in TERMS if level},
        current_confidence=level.get("current_confidence"),
        salience=level.get("salience"),
        decay_rate=level.get("decay_rate"),
        accesses=tuple(records.Access(use.at, use.kind, use.weight) for use in log),
        chunks=chunks,
        history=tuple(versions),
    )


def curve(
    connection: SandboxConnection, seen: records.Inspection, now: float, days: object
) -> list[tuple[datetime, float]]:
    """Even steps, and the moments around each of the latest accesses, where it jumps."""
    start = seen.created_at.timestamp()
    end = max(start, now) + arguments.number("days", days, 0, 36500) * 86400
    times = {start + (end - start) * step / _STEPS for step in range(_STEPS + 1)} | {now}
    times |= {use.at.timestamp() + gap for use in seen.accesses[-_JUMPS:] for gap in (-2, 1)}
    values = {"id": seen.id, "times": json.dumps(sorted(times))}
    rows = connection.query(source("read/curve"), values)
    return [(to_datetime(at), level) for at, level in rows if level is not None]


def history(db: Database, id: object, namespace: str) -> list[records.Memory]:
    """The versions of a memory that are not forgotten, the oldest first."""
    with db.reading():
        related = memories.is_version_of(memories.find(db, id, namespace).id)
        versions = Node.select(Node.id).where(related, Node.forgotten_at.is_null())
        return memories.load(db, db.column(versions.order_by(Node.at, Node.id)))


def page(db: Database, asked: Page) -> list[records.Memory]:
    sql, values = filters(db, asked).apply("read/list")
    values["limit"] = arguments.limit(asked.limit)
    values["offset"] = arguments.integer("offset", asked.offset)
    values["forgotten"] = arguments.flag("forgotten", asked.forgotten)
    with db.reading():
        ids = db.column(sql, **values)
        return memories.load(db, ids[::-1] if asked.conversation else ids)


def count(db: Database, where: Filter) -> int:
    sql, values = filters(db, where).apply("read/count")
    return int(db.value(sql, **values))


def with_words(db: Database, words: str, namespace: str, limit: object) -> list[records.Memory]:
    """The latest memories that hold each of the words, in any case."""
    sql, values = filters(db, Filter(namespace=namespace)).apply("read/with_words")
    wanted = arguments.text("query", words, arguments.MAX_QUERY_BYTES).casefold().split()
    with db.reading():
        ids = db.column(sql, **values, words=wanted, limit=arguments.limit(limit))
        return memories.load(db, ids)

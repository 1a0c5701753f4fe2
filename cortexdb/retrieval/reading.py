"""Read memories without a search: by id, in detail, or a page at a time."""

import json
from datetime import datetime

from cortexdb import arguments, records
from cortexdb.errors import NotFoundError
from cortexdb.knowledge.conflicts import with_knowledge
from cortexdb.retrieval.filters import Filters
from cortexdb.store import memories
from cortexdb.store.activation import TERMS
from cortexdb.store.database import Database
from cortexdb.store.models import Access, to_datetime
from cortexdb.store.sandbox import SandboxConnection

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
        levels = db.run("SELECT * FROM activation WHERE id = ?", (memory.id,))
        log = Access.select().where(Access.node == memory.id).order_by(Access.number).execute(db)
        [(chunks,)] = db.run(
            "SELECT count(*) FROM chunk WHERE id BETWEEN ?1 * 4096 AND ?1 * 4096 + 4095",
            (memory.id,),
        )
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
    rows = connection.query(
        "SELECT value, activation_at(?, value) FROM json_each(?)",
        (seen.id, json.dumps(sorted(times))),
    )
    return [(to_datetime(at), level) for at, level in rows if level is not None]


def history(db: Database, id: object, namespace: str) -> list[records.Memory]:
    """The versions of a memory that are not forgotten, the oldest first."""
    with db.reading():
        rows = db.run(
            "SELECT id FROM node WHERE (id = ?1 OR chain = (SELECT chain FROM node WHERE id = ?1)) "
            "AND forgotten_at IS NULL ORDER BY at, id",
            (memories.find(db, id, namespace).id,),
        )
        return memories.load(db, [version for (version,) in rows])


def page(
    db: Database, filters: Filters, limit: object, offset: object, forgotten: object
) -> list[records.Memory]:
    sql, values = filters.apply("list")
    values["limit"] = arguments.limit(limit)
    values["offset"] = arguments.integer("offset", offset)
    values["forgotten"] = arguments.flag("forgotten", forgotten)
    with db.reading():
        ids = [id for (id,) in db.run(sql, values)]
        return memories.load(db, ids[::-1] if "conversation" in filters.values else ids)

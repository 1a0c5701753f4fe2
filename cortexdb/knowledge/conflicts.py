"""List conflicts, and resolve them."""

import json
from collections.abc import Sequence

from cortexdb import arguments
from cortexdb.errors import NotFoundError
from cortexdb.knowledge.recording import extracted
from cortexdb.learning.examples import label_conflict
from cortexdb.records import Conflict, Memory, Remembered
from cortexdb.settings import EVERY_NAMESPACE
from cortexdb.store import memories
from cortexdb.store.database import Database, statement

_SELECT = "SELECT id, older_id, newer_id, reason, resolution FROM conflicts"
_IN_NAMESPACE = f"(:namespace = '{EVERY_NAMESPACE}' OR namespace = :namespace)"


def listed(db: Database, namespace: str, resolved: object, limit: object) -> list[Conflict]:
    condition = f"{_IN_NAMESPACE} AND (:resolved OR is_open) ORDER BY id DESC LIMIT :limit"
    values = {"resolved": arguments.flag("resolved", resolved), "limit": arguments.limit(limit)}
    with db.reading():
        return _load(db, condition, namespace=namespace, **values)


def with_knowledge(db: Database, found: Sequence[Memory]) -> list[Remembered]:
    """Each memory with what was extracted from it, and its open conflicts."""
    ids = [memory.id for memory in found]
    condition = """is_open AND id IN (
        SELECT conflict.id FROM json_each(:ids) CROSS JOIN conflict ON loser_id = value UNION
        SELECT conflict.id FROM json_each(:ids) CROSS JOIN conflict ON winner_id = value)"""
    conflicts, read = _load(db, condition, ids=json.dumps(ids)), extracted(db, ids)
    return [
        Remembered(
            **vars(memory),
            **read[memory.id],
            conflicts=tuple(c for c in conflicts if memory.id in (c.older.id, c.newer.id)),
        )
        for memory in found
    ]


def resolve(db: Database, conflict: object, keep: object, namespace: str) -> Conflict:
    given = conflict.id if isinstance(conflict, Conflict) else conflict
    id = arguments.integer("conflict", given)
    choice = None if keep is None else arguments.choice("keep", keep, arguments.RESOLUTIONS)
    with db.writing():
        if not _load(db, f"{_IN_NAMESPACE} AND id = :id", namespace=namespace, id=id):
            raise NotFoundError(f"There is no conflict {id} in {namespace!r}. List them first.")
        [(winner,)] = db.run(statement("resolve"), {"id": id, "resolution": choice})
        # The latest word holds: where its winner has lost to what it now beats, it is kept too.
        circle = [] if choice == "both" else db.run(statement("circle"), {"id": winner})
        for other, keeping in circle:
            db.run(statement("resolve"), {"id": other, "resolution": keeping})
        label_conflict(db, id, choice)
        return _load(db, "id = :id", id=id)[0]


def _load(db: Database, condition: str, **values: object) -> list[Conflict]:
    rows = db.run(f"{_SELECT} WHERE {condition}", values)
    found = {m.id: m for m in memories.load(db, [id for row in rows for id in row[1:3]])}
    return [Conflict(id, found[older], found[newer], *rest) for id, older, newer, *rest in rows]

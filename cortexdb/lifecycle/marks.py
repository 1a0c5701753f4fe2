"""Hide, bring back and protect memories. Each is a mark of its own, and none destroys anything."""

import json
from typing import Any

from cortexdb import arguments
from cortexdb.errors import InputError
from cortexdb.records import Memory
from cortexdb.store import derivations, memories
from cortexdb.store.database import Database, statement
from cortexdb.store.models import Node


def forget(db: Database, id: object, namespace: str, force: bool) -> Memory:
    with db.writing():
        memory = removable(db, id, namespace, force)
        db.run("UPDATE node SET withdrawn = 0 WHERE id = ?", (memory.id,))
        if memory.status == "forgotten":
            return memory
        db.run(statement("cancel_version"), {"ids": json.dumps([memory.id])})
        return _mark(db, memory, forgotten_at=db.now())


def restore(db: Database, id: object, namespace: str) -> Memory:
    with db.writing():
        memory = memories.find(db, id, namespace)
        if fallen := derivations.fallen(db, memory.sources):
            raise InputError(
                f"Memory {memory.id} was derived from memory {fallen[0]}, which is forgotten or "
                "out of date. It comes back with that one."
            )
        if memory.status == "forgotten":
            db.run(statement("restore"), {"id": memory.id})
        return _mark(db, memory, forgotten_at=None)


def protect(db: Database, id: object, namespace: str, *, is_on: bool) -> Memory:
    """Unlike protection that was earned by use, this also keeps the judge from outdating it."""
    with db.writing():
        memory = memories.find(db, id, namespace)
        db.run(
            # The last assignment has what was derived from it looked at again.
            "UPDATE node SET protected = ?1, guarded = ?1, overruled_at = overruled_at "
            "WHERE id = ?2",
            (is_on, memory.id),
        )
        return memories.load(db, [memory.id])[0]


def removable(db: Database, id: object, namespace: str, force: bool) -> Memory:
    """The memory, unless it is protected and `force` is off."""
    memory = memories.find(db, id, namespace)
    if not arguments.flag("force", force) and memory.protected:
        raise InputError(f"Memory {memory.id} is protected. Unprotect it first, or use force.")
    return memory


def _mark(db: Database, memory: Memory, **marks: Any) -> Memory:
    Node.update(**marks).where(Node.id == memory.id).execute(db)
    return memories.load(db, [memory.id])[0]

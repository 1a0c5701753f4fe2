"""Hide, bring back and protect memories. Each is a mark of its own, and none destroys anything."""

from typing import Any

from cortexdb import arguments
from cortexdb.errors import InputError
from cortexdb.records import Memory
from cortexdb.store import derivations, memories
from cortexdb.store.database import Database
from cortexdb.store.models import Node


def forget(db: Database, id: object, namespace: str, force: bool) -> Memory:
    with db.writing():
        memory = removable(db, id, namespace, force)
        db.run("UPDATE node SET withdrawn = 0 WHERE id = ?", (memory.id,))
        if memory.status == "forgotten":
            return memory
        return _mark(db, memory, forgotten_at=db.now())


def restore(db: Database, id: object, namespace: str) -> Memory:
    with db.writing():
        memory = memories.find(db, id, namespace)
        if fallen := derivations.fallen(db, memory.sources):
            raise InputError(
                f"Memory {memory.id} was derived from memory {fallen[0]}, which is forgotten or "
                "out of date. It comes back with that one."
            )
        return _mark(db, memory, forgotten_at=None)


def mark(db: Database, id: object, namespace: str, **marks: Any) -> Memory:
    with db.writing():
        return _mark(db, memories.find(db, id, namespace), **marks)


def removable(db: Database, id: object, namespace: str, force: bool) -> Memory:
    """The memory, unless it is protected and `force` is off."""
    memory = memories.find(db, id, namespace)
    if not arguments.flag("force", force) and memory.protected:
        raise InputError(f"Memory {memory.id} is protected. Unprotect it first, or use force.")
    return memory


def _mark(db: Database, memory: Memory, **marks: Any) -> Memory:
    Node.update(**marks).where(Node.id == memory.id).execute(db)
    return memories.load(db, [memory.id])[0]

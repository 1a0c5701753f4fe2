"""Read memories by id."""

import json
from collections.abc import Sequence
from typing import Any

from cortexdb import arguments
from cortexdb.errors import NotFoundError
from cortexdb.records import Memory
from cortexdb.settings import EVERY_NAMESPACE
from cortexdb.store.database import Database
from cortexdb.store.models import to_datetime

# A chunk's id is its memory's id times this, plus its place in the memory.
CHUNKS_PER_MEMORY = 4096


def outdated_sentences(texts: str) -> tuple[str, ...]:
    """From a JSON array of the view `ending`'s texts, where null stands for the whole memory."""
    found = dict.fromkeys(json.loads(texts))
    return () if None in found else tuple(found)


_DECODERS: dict[str, Any] = {
    "at": to_datetime,
    "created_at": to_datetime,
    "tags": lambda tags: tuple(json.loads(tags)),
    "metadata": json.loads,
    "protected": bool,
    "sources": lambda ids: tuple(json.loads(ids)),
    "outdated_sentences": outdated_sentences,
    "fields": json.loads,
    "valid_until": lambda seconds: None if seconds is None else to_datetime(seconds),
}


def load(db: Database, ids: Sequence[int]) -> list[Memory]:
    """The memories with these ids, in this order. Ids that do not exist are left out."""
    rows = db.run(
        "SELECT node_record.*, (SELECT json_group_array(ending.text) FROM ending "
        "WHERE node_id = node_record.id AND ending.valid_until IS NULL) AS outdated_sentences "
        "FROM json_each(?) AS wanted "
        "CROSS JOIN node_record ON node_record.id = wanted.value",
        (json.dumps(ids),),
    )
    memories = []
    for values in (dict(zip(row.keys(), row, strict=True)) for row in rows):
        decoded = {name: decode(values[name]) for name, decode in _DECODERS.items()}
        memories.append(Memory(**values | decoded))
    return memories


def find(db: Database, id: object, namespace: str) -> Memory:
    """One memory, forgotten or not. Another namespace's is reported as missing."""
    for memory in load(db, [arguments.integer("id", id, -arguments.MAX_INTEGER)]):
        if namespace in (memory.namespace, EVERY_NAMESPACE):
            return memory
    raise NotFoundError(
        f"There is no memory {id} in the namespace {namespace!r}. Check the id and the namespace."
    )

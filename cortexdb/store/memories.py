"""Memories and their namespaces, by id and by name. Writers run in the caller's transaction."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from cortexdb import arguments
from cortexdb.arguments import EVERY_NAMESPACE, to_datetime
from cortexdb.errors import NotFoundError
from cortexdb.records import Memory
from cortexdb.store.database import Database
from cortexdb.store.models import Chunk, ChunkFts, Member, Namespace, Node, Standing, Tag, Workspace
from cortexdb.store.statements import STRIDE, compiled, slot

END_OF_TIME = 1e18
# How much each kind of use counts in the base level. Being returned by a search is weak evidence
# that a memory was needed, and being replayed by consolidation is none. That a reply has `quoted`
# it is a guess, which neither wakes nor protects it.
_WEIGHTS = {
    "get": 1.0,
    "used": 1.0,
    "rehearsal": 1.0,
    "quoted": 0.5,
    "recall": 0.25,
    "replay": 0.25,
}
_NAMESPACE_ID = compiled(Namespace.select(Namespace.id).where(Namespace.name == slot("name")))


@dataclass(frozen=True)
class Piece:
    """A chunk of a memory's text, and its `terms` as the keyword index has them."""

    start: int
    text: str
    terms: str


def _items(array: str) -> tuple[Any, ...]:
    return () if array == "[]" else tuple(json.loads(array))  # Most are empty, and parsing is slow.


def _members(mapping: str) -> Any:
    return {} if mapping == "{}" else json.loads(mapping)


def _outdated_sentences(texts: str) -> tuple[str, ...]:
    """From a JSON array of the view `ending`'s texts, where null stands for the whole memory."""
    found = dict.fromkeys(_items(texts))
    return () if None in found else tuple(found)


_DECODERS: dict[str, Any] = {
    "at": to_datetime,
    "created_at": to_datetime,
    "tags": _items,
    "metadata": _members,
    "protected": bool,
    "pinned": bool,
    "sources": _items,
    "outdated_sentences": _outdated_sentences,
    "fields": _members,
    **dict.fromkeys(("valid_until", "expires"), lambda at: None if at is None else to_datetime(at)),
}


def load(db: Database, ids: Iterable[int], valid_at: float = END_OF_TIME) -> list[Memory]:
    """The memories with these ids, in this order. Ids that do not exist are left out."""
    memories = []
    for row in db.run("read/memories", ids=ids, valid_at=valid_at):
        values = dict(zip(row.keys(), row, strict=True))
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


def standing(*columns: Any) -> Any:
    """A query of the memories that are neither forgotten, superseded nor outdated."""
    return Node.select(*columns).join(Standing, on=Standing.id == Node.id)


def is_version_of(id: int) -> Any:
    own = Node.id == id
    return own | (Node.chain == Node.select(Node.chain).where(own))


def chunk_ids(id: int) -> Iterable[int]:
    """Of a memory's chunks, from the first on."""
    return count(id * STRIDE)


def is_chunk_of(id: int) -> Any:
    return Chunk.id.between(id * STRIDE, (id + 1) * STRIDE - 1)


def index(db: Database, id: int, tags: Sequence[str], pieces: Sequence[Piece]) -> None:
    """Enter a stored memory in the tag and keyword indexes."""
    db.insert(Tag, *({"name": tag, "node_id": id} for tag in tags))
    for chunk_id, piece in zip(chunk_ids(id), pieces, strict=False):
        terms = None if piece.terms == piece.text else piece.terms
        span = {"start": piece.start, "length": len(piece.text)}
        db.insert(Chunk, {"id": chunk_id, "terms": terms, **span})
        db.insert(ChunkFts, {"rowid": chunk_id, "text": piece.terms})


def retag(db: Database, id: int, tags: Sequence[str]) -> None:
    db.update(Node, {"id": id, "tags": json.dumps(tags, ensure_ascii=False)})
    db.run(Tag.delete().where(Tag.node == id))
    index(db, id, tags, [])


def write_accesses(db: Database, kind: str, ids: Iterable[int], at: float) -> None:
    access = {"kind": kind, "at": at, "weight": _WEIGHTS[kind]}
    db.run_many("write/add_access", (access | {"id": id} for id in ids))


def namespace_id(db: Database, name: str) -> int:
    """It is made if it is new."""
    return db.value(_NAMESPACE_ID, name=name) or db.insert(Namespace, {"name": name})


def namespace_ids(db: Database, name: str) -> list[int]:
    """The id of the namespace if it exists, or for `*` the ids of all."""
    every = Namespace.select(Namespace.id).order_by(Namespace.id)
    return db.column(every if name == EVERY_NAMESPACE else every.where(Namespace.name == name))


def is_in(field: Any, namespace: str) -> Any:
    """The condition that a column holds the id of this namespace."""
    return field == Namespace.select(Namespace.id).where(Namespace.name == namespace)


def existing_id(db: Database, model: type[Namespace | Workspace], name: str) -> int:
    if id := db.value(model.select(model.id).where(model.name == name)):
        return int(id)
    what = model.__name__.lower()
    raise NotFoundError(f"There is no {what} {name!r}. List the {what}s to see their names.")


def members(db: Database, workspace: str) -> dict[str, str]:
    """The role of each namespace in a workspace."""
    roles = Member.select(Namespace.name, Member.role).join(Namespace).order_by(Namespace.name)
    return db.pairs(roles.where(Member.workspace == existing_id(db, Workspace, workspace)))

"""Store drafts: run the models first, then write every table in one short transaction a batch.

Where a new sentence has rivals, the Change judge is asked after that, with the lock free.
"""

import logging
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from cortexdb.encoders.models import Models
from cortexdb.errors import ModelError, StoreError
from cortexdb.knowledge import backlog, detection, recording
from cortexdb.knowledge.extraction import Extraction
from cortexdb.knowledge.judges import Judges, Sentences, read_all
from cortexdb.knowledge.recording import with_knowledge
from cortexdb.options import NewMemory
from cortexdb.records import ModelCard, Remembered
from cortexdb.store import derivations, memories, pending
from cortexdb.store.database import Database
from cortexdb.store.memories import index, namespace_id, write_accesses
from cortexdb.store.models import Node
from cortexdb.store.pending import Task
from cortexdb.store.statements import compiled, slot
from cortexdb.store.vector_index import card_of
from cortexdb.writing import versions
from cortexdb.writing.appraisal import Appraisal, appraise, record
from cortexdb.writing.drafts import Draft, draft
from cortexdb.writing.vectors import fill_some, store_vectors

log = logging.getLogger(__name__)

# Other processes get the write lock between batches of about this many chunks.
_BATCH_CHUNKS = 128
BY_UID = compiled(Node.select(Node.id).where(Node.uid == slot("uid")))


@dataclass(frozen=True)
class _Ready:
    """A draft with all that the models have to say of it."""

    draft: Draft
    vectors: list[Any]
    appraisal: Appraisal
    sentences: Sentences


def remember_all(
    db: Database, models: Models, drafts: list[Draft], after: int = 0
) -> list[Remembered]:
    """One memory a draft, in order. `after` is how many of the same load came before them."""
    db.require_writable()
    judges = Judges(db, models)
    is_judged_now = after + len(drafts) <= backlog.JUDGED_AT_ONCE
    stored: list[Remembered] = []
    try:
        for batch in _batches(drafts):
            card, ready = _prepare(db, models, judges if is_judged_now else None, batch)
            while ready:
                stored += _write(db, judges, card, ready)
    except (ModelError, StoreError) as error:
        if not stored:
            raise
        raise type(error)(f"{error} The first {len(stored):,} items are stored.") from error
    fill_some(db, models)
    return stored


def remember_inert(
    db: Database, models: Models, given: NewMemory, kind: str, sources: Iterable[int] = ()
) -> Remembered:
    return remember_all(db, models, [inert_draft(db, given, kind, sources)])[0]


def inert_draft(db: Database, given: NewMemory, kind: str, sources: Iterable[int] = ()) -> Draft:
    """A run, a lesson or what is derived. It gives no claims, so it is no evidence."""
    new, ids = draft(given, db.scope, db.local_now()), tuple(sources)
    waiting = Task.COMPILE if kind == "run" else Task(0)
    columns = new.columns | {"kind": kind, "derived": bool(ids), "pending": waiting}
    return replace(new, columns=columns, extraction=Extraction(), sources=ids)


def _batches(drafts: list[Draft]) -> Iterator[list[Draft]]:
    start = chunks = 0
    for stop, each in enumerate(drafts, 1):
        chunks += len(each.chunks)
        if chunks >= _BATCH_CHUNKS or stop == len(drafts):
            yield drafts[start:stop]
            start, chunks = stop, 0


def _prepare(
    db: Database, models: Models, judges: Judges | None, batch: list[Draft]
) -> tuple[ModelCard | None, deque[_Ready]]:
    passages = [passage for draft in batch for passage in draft.passages()]
    card, vectors = models.embed(card_of(db), lambda encoder: encoder.documents(passages))
    rows = iter([None] * len(passages) if vectors is None else vectors)
    own_vectors = [[next(rows) for _ in draft.chunks] for draft in batch]
    appraisals = appraise(db, models, card, batch, own_vectors)
    said = [
        {"body": draft.body * draft.is_statement, "conversation": draft.columns["conversation"]}
        for draft in batch
    ]
    read = read_all(judges, said)
    return card, deque(map(_Ready, batch, own_vectors, appraisals, read))


def _write(
    db: Database, judges: Judges, card: ModelCard | None, waiting: deque[_Ready]
) -> list[Remembered]:
    """Store those that wait, taking them from the queue. It may stop before a repeat."""
    ids, fresh = list[int](), list[tuple[dict[str, Any], _Ready]]()
    with db.writing():
        judges.adopt()
        names = sorted({ready.draft.namespace for ready in waiting})
        spaces = {name: namespace_id(db, name) for name in names}
        while waiting:
            draft = waiting[0].draft
            node = waiting[0].appraisal.columns | {"namespace_id": spaces[draft.namespace]}
            original = _repeated(db, draft, node)
            if original and any(ready.sentences.kept for _, ready in fresh):
                break  # One of those may outdate the original, and then this is no repeat.
            ready = waiting.popleft()
            ids.append(original or _insert(db, draft, node))
            if not original:
                fresh.append((node | {"id": ids[-1]}, ready))
            elif not draft.is_imported:
                if node["pinned"]:
                    db.update(Node, {"id": original, "pinned": True})
                write_accesses(db, "rehearsal", [original], node["created_at"])
                pending.add(db, [original], Task.DISTIL)  # A fix that is repeated may be a skill.
        _index_vectors(db, card, {node["id"]: ready.vectors for node, ready in fresh})
        record(db, {node["id"]: ready.appraisal for node, ready in fresh})
        docket = detection.enter(db, [(node, ready.sentences) for node, ready in fresh])
        stored = with_knowledge(db, memories.load(db, ids))
    log.debug("stored %d memories", len(stored))
    with suppress(StoreError):  # They are stored, and what is not judged now is in the backlog.
        if in_conflict := detection.settle(db, judges, docket):
            with db.reading():
                found = with_knowledge(db, memories.load(db, list(in_conflict & set(ids))))
            current = {memory.id: memory for memory in found}
            stored = [current.get(memory.id, memory) for memory in stored]
    return stored


def _index_vectors(db: Database, card: ModelCard | None, by_memory: dict[int, list[Any]]) -> None:
    if card and by_memory:
        by_chunk = {
            chunk_id: vector
            for id, vectors in by_memory.items()
            for chunk_id, vector in zip(memories.chunk_ids(id), vectors, strict=False)
        }
        store_vectors(db, card, by_chunk)
        ids = [{"id": id, "unrelated": card.unrelated} for id in by_memory]
        db.run_many("write/novelty", ids)


def _repeated(db: Database, draft: Draft, node: dict[str, Any]) -> int | None:
    if draft.is_imported and (id := db.value(BY_UID, uid=node["uid"])):
        return int(id)  # Another import of the same file has come first.
    is_turn = node["conversation"] is not None and node["key"] is None
    if draft.revises or draft.is_synced or is_turn or not draft.is_statement:
        return None
    return next(iter(db.column("write/find_repeat", **node)), None)


def _insert(db: Database, draft: Draft, node: dict[str, Any]) -> int:
    previous = draft.revises
    if previous:
        versions.revisable(db, previous, draft.namespace)  # Another writer may have come first.
    elif node["key"] and not draft.is_synced:
        previous = db.value("write/holder_of_key", **node)
        if previous and not node["given"]["at"]:
            node["at"] = max(node["at"], db.value("write/latest_time", id=previous))
    id: int = db.value("write/add_node", **node)
    if previous:
        versions.supersede(db, previous, id, node["at"])
    if draft.revises:
        db.run("write/revise_conflicts", old=draft.revises, new=id)
    if draft.sources:
        derivations.link(db, id, draft.sources)
    index(db, id, draft.tags, draft.chunks)
    recording.record(db, node["namespace_id"], id, draft.extraction)
    return id

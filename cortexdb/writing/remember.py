"""Store drafts: embed first, then write every table in one short transaction a batch."""

import json
import logging
from collections.abc import Iterator
from typing import Any

from cortexdb.encoders.models import Models
from cortexdb.errors import ModelError, StoreError
from cortexdb.knowledge import recording
from cortexdb.knowledge.conflicts import with_knowledge
from cortexdb.knowledge.detection import detect
from cortexdb.learning.checkpoints import InUse
from cortexdb.records import ModelCard, Remembered
from cortexdb.store import derivations, memories
from cortexdb.store.access_log import write_accesses
from cortexdb.store.database import Database, statement
from cortexdb.store.embedding import card_of
from cortexdb.store.namespaces import namespace_id
from cortexdb.writing import versions
from cortexdb.writing.appraisal import appraise, record
from cortexdb.writing.drafts import Draft
from cortexdb.writing.indexing import index
from cortexdb.writing.vectors import fill_some, store_vectors

log = logging.getLogger(__name__)

# Other processes get the write lock between batches of about this many chunks.
_BATCH_CHUNKS = 128


def remember_all(db: Database, models: Models, drafts: list[Draft]) -> list[Remembered]:
    """One memory a draft, in order."""
    db.require_writable()
    stored: list[Remembered] = []
    try:
        for batch in _batches(drafts):
            stored += _write(db, models, batch)
    except (ModelError, StoreError) as error:
        if not stored:
            raise
        raise type(error)(f"{error} The first {len(stored):,} items are stored.") from error
    fill_some(db, models)
    return stored


def _batches(drafts: list[Draft]) -> Iterator[list[Draft]]:
    start = chunks = 0
    for stop, draft in enumerate(drafts, 1):
        chunks += len(draft.chunks)
        if chunks >= _BATCH_CHUNKS or stop == len(drafts):
            yield drafts[start:stop]
            start, chunks = stop, 0


def _write(db: Database, models: Models, batch: list[Draft]) -> list[Remembered]:
    passages = [passage for draft in batch for passage in draft.passages()]
    card, vectors = models.embed(card_of(db), lambda encoder: encoder.documents(passages))
    rows = iter([None] * len(passages) if vectors is None else vectors)
    own_vectors = [[next(rows) for _ in draft.chunks] for draft in batch]
    appraisals = appraise(db, models, card, batch, own_vectors)
    with db.writing():
        spaces = {name: namespace_id(db, name) for name in sorted({d.namespace for d in batch})}
        fresh, ids, new = _Fresh(db, card), [], {}
        for draft, own, appraisal in zip(batch, own_vectors, appraisals, strict=True):
            node = appraisal.columns | {"namespace_id": spaces[draft.namespace]}
            node["is_statement"] = draft.is_statement
            # What came before it in the batch may outdate the original, and then it is no repeat.
            if _repeated(db, draft, node):
                fresh.settle()
                if original := _repeated(db, draft, node):
                    if not draft.is_imported:
                        write_accesses(db, [(original, "rehearsal", node["created_at"])])
                    ids.append(original)
                    continue
            ids.append(_insert(db, draft, node))
            new[ids[-1]] = appraisal
            fresh.add(node | {"id": ids[-1]}, own)
        fresh.settle()
        record(db, new)
        stored = with_knowledge(db, memories.load(db, ids))
    log.debug("stored %d memories in %d chunks", len(stored), len(passages))
    return stored


class _Fresh:
    """New memories that wait to have their vectors indexed together, and then to be compared."""

    def __init__(self, db: Database, card: ModelCard | None) -> None:
        self._db, self._card = db, card
        self._nodes: list[dict[str, Any]] = []
        self._vectors: dict[int, Any] = {}

    def add(self, node: dict[str, Any], vectors: list[Any]) -> None:
        self._nodes.append(node)
        self._vectors.update(enumerate(vectors, node["id"] * memories.CHUNKS_PER_MEMORY))

    def settle(self) -> None:
        if self._card and self._vectors:
            store_vectors(self._db, self._card, self._vectors)
            ids = [{"id": node["id"], "unrelated": self._card.unrelated} for node in self._nodes]
            self._db.run_many(statement("novelty"), ids)
        in_use = InUse(self._db)
        for node in self._nodes:
            if node["is_statement"]:
                detect(self._db, in_use, node)
        self._nodes, self._vectors = [], {}


def _repeated(db: Database, draft: Draft, node: dict[str, Any]) -> int | None:
    for (id,) in db.run("SELECT id FROM node WHERE uid = :uid", node) if draft.is_imported else ():
        return int(id)  # Another import of the same file has come first.
    is_turn = node["conversation"] is not None and node["key"] is None
    if draft.revises or is_turn or not draft.is_statement:
        return None
    return next((id for (id,) in db.run(statement("find_repeat"), node)), None)


def _insert(db: Database, draft: Draft, node: dict[str, Any]) -> int:
    previous = draft.revises
    if previous:
        versions.revisable(db, previous, draft.namespace)  # Another writer may have come first.
    elif node["key"]:
        previous = versions.holder_of_key(db, node["namespace_id"], node["key"])
        if previous and not json.loads(node["given"])["at"]:  # The clock may have jumped back.
            node["at"] = max(node["at"], memories.load(db, [previous])[0].at.timestamp())
    db.run(statement("add_node"), node)
    id = db.last_id()
    if previous:
        versions.supersede(db, previous, id, node["at"])
    derivations.link(db, id, draft.sources)
    index(db, id, draft.tags, draft.chunks)
    recording.record(db, node["namespace_id"], id, draft.extraction)
    return id

"""Store drafts: embed first, then write every table in one short transaction a batch."""

import logging
from collections.abc import Iterator

from cortexdb.encoders.models import Models
from cortexdb.errors import ModelError, StoreError
from cortexdb.records import Memory
from cortexdb.store import memories
from cortexdb.store.access_log import write_accesses
from cortexdb.store.database import Database, statement
from cortexdb.store.embedding import card_of
from cortexdb.writing.drafts import Draft
from cortexdb.writing.vectors import fill_some, store_vectors

log = logging.getLogger(__name__)

# Other processes get the write lock between batches of about this many chunks.
_BATCH_CHUNKS = 256


def remember_all(db: Database, models: Models, drafts: list[Draft]) -> list[Memory]:
    """One memory a draft, in order."""
    db.require_writable()
    stored: list[Memory] = []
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


def _write(db: Database, models: Models, batch: list[Draft]) -> list[Memory]:
    passages = [passage for draft in batch for passage in draft.passages()]
    card, vectors = models.embed(card_of(db), lambda encoder: encoder.documents(passages))
    with db.writing():
        spaces = {name: _namespace_id(db, name) for name in sorted({d.namespace for d in batch})}
        ids = [_insert(db, spaces[draft.namespace], draft) for draft in batch]
        if card and vectors is not None:
            chunk_ids = [
                id * memories.CHUNKS_PER_MEMORY + place
                for id, draft in zip(ids, batch, strict=True)
                for place in range(len(draft.chunks))
            ]
            store_vectors(db, card, dict(zip(chunk_ids, vectors, strict=True)))
        stored = memories.load(db, ids)
    log.debug("stored %d memories in %d chunks", len(stored), len(passages))
    return stored


def _namespace_id(db: Database, name: str) -> int:
    db.run("INSERT OR IGNORE INTO namespace (name) VALUES (?)", (name,))
    return int(db.run("SELECT id FROM namespace WHERE name = ?", (name,))[0][0])


def _insert(db: Database, namespace_id: int, draft: Draft) -> int:
    """The id of the new memory, or of the one that it repeats, which counts as rehearsed."""
    columns = draft.columns | {"namespace_id": namespace_id}
    if columns["conversation"] is None and (repeated := db.run(statement("find_repeat"), columns)):
        write_accesses(db, [(repeated[0]["id"], "rehearsal", columns["created_at"])])
        return int(repeated[0]["id"])
    db.run(statement("add_node"), columns)
    id = db.last_id()
    db.run_many("INSERT INTO tag VALUES (?, ?)", [(tag, id) for tag in draft.tags])
    chunks = list(enumerate(draft.chunks, id * memories.CHUNKS_PER_MEMORY))
    db.run_many(
        "INSERT INTO chunk (id, start, length, terms) VALUES (?, ?, ?, ?)",
        [(id, c.start, len(c.text), None if c.terms == c.text else c.terms) for id, c in chunks],
    )
    db.run_many(
        "INSERT INTO chunk_fts (rowid, text) VALUES (?, ?)", [(id, c.terms) for id, c in chunks]
    )
    return id

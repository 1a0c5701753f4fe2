"""Enter a stored memory in the tag and keyword indexes."""

import json
from collections.abc import Sequence

from cortexdb.store.database import Database
from cortexdb.store.memories import CHUNKS_PER_MEMORY
from cortexdb.writing.drafts import Chunk


def index(db: Database, id: int, tags: Sequence[str], pieces: Sequence[Chunk]) -> None:
    """Inside the caller's transaction."""
    db.run_many("INSERT INTO tag VALUES (?, ?)", [(tag, id) for tag in tags])
    chunks = list(enumerate(pieces, id * CHUNKS_PER_MEMORY))
    db.run_many(
        "INSERT INTO chunk (id, start, length, terms) VALUES (?, ?, ?, ?)",
        [(id, c.start, len(c.text), None if c.terms == c.text else c.terms) for id, c in chunks],
    )
    db.run_many(
        "INSERT INTO chunk_fts (rowid, text) VALUES (?, ?)", [(id, c.terms) for id, c in chunks]
    )


def retag(db: Database, id: int, tags: Sequence[str]) -> None:
    """Replace its tags, inside the caller's transaction."""
    db.run("UPDATE node SET tags = ? WHERE id = ?", (json.dumps(tags, ensure_ascii=False), id))
    db.run("DELETE FROM tag WHERE node_id = ?", (id,))
    db.run_many("INSERT INTO tag VALUES (?, ?)", [(tag, id) for tag in tags])

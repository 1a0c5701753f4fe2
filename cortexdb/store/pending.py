"""What upkeep has yet to do for each memory. This makes it incremental, and lets it resume."""

import json
from collections.abc import Iterator, Sequence
from enum import IntFlag

from cortexdb.store.database import Database

# Upkeep holds the write lock for one batch of this many memories at a time.
BATCH = 200


class Task(IntFlag):
    """The bits of `node.pending`. Triggers on the access log set SUPPRESS and COMPACT."""

    REPLAY = 1
    INTERFERE = 2
    DISTIL = 4
    COMPILE = 8
    SUPPRESS = 16
    COMPACT = 32
    COMPRESS = 64
    JUDGE = 128


_NEED_A_VECTOR = Task.INTERFERE | Task.DISTIL | Task.COMPILE | Task.SUPPRESS


def batches(db: Database, namespace_id: int, task: Task) -> Iterator[list[int]]:
    """The ids that wait for `task`, the oldest first. One that needs its vector waits for that."""
    after = 0
    while rows := db.run(
        "SELECT node.id FROM node INDEXED BY node_pending JOIN chunk ON chunk.id = node.id * 4096 "
        "WHERE namespace_id = ? AND pending <> 0 AND pending & ? AND node.id > ? "
        "AND (vector IS NOT NULL OR NOT ?) ORDER BY node.id LIMIT ?",
        (namespace_id, int(task), after, task in _NEED_A_VECTOR, BATCH),
    ):
        db.stop_if_asked()
        yield [id for (id,) in rows]
        after = rows[-1][0]


def finish(db: Database, ids: Sequence[int], task: Task) -> set[int]:
    """Clear the task, in the caller's transaction. Returns those that no other process took."""
    rows = db.run(
        "UPDATE node SET pending = pending & ~?1 "
        "WHERE id IN (SELECT value FROM json_each(?2)) AND pending & ?1 RETURNING id",
        (int(task), json.dumps(ids)),
    )
    return {id for (id,) in rows}

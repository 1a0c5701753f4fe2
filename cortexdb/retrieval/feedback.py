"""Log recalls, and take the labels that say which of their hits were of use."""

import threading
from collections import OrderedDict
from collections.abc import Iterable
from functools import partial

from cortexdb import arguments
from cortexdb.errors import InputError, NotFoundError
from cortexdb.learning import examples
from cortexdb.records import Memory
from cortexdb.retrieval.hits import Hits
from cortexdb.settings import EVERY_NAMESPACE
from cortexdb.store import memories
from cortexdb.store.access_log import AccessLog, Write, write_accesses
from cortexdb.store.database import Database

# Feedback can name this many of a recall's hits.
_MOST_HITS = 100
# Of the recalls that were to leave no trace, this many are kept in memory, in case feedback comes.
_MOST_UNLOGGED = 256


class Feedback:
    def __init__(self, db: Database, log: AccessLog) -> None:
        self._db, self._log = db, log
        self._unlogged: OrderedDict[str, Write] = OrderedDict()
        self._lock = threading.Lock()

    def recalled(self, hits: Hits, strengthened: Iterable[Memory] | None) -> None:
        """Log a recall, with an access for each of `strengthened`. None logs nothing yet."""
        db, now = self._db, self._db.now()
        if not hits or db.readonly:
            return

        def write() -> None:
            ids = [hit.id for hit in hits[:_MOST_HITS]]
            subject = sorted(hits._query.keywords), hits[0].namespace
            examples.add(db, "recall", subject, hits._inputs(), ids, key=hits.recall_id, at=now)

        if strengthened is not None:
            self._log.record("recall", [memory.id for memory in strengthened], write)
            return
        with self._lock:
            self._unlogged[hits.recall_id] = write
            if len(self._unlogged) > _MOST_UNLOGGED:
                self._unlogged.popitem(last=False)

    def acted_on(self, id: int, *, is_access: bool = False) -> None:
        """The caller has read, revised or protected a memory."""
        label = partial(examples.label_use, self._db, id, self._db.now())
        self._log.record("get", [id] * is_access, label)

    def give(self, recall_id: object, used: object, wrong: object, within: str | list[str]) -> None:
        db, key = self._db, arguments.label("recall_id", recall_id)
        good, bad = _ids("used", used), _ids("wrong", wrong)
        if both := good & bad:
            raise InputError(f"Memory {min(both)} is in both used and wrong. Choose one.")
        db.require_writable()
        self._log.flush(db.settings().lock_timeout)
        with db.writing():
            if write := self._unlogged.get(key):
                write()
            rows = db.run(
                "SELECT example_id, node_id, label, is_explicit FROM example "
                "JOIN example_item ON example_id = example.id WHERE key = ? AND source = 'recall'",
                (key,),
            )
            found = memories.load(db, [row["node_id"] for row in rows])
            reach = {within} if isinstance(within, str) else set(within)
            if not rows or (EVERY_NAMESPACE not in reach and {m.namespace for m in found} - reach):
                raise NotFoundError(
                    f"No recall {key!r} is on record: it is old, or had no hits, "
                    "or one was purged. Recall again."
                )
            if strays := (good | bad) - {row["node_id"] for row in rows}:
                raise InputError(
                    f"Memory {min(strays)} was not a hit (of the "
                    f"first {_MOST_HITS}) of that recall."
                )
            example = rows[0]["example_id"]
            if not rows[0]["is_explicit"]:  # What the caller says replaces what was inferred.
                db.run("UPDATE example_item SET label = 0 WHERE example_id = ?", (example,))
            db.run_many(
                "UPDATE example_item SET label = ? WHERE example_id = ? AND node_id = ?",
                [(1 if id in good else -1, example, id) for id in good | bad],
            )
            db.run("UPDATE example SET is_explicit = 1 WHERE id = ?", (example,))
            examples.mark_labelled(db, [example])
            fresh = good - {
                row["node_id"] for row in rows if row["is_explicit"] and row["label"] == 1
            }
            write_accesses(db, [(id, "used", db.now()) for id in sorted(fresh)])


def _ids(name: str, given: object) -> set[int]:
    """From ids or memories, or just one."""
    is_many = isinstance(given, Iterable) and not isinstance(given, str)
    listed = given if is_many else () if given is None else [given]
    return {
        arguments.integer(f"Each of {name}", each.id if isinstance(each, Memory) else each)
        for each in listed  # type: ignore[attr-defined]
    }

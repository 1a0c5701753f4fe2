"""Log recalls and uses, and take the labels that say which hits were of use."""

import logging
import threading
from collections import OrderedDict, deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from itertools import chain, cycle

from cortexdb import arguments
from cortexdb.errors import InputError, NotFoundError, StoreError
from cortexdb.learning import examples
from cortexdb.learning.networks import Arrays
from cortexdb.records import Memory
from cortexdb.retrieval.recall import Hits
from cortexdb.store.connections import on_fork
from cortexdb.store.database import Database, Row
from cortexdb.store.memories import write_accesses
from cortexdb.store.models import Example
from cortexdb.store.transactions import errands

log = logging.getLogger(__name__)

_Write = Callable[[], object]

# Under a writer that never lets go, the oldest entries give way.
_MOST_WAITING = 1000
# Feedback can name this many of a recall's hits.
_MOST_HITS = 100
# Of the recalls that were to leave no trace, this many are kept in memory, in case feedback comes.
_MOST_UNLOGGED = 256
# Of this many recalls, the first is logged by its caller and the others by an errand. So a single
# command starts no thread. And only a caller ever moves SQLite's log into the .db.
_ROUND = 64
# An errand writes through another connection, which makes the searching one map the file anew. Past
# this many bytes that costs the next search more than the write would, so the caller logs.
_LARGEST_FOR_ERRANDS = 8_000_000
# For how many seconds an errand waits for another thread that is writing this log.
_TURN_WAIT = 0.25


class UseLog:
    """It never makes a reader wait or fail: entries wait in memory while the lock is taken."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._unlogged: OrderedDict[str, _Write] = OrderedDict()
        self._places_in_round = cycle(range(_ROUND))
        self._start_empty()
        on_fork(self._start_empty)  # What waits is the parent's to write.

    def _start_empty(self) -> None:
        self._waiting: deque[tuple[_Write, _Write]] = deque(maxlen=_MOST_WAITING)
        self._lock, self._unlogged_lock = threading.Lock(), threading.Lock()

    def recalled(
        self, hits: Hits, strengthened: Iterable[Memory] | None, noted: Arrays | None = None
    ) -> None:
        """Log a recall, with an access for each of `strengthened`. None logs nothing yet.

        `noted` is kept beside the networks' inputs.
        """
        db, now = self._db, self._db.now()
        if not hits or db.readonly:
            return

        def write() -> None:
            ids = [hit.id for hit in hits[:_MOST_HITS]]
            subject = sorted(hits._query.keywords), hits[0].namespace
            inputs = hits._inputs() | (noted or {})
            examples.add(db, "recall", subject, inputs, ids, key=hits.recall_id, at=now)

        if strengthened is not None:
            self._queue("recall", [memory.id for memory in strengthened], write)
            if not (self._suits_an_errand() and errands.send(self._flush_as_errand)):
                self.flush()
            return
        with self._unlogged_lock:
            self._unlogged[hits.recall_id] = write
            if len(self._unlogged) > _MOST_UNLOGGED:
                self._unlogged.popitem(last=False)

    def shown(self, memories: Iterable[Memory]) -> None:
        """Log the accesses of a recall whose query is to leave no trace."""
        self._record("recall", [memory.id for memory in memories], lambda: None)

    def quoted(self, recall_id: str, ids: list[int]) -> None:
        """A reply has drawn on these hits."""
        self._record("quoted", ids, partial(examples.label_hits, self._db, recall_id, ids, 1))

    def corrected(self, recall_id: str, ids: list[int]) -> None:
        """The user has denied these hits."""
        self._record("quoted", [], partial(examples.label_hits, self._db, recall_id, ids, -1))

    def stored_query(self, recall_id: str, id: int) -> None:
        """The query has been stored as this memory."""
        tie = partial(self._db.run, "learning/involve", key=recall_id, id=id, place=_MOST_HITS)
        self._record("recall", [], tie)

    def acted_on(self, id: int, *, is_access: bool = False) -> None:
        """The caller has read, revised or protected a memory."""
        label = partial(examples.label_use, self._db, id, self._db.now())
        self._record("get", [id] if is_access else [], label)

    def flush(self, wait: float = 0) -> None:
        errands.finish()
        with self._lock:
            self._write_waiting(wait)

    def catch_up(self) -> None:
        """For a job that must see every use so far: wait for the lock, as a write does."""
        self.flush(self._db.settings().lock_timeout)

    def feedback(self, recall_id: object, used: object, wrong: object, within: list[str]) -> None:
        db, key = self._db, arguments.label("recall_id", recall_id)
        good, bad = _ids("used", used), _ids("wrong", wrong)
        if both := good & bad:
            raise InputError(f"Memory {min(both)} is in both used and wrong. Choose one.")
        db.require_writable()
        self.catch_up()
        with db.writing():
            if write := self._unlogged.get(key):
                write()
            hits = self._logged_hits(key, within)
            if strays := (good | bad) - {hit["node_id"] for hit in hits}:
                raise InputError(
                    f"Memory {min(strays)} was not a hit (of the "
                    f"first {_MOST_HITS}) of that recall."
                )
            example = hits[0]["example_id"]
            db.run("learning/feedback", id=example, used=good, wrong=bad)
            db.update(Example, {"id": example, "is_explicit": True})
            examples.mark_labelled(db, [example])
            known = {hit["node_id"] for hit in hits if hit["was_used"]}
            write_accesses(db, "used", sorted(good - known), db.now())

    def _logged_hits(self, key: str, within: list[str]) -> list[Row]:
        hits = self._db.run("learning/logged_hits", key=key)
        is_within = all({hit["namespace"], arguments.EVERY_NAMESPACE} & {*within} for hit in hits)
        if not (hits and is_within):
            raise NotFoundError(
                f"No recall {key!r} is on record: it is old, or had no hits, "
                "or one was purged. Recall again."
            )
        return hits

    def _record(self, kind: str, ids: list[int], also: _Write) -> None:
        if not self._db.readonly:
            self._queue(kind, ids, also)
            self.flush()

    def _queue(self, kind: str, ids: list[int], also: _Write) -> None:
        """Accesses. `also` is run in the same transaction."""
        accesses = partial(write_accesses, self._db, kind, ids, self._db.now())
        self._waiting.append((accesses, also))

    def _suits_an_errand(self) -> bool:
        if next(self._places_in_round):
            with suppress(OSError):
                return self._db.path.stat().st_size <= _LARGEST_FOR_ERRANDS
        return False

    def _flush_as_errand(self) -> None:
        if self._waiting and self._lock.acquire(timeout=_TURN_WAIT):
            try:
                self._db.transactions.prepare_for_errands()
                self._write_waiting(0)
            except StoreError as error:
                log.info("The latest recall waits to be logged: %s", error)
            finally:
                self._lock.release()

    def _write_waiting(self, wait: float) -> None:
        """All in one transaction. What other threads queue meanwhile waits for the next."""
        entries = [self._waiting.popleft() for _ in range(len(self._waiting))]
        if not entries:
            return
        is_written = False
        try:
            with self._db.transactions.writing_if_free(wait):
                for write in chain(*entries):
                    write()
                is_written = True
        except StoreError as error:
            self._waiting.extendleft(reversed(entries))
            log.info("%d entries wait to be logged: %s", len(self._waiting), error)
        except KeyboardInterrupt:
            if not is_written:  # Otherwise they may be committed, and would count twice.
                self._waiting.extendleft(reversed(entries))
            raise


def _ids(name: str, given: object) -> set[int]:
    """From ids or memories, or just one."""
    is_many = isinstance(given, Iterable) and not isinstance(given, str)
    listed = given if is_many else () if given is None else [given]
    return {
        arguments.integer(f"Each of {name}", each.id if isinstance(each, Memory) else each)
        for each in listed  # type: ignore[attr-defined]
    }

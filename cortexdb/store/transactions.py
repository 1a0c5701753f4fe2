"""Transactions, and the checkpoints that leave the .db whole by itself after each."""

import json
import logging
import os
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent import futures
from contextlib import contextmanager, suppress
from itertools import count

import apsw

from cortexdb.errors import StoreError
from cortexdb.store.connections import Connections, explained, on_fork
from cortexdb.store.models import Setting
from cortexdb.store.schema import APPLICATION_ID
from cortexdb.store.statements import inserting, source, written

log = logging.getLogger(__name__)

# How long a commit waits for readers of older snapshots, so that the .db alone is whole.
_CHECKPOINT_WAIT = 0.25


class _Errands:
    """Short transactions that the caller does not wait for. One thread runs every file's."""

    def __init__(self) -> None:
        self.start_empty()

    def start_empty(self) -> None:
        self._runner: futures.Executor | None = None
        self._thread: threading.Thread | None = None
        self._latest: futures.Future[None] | None = None
        self._queueing = threading.Lock()

    def send(self, errand: Callable[[], object]) -> bool:
        """False if the program is ending, when no thread takes work."""
        try:
            with self._queueing:
                self._runner = self._runner or futures.ThreadPoolExecutor(1, "cortexdb errands")
                self._latest = self._runner.submit(self._run, errand)
        except RuntimeError:
            return False
        return True

    def finish(self) -> None:
        """Wait for those sent so far. An errand does not wait for a writer, so this is brief."""
        if self._latest and not self.is_this_thread():
            self._latest.result()

    def is_this_thread(self) -> bool:
        return threading.current_thread() is self._thread

    def _run(self, errand: Callable[[], object]) -> None:
        self._thread = threading.current_thread()
        try:
            errand()
        except Exception:
            log.exception("A write in the background failed.")


errands = _Errands()

if hasattr(os, "register_at_fork"):  # A child cannot use a file that was in use at the fork.
    os.register_at_fork(before=errands.finish, after_in_child=errands.start_empty)


class Transactions:
    def __init__(self, connections: Connections) -> None:
        self._connections, self._mine, self._path = connections, connections.mine, connections.path
        self._log_is_held = False
        self._start_empty()
        on_fork(self._start_empty)

    def _start_empty(self) -> None:
        self._checkpointing = threading.Lock()
        self._moments = count()  # Tells which came first, of a commit and a checkpoint.
        self._latest_checkpoint = -1

    def require_writable(self) -> None:
        if self._connections.is_replica:
            raise StoreError(
                f"{self._path} is a read-only replica. Send writes to the writer, or, if that is "
                "lost, run `cortexdb take-over` and open the file again."
            )
        if self._connections.readonly:
            raise StoreError(f"{self._path} is open read-only. Open a writable file to write.")
        self._connections.require_the_same_file()

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Read from one snapshot, which holds every errand that was sent before."""
        if not self._mine().in_transaction:
            errands.finish()
        self._connections.require_its_length()
        with self._connections.turn, explained(self._path), self._mine():
            yield

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Write everything or nothing, durably, and leave the .db whole by itself."""
        errands.finish()
        with self._transaction(self._connections.wait):
            yield
        self._share_a_checkpoint()
        self._connections.require_the_same_file()

    @contextmanager
    def writing_if_free(self, wait: float = 0) -> Iterator[None]:
        """For what may be redone or lost: raise if the lock stays taken, and never sync."""
        connection = self._mine()
        with explained(self._path), self._patience(wait):
            connection.execute("PRAGMA synchronous = NORMAL")
            try:
                with self._transaction(wait):
                    yield
            finally:
                connection.execute("PRAGMA synchronous = FULL")
        self._connections.require_the_same_file()

    def prepare_for_errands(self) -> None:
        """Between calls the .db may be copied, so this thread must never write it. It may also be
        copied over, and a mapped file that is cut short kills the process."""
        with explained(self._path):
            self._mine().wal_autocheckpoint(0)
            self._mine().pragma("mmap_size", 0)

    def mark_for_wiping(self) -> None:
        """Note, in the caller's transaction, that the log may hold purged text.

        The mark is in the file, so whichever process can empty the log first does so.
        """
        mark = {"name": "wipe_log", "value": json.dumps(uuid.uuid4().hex)}
        self._mine().execute(inserting(Setting, tuple(mark), "replace"), mark)
        self._log_is_held = False

    def checkpoint(self) -> None:
        """Copy the log into the .db, and empty it if it is marked. Readers can hold this back."""
        if self._connections.readonly:
            return
        # The commit is safe in the log, whatever happens here.
        with suppress(StoreError), explained(self._path):
            self._connections.require_the_same_file()
            is_replicated, mark = self._log_state()
            # Litestream holds the log until it has shipped it, and does the checkpoints. A wipe
            # would wait for it in vain, so the mark stays until replication ends.
            if is_replicated:
                return
            if mark and self._checkpoint(apsw.SQLITE_CHECKPOINT_TRUNCATE):
                unmark = Setting.delete().where(Setting.name == "wipe_log", Setting.value == mark)
                with self._transaction(self._connections.wait):
                    self._mine().execute(*written(unmark))
            self._checkpoint(apsw.SQLITE_CHECKPOINT_PASSIVE)

    def _share_a_checkpoint(self) -> None:
        """One checkpoint serves every thread that has committed by the time that it starts."""
        committed = next(self._moments)
        with self._checkpointing:
            if self._latest_checkpoint < committed:
                started = next(self._moments)
                self.checkpoint()
                self._latest_checkpoint = started

    def _checkpoint(self, mode: int) -> bool:
        # Waiting again for a reader that outlasted the last wait would slow every write.
        patience = 0 if self._log_is_held else _CHECKPOINT_WAIT
        connection, deadline = self._mine(), time.monotonic() + patience
        with self._patience(patience):
            while True:
                with suppress(apsw.Error):
                    logged, copied = connection.wal_checkpoint("main", mode)
                    if logged == copied:
                        self._log_is_held = False
                        return True
                if time.monotonic() >= deadline:
                    self._log_is_held = True
                    return False
                time.sleep(0.002)

    @contextmanager
    def _patience(self, seconds: float) -> Iterator[None]:
        connection = self._mine()
        connection.set_busy_timeout(int(seconds * 1000))
        try:
            yield
        finally:
            connection.set_busy_timeout(int(self._connections.wait * 1000))

    @contextmanager
    def _transaction(self, wait: float) -> Iterator[None]:
        connection, writer = self._mine(), self._connections.writer
        self.require_writable()
        with explained(self._path):
            if not writer.acquire(timeout=wait):
                raise apsw.BusyError
            try:
                connection.execute("BEGIN IMMEDIATE")
                was_replicated, _ = self._log_state()
                yield
                if was_replicated or self._log_state()[0]:
                    # A replica's readers drop their cached pages only if Litestream rewrites the
                    # first page, which most commits leave alone. This puts it in the log.
                    connection.pragma("application_id", APPLICATION_ID)
                connection.execute("COMMIT")
            finally:
                try:
                    if connection.in_transaction:
                        connection.execute("ROLLBACK")
                finally:
                    writer.release()

    def _log_state(self) -> tuple[bool, str | None]:
        state: tuple[bool, str | None] = self._mine().execute(source("store/log_state")).get
        return state

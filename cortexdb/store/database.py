"""`Database`: run statements on one file, and keep its settings."""

import hashlib
import json
import os
import shutil
import tempfile
import threading
import weakref
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, nullcontext
from datetime import UTC, datetime, tzinfo
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar
from zoneinfo import ZoneInfo

import apsw
from peewee import Model, Query
from playhouse.apsw_ext import APSWDatabase

from cortexdb.arguments import Scope, in_zone, to_datetime
from cortexdb.errors import InputError, StoreError
from cortexdb.settings import Settings, settings_in
from cortexdb.store import schema
from cortexdb.store.connections import (
    Clock,
    Connections,
    creating,
    explained,
    require_content,
    time_on,
)
from cortexdb.store.models import Setting
from cortexdb.store.statements import STRIDE, Sql, compiled, inserting, source, updating, written
from cortexdb.store.transactions import Transactions, errands

Bindings = Mapping[str, Any] | Sequence[Any]
# A peewee query, one that is compiled, or the name of a file of `sql/`.
Statement = Query | str

_STORED = compiled(Setting.select())


class Row(tuple[Any, ...]):
    """A tuple whose values can also be read by column name. `dict(row)` gives a dictionary."""

    _positions: ClassVar[dict[str, int]] = {}
    _names: ClassVar[tuple[str, ...]] = ()

    def __getitem__(self, key: Any) -> Any:
        return super().__getitem__(self._positions[key] if isinstance(key, str) else key)

    def keys(self) -> tuple[str, ...]:
        return self._names

    def __reduce__(self) -> tuple[Any, ...]:
        return _row, (self._names, tuple(self))


def _row(names: tuple[str, ...], values: tuple[Any, ...]) -> Row:
    return row_type(names)(values)


@lru_cache(maxsize=256)
def row_type(names: tuple[str, ...]) -> type[Row]:
    positions = {name: names.index(name) for name in names}
    return type("Row", (Row,), {"_positions": positions, "_names": names})


class Result:
    """All the rows of a statement, with as much of a cursor's interface as peewee reads."""

    def __init__(self, connection: apsw.Connection, sql: str, bindings: Any) -> None:
        self.connection = connection
        cursor = connection.execute(sql, bindings)
        try:
            self.description = cursor.get_description()
        except apsw.ExecutionCompleteError:  # No rows.
            self.description = ()
        self.rows = list(map(row_type(tuple(name for name, _ in self.description)), cursor))
        self._unread = iter(self.rows)

    def fetchone(self) -> Row | None:
        return next(self._unread, None)

    def fetchall(self) -> list[Row]:
        return list(self._unread)

    def close(self) -> None:
        """There is nothing to release."""


class Database(APSWDatabase):  # type: ignore[misc]
    """Every result is fetched whole: a half-read cursor would pin a snapshot, and fail a write."""

    def __init__(
        self, path: Path, *, readonly: bool, clock: Clock | None, overrides: Mapping[str, Any]
    ) -> None:
        super().__init__(str(path))
        if clock is not None and not callable(clock):
            raise InputError("clock must be a function that returns a datetime.")
        wait = overrides.get("lock_timeout", Settings.lock_timeout)
        self.connections = Connections(path, readonly, clock, wait)
        self.connection, self.readonly = self.connections.mine, self.connections.readonly
        self.path, self.clock, self._overrides = path, clock, dict(overrides)
        self.transactions = Transactions(self.connections)
        self.reading, self.writing = self.transactions.reading, self.transactions.writing
        self.require_writable = self.transactions.require_writable
        self.scope = Scope()
        self.stopping = threading.Event()
        self._reader: Database | None = None

    def open(self) -> None:
        """Create or upgrade the file, and keep the given settings in it."""
        with explained(self.path), nullcontext() if self.readonly else creating(self.path):
            if self.readonly:
                require_content(self.path)
                if schema.is_older(self.connection(), self.path):
                    self._read_an_upgraded_copy()
            schema.migrate(self.connection(), self.path, self.connections.wait)
        self.transactions.checkpoint()
        self.change_settings({} if self.readonly else self._overrides)
        if not self.readonly:
            self._overrides.clear()

    def _read_an_upgraded_copy(self) -> None:
        """A reader may not migrate the file. The copy is private, and goes with this object."""
        copy = Path(tempfile.mkdtemp(), self.path.name)
        weakref.finalize(self, shutil.rmtree, copy.parent, ignore_errors=True)
        with self.connections.turn, closing(self.connection()) as original:
            schema.upgraded_copy(original, self.path, copy)
        self.connections.read_from(copy)

    def reader(self) -> "Database":
        """A read-only twin, which is shut with this one."""
        self._reader = Database(self.path, readonly=True, clock=self.clock, overrides={})
        self._reader.connections.read_from(self.connections.file)
        return self._reader

    def shut(self) -> None:
        if self._reader:
            self._reader.shut()
        self.connections.shut()

    def stop_if_asked(self) -> None:
        """Long jobs call this between their batches, so that closing does not wait for them."""
        if self.stopping.is_set():
            raise StoreError(f"{self.path} was closed. Open a new Cortex.")

    def run(self, statement: Statement, /, **values: Any) -> list[Row]:
        """The rows, with their values as they are stored."""
        return self.execute_sql(*_bound(statement, values)).rows

    def column(self, statement: Statement, /, **values: Any) -> list[Any]:
        """The first value of each row."""
        return [first for first, *_ in self.run(statement, **values)]

    def value(self, statement: Statement, /, **values: Any) -> Any:
        """The first value of the first row, or None."""
        return next(iter(self.column(statement, **values)), None)

    def pairs(self, statement: Statement, /, **values: Any) -> dict[Any, Any]:
        """The second value of each row, by its first."""
        return {row[0]: row[1] for row in self.run(statement, **values)}

    def stream(self, statement: Statement, /, **values: Any) -> Generator[tuple[Any, ...]]:
        """Rows one at a time, for what may not fit in memory. Use it inside `reading`."""
        bound = _bound(statement, values)
        with explained(self.path), closing(self.connection().execute(*bound)) as cursor:
            yield from cursor

    def run_many(self, statement: str, rows: Iterable[dict[str, Any]]) -> None:
        text, shared = _bound(statement, {})
        with explained(self.path):
            self.connection().executemany(text, [shared | row for row in rows]).fetchall()

    def insert(
        self, model: type[Model], *rows: dict[str, Any], on_conflict: str | None = None
    ) -> int:
        """Rows by column, all with the same. Returns the last one's id."""
        if rows:
            self.run_many(inserting(model, tuple(rows[0]), on_conflict), rows)
        return self.connection().last_insert_rowid()

    def update(self, model: type[Model], *rows: dict[str, Any]) -> None:
        """Each row has an `id`, and the columns to change."""
        if rows:
            self.run_many(updating(model, tuple(rows[0])), rows)

    def execute_sql(self, sql: str, params: Bindings | None = None) -> Result:
        if self.readonly:  # It reads what another object writes.
            errands.finish()
        with self.connections.turn, explained(self.path):
            connection = self.connection()
            if not connection.in_transaction:
                self.connections.require_its_length()
            return Result(connection, sql, params)

    def stored(self) -> Mapping[str, Any]:
        """Everything in the `setting` table: settings, the model's card and the weights."""
        return _decoded(self.path, tuple(self.run(_STORED)))

    def store(self, name: str, value: Any) -> None:
        self.insert(Setting, {"name": name, "value": json.dumps(value)}, on_conflict="replace")

    def settings(self) -> Settings:
        return _settings(self.path, tuple(self.run(_STORED)), **self._overrides)

    def change_settings(self, checked: Mapping[str, Any]) -> None:
        self.connections.wait_at_most(checked.get("lock_timeout", self.settings().lock_timeout))
        stored = self.stored()
        if changed := {name: value for name, value in checked.items() if stored.get(name) != value}:
            with self.writing():
                for name, value in changed.items():
                    self.store(name, value)
        if checked.get("backup_folder") and stored.get("backup_owner") != self.place():
            with self.writing():
                self.store("backup_owner", self.place())

    def place(self) -> str:
        """A hash of where this file is. A copy or a stranger's file is somewhere else."""
        return hashlib.sha256(os.fsencode(self.path.resolve())).hexdigest()[:8]

    def now(self) -> float:
        return time_on(self.clock)

    def zone(self, settings: Settings | None = None) -> tzinfo:
        """The user's, which decides what day it is."""
        name = (settings or self.settings()).timezone
        return UTC if name == "UTC" else ZoneInfo(name)

    def local_now(self, settings: Settings | None = None) -> datetime:
        """A caller that has read the settings can save a second reading."""
        return in_zone(to_datetime(self.now()), self.zone(settings))


def _bound(statement: Statement, values: dict[str, Any]) -> tuple[str, Any]:
    if not isinstance(statement, str):
        return written(statement)
    text = statement if isinstance(statement, Sql) else source(statement)
    return text, values | {"stride": STRIDE}


@lru_cache(maxsize=16)  # Every call reads the settings, some of them several times.
def _decoded(path: Path, rows: tuple[Row, ...]) -> Mapping[str, Any]:
    try:
        return {name: json.loads(value) for name, value in rows}
    except ValueError:
        raise StoreError(f"The table `setting` of {path} is damaged. Restore a backup.") from None


@lru_cache(maxsize=16)
def _settings(path: Path, rows: tuple[Row, ...], /, **overrides: Any) -> Settings:
    return settings_in({**_decoded(path, rows), **overrides})


@contextmanager
def opened(path: Path, *, readonly: bool = False, clock: Clock | None = None) -> Iterator[Database]:
    """A file that a job needs for a while, without a `Cortex` around it."""
    db = Database(path, readonly=readonly, clock=clock, overrides={})
    try:
        db.open()
        yield db
    finally:
        db.shut()

"""Query results, fetched whole."""

from functools import lru_cache
from operator import itemgetter
from typing import Any, ClassVar

import apsw


class Row(tuple[Any, ...]):
    """A tuple whose values can also be read by column name. `dict(row)` gives a dictionary."""

    _positions: ClassVar[dict[str, int]] = {}
    _names: ClassVar[tuple[str, ...]] = ()

    def __getitem__(self, key: Any) -> Any:
        return super().__getitem__(self._positions[key] if isinstance(key, str) else key)

    def keys(self) -> tuple[str, ...]:
        return self._names

    def pick(self, names: tuple[str, ...]) -> Any:
        """The values of several columns, faster than one by one."""
        return _getter(self._names, names)((*self,))

    def __reduce__(self) -> tuple[Any, ...]:
        return _row, (self._names, tuple(self))


@lru_cache(maxsize=8)
def _getter(columns: tuple[str, ...], names: tuple[str, ...]) -> Any:
    return itemgetter(*map(columns.index, names))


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

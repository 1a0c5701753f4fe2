"""A Python function as a table-valued SQL function.

apsw's own `make_virtual_module` accepts plans in which an argument is not yet known, so a join
that passes a column would call the function without it.
"""

from collections.abc import Callable, Sequence
from typing import Any

import apsw

Rows = Callable[..., Sequence[Sequence[Any]]]


def register(
    connection: apsw.Connection, name: str, rows: Rows, columns: Sequence[str], given: Sequence[str]
) -> None:
    """`rows` gets the arguments by the names in `given`, and returns rows of `columns`."""
    table: Any = _Table(rows, columns, given)
    connection.create_module(
        name, table, use_bestindex_object=True, eponymous_only=True, read_only=True
    )


class _Table:
    """Both the module and its one table. The method names are apsw's."""

    def __init__(self, rows: Rows, columns: Sequence[str], given: Sequence[str]) -> None:
        self._rows, self._columns, self._given = rows, columns, given

    def Connect(self, *_: Any) -> tuple[str, "_Table"]:
        hidden = [f"given_{name} HIDDEN" for name in self._given]
        return f"CREATE TABLE x ({', '.join([*self._columns, *hidden])})", self

    def BestIndexObject(self, plan: apsw.IndexInfo) -> bool:
        names: list[str] = []
        for constraint in range(plan.nConstraint):
            place = plan.get_aConstraint_iColumn(constraint) - len(self._columns)
            if place >= 0:
                if not plan.get_aConstraint_usable(constraint):
                    return False
                names.append(self._given[place])
                plan.set_aConstraintUsage_argvIndex(constraint, len(names))
                plan.set_aConstraintUsage_omit(constraint, True)
        plan.idxStr = " ".join(names)
        plan.estimatedCost, plan.estimatedRows = 1e9, 10  # Keeps it out of inner loops.
        return True

    def Open(self) -> "_Cursor":
        return _Cursor(self._rows)

    def Disconnect(self) -> None:
        """There is nothing to release."""


class _Cursor:
    def __init__(self, rows: Rows) -> None:
        self._call = rows

    def Filter(self, _: int, names: str | None, values: Sequence[Any]) -> None:
        self._rows = self._call(**dict(zip((names or "").split(), values, strict=True)))
        self._position = 0

    def Eof(self) -> bool:
        return self._position >= len(self._rows)

    def Next(self) -> None:
        self._position += 1

    def Rowid(self) -> int:
        return self._position

    def Column(self, number: int) -> Any:
        row = self._rows[self._position]
        return row[number] if number < len(row) else None

    def Close(self) -> None:
        """There is nothing to release."""

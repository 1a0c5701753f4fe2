"""Make a forked child safe. SQLite's locks do not cross a fork, though its record of them does.

So the child closes the connections that it inherits, and opens its own. One that was in use cannot
be closed, as that would roll back the parent's work. Then the child must leave the file alone.
"""

import os
import weakref
from collections.abc import Callable
from pathlib import Path

import apsw

from cortexdb.errors import StoreError

_paths: weakref.WeakKeyDictionary[apsw.Connection, Path] = weakref.WeakKeyDictionary()
_resets: weakref.WeakKeyDictionary[object, weakref.WeakMethod[Callable[[], None]]]
_resets = weakref.WeakKeyDictionary()
# Kept for good, so that they are never collected and closed.
_in_use: dict[apsw.Connection, Path] = {}


def watch(connection: apsw.Connection, path: Path) -> None:
    _paths[connection] = path


def on_fork(reset: Callable[[], None]) -> None:
    """Call this method in a child, for as long as its object lives."""
    _resets[reset.__self__] = weakref.WeakMethod(reset)  # type: ignore[attr-defined]


def require_safe(path: Path) -> None:
    if path in _in_use.values():
        raise StoreError(
            f"This process was forked while {path} was in use. Start it with the method `spawn`."
        )


def _in_child() -> None:
    for connection, path in list(_paths.items()):
        try:
            if connection.in_transaction or connection.txn_state():
                raise apsw.ThreadingViolationError
            connection.config(apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1)
            connection.close()
        except apsw.ConnectionClosedError:
            continue
        except (apsw.ThreadingViolationError, apsw.ForkingViolationError):
            _in_use[connection] = path
    for reset in list(_resets.values()):
        if method := reset():
            method()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_in_child)

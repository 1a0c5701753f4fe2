"""Print results for people. Stored text is never markup, nor a terminal's control codes."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from datetime import datetime
from typing import Any

import click

from cortexdb.interfaces.plain import to_json
from cortexdb.records import Memory

_CONTROL_CODES = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_LONGEST_CELL = 300


def safe(text: str) -> str:
    return _CONTROL_CODES.sub("\ufffd", text.replace("\r\n", "\n"))


def table(header: Sequence[str], rows: Iterable[Sequence[Any]], *, titled: bool = True) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    body = [[Text(safe(_cell(value))) for value in row] for row in rows]
    grid = Table(box=box.SIMPLE_HEAD, show_header=titled, show_edge=False, pad_edge=False)
    for name in header:
        grid.add_column(Text(safe(name)), overflow="fold")
    for row in body:
        grid.add_row(*row)
    console = Console()
    if not console.is_terminal:  # A pipe gets a line a row, for grep.
        console.width = 10**7
    with console.capture() as capture:
        console.print(grid)
    lines = [line.rstrip() for line in capture.get().splitlines()]
    click.echo("\n".join(lines) if body else "Nothing found.")


def record(value: Any) -> None:
    """A record's fields, one a line, leaving out those that are empty."""
    filled = [item for item in asdict(value).items() if item[1] not in (None, (), {})]
    table(("field", "value"), filled, titled=False)


def memories(found: Sequence[Memory]) -> None:
    table(("id", "date", "text"), [(m.id, m.at.date(), brief(m, m.text)) for m in found])


def brief(memory: Memory, text: str) -> str:
    line = " ".join((f"{memory.speaker}: {text}" if memory.speaker else text).split())
    return line if len(line) <= _LONGEST_CELL else f"{line[:_LONGEST_CELL]}…"


def rows(found: Sequence[Mapping[str, Any]]) -> None:
    table(list(found[0]) if found else (), [list(row.values()) for row in found])


def _cell(value: Any) -> str:
    match value:
        case None:
            return ""
        case float():
            return f"{value:.3f}".rstrip("0").rstrip(".") if abs(value) >= 0.01 else f"{value:.2g}"
        case datetime():
            return f"{value:%Y-%m-%d %H:%M:%S} UTC"
        case bytes():
            return f"<{len(value)} bytes>"
        case tuple() if all(isinstance(item, dict) for item in value):
            return "\n".join("  ".join(filter(None, map(_cell, item.values()))) for item in value)
        case tuple():
            return ", ".join(map(_cell, value))
        case dict():
            return to_json(value)
        case _:
            return str(value)

"""JSON Lines and CSV: a row a memory, under the column names that people give them."""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from cortexdb import arguments
from cortexdb.errors import InputError
from cortexdb.records import Problem
from cortexdb.transfer.readers.entries import Entry, Record, each, numbered_lines, top_level
from cortexdb.transfer.sources import Source
from cortexdb.transfer.tally import uid_of

# For each of `remember`'s arguments, the names that it goes by, the likeliest first.
_NAMES = {
    "text": ("text", "content", "memory", "note", "message", "body", "fact", "notes"),
    "at": ("at", "date", "timestamp", "created_at", "datetime", "created", "time"),
    "speaker": ("speaker", "author", "role", "sender"),
    "conversation": ("conversation", "conversation_id", "session", "session_id", "thread"),
    "tags": ("tags", "tag", "categories", "category", "labels"),
    **{name: (name,) for name in ("origin", "kind", "memory_type", "key", "namespace", "fields")},
    **{name: (name,) for name in ("confidence", "valence", "arousal", "metadata")},
}
_DELIMITERS = ",;\t|"
_TITLE_ROWS = 20


def json_lines(source: Source) -> Iterator[Entry]:
    return each(top_level(source, "item"), _Rows().read)


def csv_rows(source: Source) -> Iterator[Entry]:
    return each(_table(source), _Rows().read)


def header_of(lines: list[str]) -> tuple[int, str] | None:
    """The place and the delimiter of the first row that names a column of text."""
    for place, line in enumerate(lines[:_TITLE_ROWS]):
        splits = [
            (next(csv.reader([line[:10_000]], delimiter=d, skipinitialspace=True), []), d)
            for d in _DELIMITERS
        ]
        cells, delimiter = max(splits, key=lambda split: len(split[0]))
        names = set(map(_plain, filter(None, cells)))
        # A title such as "Notes" stands alone, over a wider header.
        is_title = len(names) == 1 and (
            _later := header_of(lines[place + 1 : _TITLE_ROWS])
            if names & {*_NAMES["text"]}
            else None
        )
        if names & set(_NAMES["text"]) and not is_title:
            return place, delimiter
    return None


def is_surely_a_table(head: str) -> bool:
    """Whether a header names two known columns, which no line of prose does."""
    known = {name for names in _NAMES.values() for name in names}
    rows = (re.split(f"[{_DELIMITERS}]", line) for line in head.splitlines()[:_TITLE_ROWS])
    return any(
        len(known & {_plain(cell.strip('" ')) for cell in row}) > 1 and row[0] for row in rows
    )


def _table(source: Source) -> Iterator[tuple[str, Any] | Problem]:
    if (found := header_of(source.head.splitlines())) is None:
        raise InputError(
            f"No header names a column of text. Name it one of {', '.join(_NAMES['text'])}."
        )
    skipped, delimiter = found
    csv.field_size_limit(max(csv.field_size_limit(), 2 * arguments.MAX_TEXT_BYTES))
    lines = (line for _, line in islice(numbered_lines(source), skipped, None))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    header = [cell.strip() for cell in next(reader)]
    while True:
        place = f"line {skipped + reader.line_num + 1}"
        try:
            cells = [cell.strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            yield Problem(place, f"It has a stray or unclosed quote, or a cell too long ({error}).")
            continue
        if len(header) == 1 and len(cells) > 1:
            cells = [f"{delimiter} ".join(filter(None, cells))]
        if any(cells[len(header) :]):
            yield Problem(
                place, f"It has more cells than the header. Quote any that hold {delimiter!r}."
            )
        elif any(cells) and cells != header:
            yield (
                place,
                {name: cell for name, cell in zip(header, cells, strict=False) if name and cell},
            )


class _Rows:
    """A turn is known by those before it, so that a second "Yes" is not taken for the first."""

    def __init__(self) -> None:
        self._latest: dict[str, str] = {}

    def read(self, place: str, value: Any) -> Iterable[Entry]:
        given: dict[str, Any] = {"text": value} if isinstance(value, str) else value
        row = {_plain(name): each for name, each in given.items() if each not in (None, "")}
        item = {
            name: row.pop(found)
            for name, names in _NAMES.items()
            if (found := next((n for n in names if n in row), None))
        }
        if "text" not in item and "fields" not in item:
            raise InputError("It has no text. Give one under the name 'text'.")
        if isinstance(item.get("at"), str) and re.fullmatch(
            r"\d\d?:\d\d.{0,12}", str(row.get("time"))
        ):
            item["at"] += f" {row.pop('time')}"
        item = {name: _typed(name, each) for name, each in item.items()}
        if row:
            item["metadata"] = row | item.get("metadata", {})
        if talk := item.get("conversation"):
            self._latest[talk] = uid_of(
                self._latest.get(talk, talk), item.get("speaker"), item.get("text")
            )
            return [Record(place, self._latest[talk], item)]
        return [Record(place, None, item)]


def _typed(name: str, value: Any) -> Any:
    """A cell is text, whatever it stands for."""
    if name in ("conversation", "speaker", "key", "namespace") and isinstance(value, int):
        return str(value)
    if not isinstance(value, str):
        return value
    if name in ("origin", "kind", "memory_type"):
        return _plain(value)
    with suppress(ValueError, RecursionError):
        if name in ("confidence", "valence", "arousal"):
            number = float(value.removesuffix("%").replace(",", ".").replace("−", "-"))
            return number / 100 if value.endswith("%") else number
        if name in ("metadata", "fields") or (name == "tags" and value.startswith("[")):
            return json.loads(value)
    return (
        [tag for part in re.split("[,;|]", value) if (tag := part.strip())]
        if name == "tags"
        else value
    )


def _plain(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip().lower())

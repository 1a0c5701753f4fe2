"""Split CSV into rows of cells, so that a broken quote costs only its own row."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress

from cortexdb.records import Problem

# How many lines a row with a stray quote is followed for, in search of its end.
_LONGEST_BROKEN = 100


class Cells:
    """An unclosed quote takes in the rows after it, so those are read again, but only once."""

    def __init__(self, lines: Iterator[tuple[int, str]], delimiter: str, width: int) -> None:
        self._lines, self._delimiter, self._width = lines, delimiter, width
        self._taken: list[tuple[int, str]] = []
        self._again: deque[tuple[int, str]] = deque()
        self._doubted = 0  # The last line that is read again.

    def __iter__(self) -> Iterator[tuple[str, list[str]] | Problem]:
        while True:
            self._taken.clear()
            try:
                cells = self._row()
            except StopIteration:
                return
            except csv.Error as error:
                self._recover()
                yield Problem(self._place(), f"It has a stray or unclosed quote ({error}).")
                continue
            place = f"line {self._taken[0][0]}"
            if any(cells[self._width :]):
                advice = f"Quote any that hold {self._delimiter!r}."
                yield Problem(place, f"It has more cells than the header. {advice}")
            elif self._taken[0][0] <= self._doubted and any(cells) and len(cells) < self._width:
                yield Problem(place, "It follows an unclosed quote, and is not a whole row.")
            else:
                yield place, cells

    def _take(self) -> str:
        self._taken.append(self._again.popleft() if self._again else next(self._lines))
        return self._taken[-1][1]

    def _row(self) -> list[str]:
        lines = iter(self._take, "")
        reader = csv.reader(lines, delimiter=self._delimiter, skipinitialspace=True, strict=True)
        cells = [cell.strip() for cell in next(reader)]
        if any(cells[self._width :]):
            if len(self._taken) > 1:
                raise csv.Error("more cells than the header")
            if self._width == 1:  # Then the delimiter is part of the text.
                return [self._taken[0][1].strip()]
        return cells

    def _recover(self) -> None:
        """Keep the lines of the broken row, and hand back those that belong to later ones."""
        quotes = sum(line.count('"') for _, line in self._taken)
        with suppress(StopIteration):
            while quotes % 2 and len(self._taken) < _LONGEST_BROKEN and not self._again:
                quotes += self._take().count('"')
        closing = rf'"\s*(?:{re.escape(self._delimiter)}[^"]*)?$'
        if quotes % 2 or not re.search(closing, self._taken[-1][1]):
            own = max(1, sum(number <= self._doubted for number, _ in self._taken))
            self._doubted = max(self._doubted, self._taken[-1][0])
            self._again += self._taken[own:]
            del self._taken[own:]

    def _place(self) -> str:
        first, last = self._taken[0][0], self._taken[-1][0]
        return f"line {first}" if first == last else f"lines {first} to {last}"

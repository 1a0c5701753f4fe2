"""What checking a piece of code gives."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

Status = Literal["passed", "failed", "not executed"]
Backend = Literal["linux", "monty", "none"]


@dataclass(frozen=True)
class CodeCheck:
    """Whether code ran to its end, what it asserted, and its score from 0 to 1.

    `error` gives the type, message and line of a failure, or why the code was not executed.
    `asserts` counts the assert statements that passed, less those whose source is in `vacuous`.
    """

    status: Status
    backend: Backend
    error: str | None
    output: str
    asserts: int
    vacuous: tuple[str, ...]
    signals: Mapping[str, float]
    score: float
    label: str


@dataclass(frozen=True)
class Run:
    """What a backend saw. `passed` holds the numbers of the asserts that passed."""

    status: Status
    backend: Backend
    error: str | None = None
    line: int = 0
    output: str = ""
    passed: frozenset[int] = frozenset()

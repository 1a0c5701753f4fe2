"""What a backend reports of running a piece of code."""

from dataclasses import dataclass
from typing import Literal

Status = Literal["passed", "failed", "not executed"]
Backend = Literal["linux", "monty", "none"]


@dataclass(frozen=True)
class Run:
    """What a backend saw. `passed` holds the numbers of the asserts that passed."""

    status: Status
    backend: Backend
    error: str | None = None
    line: int = 0
    output: str = ""
    passed: frozenset[int] = frozenset()

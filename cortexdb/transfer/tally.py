"""What an import is asked to do, and its count of what it has done."""

import hashlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from cortexdb.records import Imported, Problem

_MOST_NAMED = 1000


@dataclass(frozen=True)
class Options:
    """`namespace` is None unless the caller chose one, which then takes every record."""

    namespace: str | None
    default_namespace: str
    skip_existing: bool
    overwrite: bool
    dry_run: bool
    day_first: bool | None
    progress: Callable[[int, int], object] | None

    def report(self, done: int, total: int) -> None:
        if self.progress:
            self.progress(done, max(total, done))


@dataclass
class Tally:
    formats: dict[str, None] = field(default_factory=dict)
    counts: Counter[str] = field(default_factory=Counter)
    namespaces: Counter[str] = field(default_factory=Counter)
    problems: list[Problem] = field(default_factory=list)

    def count(self, outcome: str, namespace: str | None = None) -> None:
        self.counts[outcome] += 1
        if namespace:
            self.namespaces[namespace] += 1

    def fail(self, place: str, cause: str) -> None:
        self.counts.update(("skipped", "failed"))
        if len(self.problems) < _MOST_NAMED:
            self.problems.append(Problem(place, cause))

    def result(self) -> Imported:
        names = ("added", "repeated", "skipped", "failed", "superseded", "relations")
        return Imported(
            format=", ".join(self.formats),
            **{name: self.counts[name] for name in names},
            namespaces=dict(self.namespaces),
            problems=tuple(self.problems),
        )


def uid_of(*parts: object) -> str:
    """The same for the same source record, in any file and on any machine."""
    return hashlib.blake2b(ascii(parts).encode(), digest_size=16).hexdigest()

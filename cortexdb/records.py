"""What cortexdb's calls return: frozen, typed records."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

Status = Literal["active", "forgotten"]

_LABELS = ((0.8, "certain"), (0.6, "likely"), (0.4, "possible"), (0.0, "uncertain"))


@dataclass(frozen=True)
class Memory:
    """One stored text. `at` is when it happened, and `created_at` when it was stored."""

    id: int
    uid: str
    namespace: str
    text: str
    origin: str
    confidence: float
    kind: str
    memory_type: str
    speaker: str | None
    conversation: str | None
    at: datetime
    created_at: datetime
    tags: tuple[str, ...]
    metadata: Mapping[str, Any] = field(hash=False)
    status: Status
    protected: bool

    @property
    def label(self) -> str:
        """The confidence in a word: certain, likely, possible or uncertain."""
        return next(word for floor, word in _LABELS if self.confidence >= floor)


@dataclass(frozen=True)
class Hit(Memory):
    """A recalled memory.

    `score` orders the hits of one recall, and is the sum of `signals`. `relevance` runs from 0
    to 1 and compares across recalls. `excerpt` is the chunk that matched: all of a short memory.
    """

    score: float
    relevance: float
    signals: Mapping[str, float] = field(hash=False)
    excerpt: str


@dataclass(frozen=True)
class Access:
    """One use of a memory, and how much it counts towards activation."""

    at: datetime
    kind: str
    weight: float


@dataclass(frozen=True)
class Inspection(Memory):
    """A memory with what the file knows about it. A forgotten one has no activation."""

    base_level: float | None
    activation: float | None
    accesses: tuple[Access, ...]
    chunks: int


@dataclass(frozen=True)
class Stats:
    """Figures for the whole file. `memories` and `namespaces` leave out what is forgotten."""

    memories: int
    forgotten: int
    protected: int
    namespaces: Mapping[str, int]
    chunks: int
    chunks_without_vector: int
    accesses: int
    model: str | None
    size_bytes: int
    format_version: int
    suggestions: tuple[str, ...]


@dataclass(frozen=True)
class Check:
    """What `check()` found wrong, one sentence a problem."""

    ok: bool
    problems: tuple[str, ...]


@dataclass(frozen=True)
class ModelCard:
    """The embedder that wrote a file's vectors.

    `unrelated` is its usual cosine between a query and an unrelated text, and `spread` the
    standard deviation of that. They put the cosines of different models on one scale.
    """

    name: str
    dimensions: int
    unrelated: float
    spread: float
    english_only: bool

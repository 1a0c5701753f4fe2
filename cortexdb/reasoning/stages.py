"""The six stages of reasoning and the four budgets."""

from dataclasses import dataclass

from cortexdb.reasoning.cues import Passage

_EARLY = (0.45, 0.20, 0.10, 0.05, 0.15, 0.05)
_MIDDLE = (0.40, 0.20, 0.10, 0.10, 0.10, 0.10)
_LATE = (0.30, 0.15, 0.10, 0.20, 0.05, 0.20)


@dataclass(frozen=True)
class Stage:
    band: tuple[float, float]  # The confidence that suits it.
    boosted: str  # The quality score that counts more in it,
    boost: int  # and how many times.
    priors: tuple[float, ...]  # Of the reward's signals.


@dataclass(frozen=True)
class Budget:
    least_alpha: float
    threshold: float  # Of the EWMA.
    quality_gate: float
    steps: int
    words: int


STAGES = {
    "DEFINE": Stage((0.30, 0.60), "clarity", 2, _EARLY),
    "RESEARCH": Stage((0.30, 0.70), "breadth", 3, _EARLY),
    "ANALYZE": Stage((0.40, 0.80), "depth", 3, _MIDDLE),
    "HYPOTHESIZE": Stage((0.50, 0.85), "logic", 3, _MIDDLE),
    "VERIFY": Stage((0.60, 0.90), "logic", 3, _LATE),
    "SYNTHESIZE": Stage((0.70, 0.95), "actionability", 3, _LATE),
}
BUDGETS = {
    "fast": Budget(0.30, 0.50, 0.30, 5, 80),
    "balanced": Budget(0.25, 0.40, 0.25, 10, 150),
    "thorough": Budget(0.20, 0.35, 0.20, 20, 250),
    "exhaustive": Budget(0.15, 0.30, 0.15, 50, 400),
}


def detected(passage: Passage) -> tuple[str, int]:
    """The stage with the most cues, and how many. Without any, it is ANALYZE."""
    hits = {name: passage.count(name) for name in ("ANALYZE", *STAGES)}
    return max(hits.items(), key=lambda item: item[1])

"""A step's reward, and what a chain's rewards show over time."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

SIGNALS = ("quality", "coherence", "consistency", "faithfulness", "novelty", "grounding")
_KEPT = 20
_EARLY = 3


def reward(signals: Sequence[float], priors: Sequence[float]) -> float:
    """A weighted mean, in which a signal counts more the further it lies from the others."""
    mean = statistics.fmean(signals)
    weights = [p * math.exp(abs(x - mean) / 0.5) for x, p in zip(signals, priors, strict=True)]
    return statistics.fmean(signals, weights)


@dataclass(frozen=True)
class Course:
    """As of the latest reward. `alarm` says that the CUSUM has just gone off."""

    ewma: float
    advantage: float
    trend: float
    alarm: bool
    is_stagnant: bool
    is_fatigued: bool


def course(history: Sequence[float], least_alpha: float) -> Course:
    rewards, ewma, previous, cusum, alarm = history[-_KEPT:], 0.0, 0.0, 0.0, False
    for number, value in enumerate(rewards, 1):
        alpha = max(2 / (number + 1), least_alpha)
        previous = ewma if number > 1 else value
        ewma = alpha * value + (1 - alpha) * ewma
        expected = statistics.fmean(history[:_EARLY]) if number > _EARLY else 0.7
        cusum = 0 if number == _EARLY + 1 else cusum  # What it gathered against 0.7 is void.
        cusum = max(0, cusum + expected - value - 0.05)
        alarm, cusum = cusum > 0.15, 0 if cusum > 0.15 else cusum
    return Course(
        ewma=ewma,
        advantage=0.7 * rewards[-1] + 0.3 * (0.5 + 0.5 * math.tanh(3 * (rewards[-1] - previous))),
        trend=ewma - previous,
        alarm=alarm,
        is_stagnant=len(rewards) >= 3 and max(rewards[-3:]) - min(rewards[-3:]) <= 0.02,
        is_fatigued=len(rewards) >= 4 and all(a > b for a, b in pairwise(rewards[-4:])),
    )


def chance_of_rejection(ewma: float, threshold: float) -> float:
    return 1 / (1 + math.exp(20 * (ewma - threshold)))

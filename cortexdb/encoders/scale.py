"""Measure an embedder's cosine scale, which differs widely from one model to the next."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from cortexdb.encoders.catalog import release_of
from cortexdb.records import ModelCard

Vectors = NDArray[np.float32]

# No question here has anything to do with any statement.
_QUESTIONS = (
    "Who won the chess tournament?",
    "How do I reset the router?",
    "When is my sister's wedding?",
    "cheapest way to heat a greenhouse",
    "Which port does the proxy listen on?",
    "Write a short poem about autumn",
)
_STATEMENTS = (
    "The invoice for the roof repair was paid on Tuesday.",
    "I have been learning to play the cello since last spring.",
    "Octopuses have three hearts and blue blood.",
    "We decided to keep the old logo, because customers recognise it.",
    "Simmer the lentils for twenty minutes, then add salt.",
    "The night train to Vienna leaves from platform 9.",
    "Haha, yes, that was a really funny film!",
    "Rust's borrow checker rejects two mutable references to one value.",
)
# Keeps the scale usable for an embedder that gives unrelated texts a cosine of exactly zero.
_LEAST_SPREAD = 0.01


def measure(
    name: str, query: Callable[[str], Vectors], documents: Callable[[list[str]], Vectors]
) -> ModelCard:
    """The model's card, from functions that give unit vectors."""
    statements = documents(list(_STATEMENTS))
    cosines = np.array([statements @ query(question) for question in _QUESTIONS])
    unrelated, spread = float(cosines.mean()), max(float(cosines.std()), _LEAST_SPREAD)
    return ModelCard(name, statements.shape[1], unrelated, spread, release_of(name).english_only)

"""The two judges of a file: Lasting reads a sentence, and Change compares two.

Each has an encoder of its own, so they serve a file whatever its embedder is.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from cortexdb.encoders import catalog, tuned
from cortexdb.encoders.models import Models, UnavailableError
from cortexdb.encoders.scale import Vectors
from cortexdb.encoders.tuned import Tuned
from cortexdb.errors import CortexWarning
from cortexdb.knowledge import sieve
from cortexdb.learning.network import sigmoid
from cortexdb.settings import settings_in
from cortexdb.store.database import Database
from cortexdb.store.embedding import card_in
from cortexdb.text.languages import ENGLISH, language_of

if TYPE_CHECKING:
    from cortexdb.encoders.transformer import Classifier


@dataclass(frozen=True)
class Reading:
    """What the Lasting judge makes of a sentence. The numbers are probabilities."""

    lasting: float  # It will matter later: a fact, preference, decision, rule or plan.
    personal: float  # It is a standing fact about the speaker.
    change: float  # It reports that something has changed.
    state: float  # It tells of a state, which can end, and not of an event.
    vector: Vectors  # Of length 1, and near that of a sentence that it ends.


class Judges:
    """Make one for each call. A judge answers None if it is off, or out of reach: then it warns."""

    def __init__(self, db: Database, models: Models) -> None:
        stored = db.stored() | db.overrides
        self.is_multilingual = models.source(card_in(stored)).name == catalog.MULTILINGUAL_EMBEDDER
        self.are_on = settings_in(stored).judges
        self.lasting = tuned.MULTILINGUAL_LASTING if self.is_multilingual else tuned.LASTING
        self.change = tuned.MULTILINGUAL_CHANGE if self.is_multilingual else tuned.CHANGE
        self.are_missing = False
        self.have_changed = stored.get("read_by") != self.lasting.name
        self._models = models

    def understand(self, text: str) -> bool:
        return self.is_multilingual or language_of(text).code == ENGLISH

    def may_last(self, sentence: str) -> bool:
        """False for what is surely small talk. This takes microseconds, and loads no model."""
        return sieve.passes(self.lasting, sentence)

    def read(self, sentences: Sequence[str]) -> list[Reading] | None:
        if not sentences:
            return [] if self.are_on else None
        if not (model := self._load(self.lasting)):
            return None
        outputs = model.logits([(sentence,) for sentence in sentences])
        chances = sigmoid(outputs[:, : tuned.TRAITS]).tolist()
        vectors = outputs[:, tuned.TRAITS : tuned.TRAITS + tuned.DIMENSIONS]
        vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        return [
            Reading(lasting, personal, change, state, vector)
            for (lasting, personal, change, state), vector in zip(chances, vectors, strict=True)
        ]

    def compare(self, pairs: Sequence[tuple[str, str]]) -> list[float] | None:
        """For each older and newer sentence, the logit of the newer one ending the older."""
        if not pairs:
            return [] if self.are_on else None
        model = self._load(self.change)
        return model.logits(pairs)[:, 0].tolist() if model else None

    def fetch(self) -> None:
        """Have both in the cache, without loading them. Raises `UnavailableError`."""
        for judge in (self.lasting, self.change) if self.are_on else ():
            self._models.judge_folder(judge)

    def _load(self, judge: Tuned) -> "Classifier | None":
        try:
            return self._models.judge(judge) if self.are_on else None
        except UnavailableError as error:
            if not self.are_missing:
                message = f"{error} Until then, memories are stored as ever, and judged later."
                warnings.warn(message, CortexWarning, stacklevel=1)
            self.are_missing = True
            return None

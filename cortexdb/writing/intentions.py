"""Decide what a message in a conversation calls for."""

from dataclasses import dataclass

import numpy as np

from cortexdb import arguments
from cortexdb.encoders.models import Models
from cortexdb.learning import examples, intent
from cortexdb.learning.checkpoints import InUse
from cortexdb.learning.network import Arrays
from cortexdb.store.database import Database
from cortexdb.store.embedding import card_of
from cortexdb.text.capture import holds_a_secret, without_injected
from cortexdb.text.terms import words

_READ = 1500


@dataclass(frozen=True)
class Intention:
    """`text` is the message without injected context. `lesson` is set if the caller chose."""

    text: str
    action: str
    confidence: float
    lesson: Arrays | None = None


def intention(db: Database, models: Models, message: object, action: object) -> Intention:
    is_blank = isinstance(message, str) and (not message or message.isspace())
    text = "" if is_blank else without_injected(arguments.text("message", message))
    chosen = None if action is None else arguments.choice("action", action, arguments.ACTIONS)
    if not text or (chosen is None and holds_a_secret(text)):
        return Intention(text, "neither", 1.0)
    card, vector = models.embed(card_of(db), lambda encoder: encoder.cue(text[:_READ]))
    inputs = intent.message_inputs(text[:_READ], vector, card.name if card else None)
    if chosen:
        return Intention(
            text, chosen, 1.0, inputs | {"action": np.array(arguments.ACTIONS) == chosen}
        )
    chances = intent.chances(InUse(db), inputs)[:3]
    return Intention(
        text, arguments.ACTIONS[chances.argmax()], float(chances.max() / chances.sum())
    )


def teach(db: Database, decided: Intention, memories: list[int]) -> None:
    if decided.lesson and not db.readonly:
        with db.writing():
            examples.add(
                db, "utterance", words(decided.text), decided.lesson, memories, is_labelled=True
            )

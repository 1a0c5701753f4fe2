"""Decide what a message in a conversation calls for, and do that."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from cortexdb import arguments
from cortexdb.encoders.models import Models
from cortexdb.learning import examples, intent
from cortexdb.learning.checkpoints import InUse
from cortexdb.records import Observation, Remembered
from cortexdb.retrieval.hits import Hits
from cortexdb.store.database import Database
from cortexdb.store.embedding import card_of
from cortexdb.text.capture import holds_a_secret, without_injected
from cortexdb.text.terms import words

# In characters: what the network reads, and what a query may hold at four bytes each.
_READ = 1500
_LOOKED_UP = arguments.MAX_QUERY_BYTES // 4


def observe(
    db: Database,
    models: Models,
    message: object,
    action: object,
    budget: int,
    store: Callable[[str], Remembered],
    look_up: Callable[[str], Hits],
) -> Observation:
    is_blank = isinstance(message, str) and (not message or message.isspace())
    text = "" if is_blank else without_injected(arguments.text("message", message))
    chosen = None if action is None else arguments.choice("action", action, arguments.ACTIONS)
    if not text or (chosen is None and holds_a_secret(text)):
        return Observation("neither", 1.0)
    card, vector = models.embed(card_of(db), lambda encoder: encoder.cue(text[:_READ]))
    inputs = intent.message_inputs(text[:_READ], vector, card.name if card else None)
    label = np.array([name == chosen for name in arguments.ACTIONS], float)
    chances = label if chosen else intent.chances(InUse(db), inputs)[:3]
    result = Observation(arguments.ACTIONS[chances.argmax()], float(chances.max() / chances.sum()))
    about: list[int] = []
    if result.action == "store":
        memory = store(text)
        result, about = replace(result, memory=memory), [memory.id]
    elif result.action == "look_up" and budget != 0:
        hits = look_up(text[:_LOOKED_UP])
        result = replace(result, context=hits.as_context(budget), recall_id=hits.recall_id)
        about = [hit.id for hit in hits]
    if chosen and not db.readonly:
        with db.writing():
            lesson = inputs | {"action": label}
            examples.add(db, "utterance", words(text), lesson, about, is_labelled=True)
    return result

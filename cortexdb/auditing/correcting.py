"""Add and correct memories so that it can be undone, and tell how a fact has changed."""

from dataclasses import dataclass
from typing import Any

from cortexdb.agents.session import Session
from cortexdb.errors import InputError
from cortexdb.knowledge import disputes
from cortexdb.records import Memory, Remembered
from cortexdb.retrieval import reading
from cortexdb.store import memories
from cortexdb.store.models import Conflict, Node


@dataclass(frozen=True)
class Added:
    """A repeat gives the earlier memory, which an undo must leave alone."""

    memory: Remembered
    is_new: bool


@dataclass(frozen=True)
class Story:
    """`timeline` has a memory's `versions` and their rivals, the oldest first."""

    timeline: list[Memory]
    versions: list[int]
    disputes: list[disputes.Dispute]


def add(session: Session, given: dict[str, Any]) -> Added:
    last = session.cortex._db.value(Node.select(Node.id).order_by(Node.id.desc()).limit(1))
    memory = session.cortex.remember(**given, namespace=session.space())
    return Added(memory, is_new=memory.id > (last or 0))


def undo_revision(session: Session, id: int) -> Memory:
    """Forget a revision, and give the version before it, which holds again under its own date.

    Restoring the revision does it again.
    """
    db = session.cortex._db
    with db.writing():
        versions = reading.history(db, id, session.space())
        if len(versions) < 2 or versions[-1].id != id:
            raise InputError(f"Memory {id} is not the latest of several versions.")
        db.run(Node.update(forgotten_at=db.now(), withdrawn=False).where(Node.id == id))
        db.run(Node.update(superseded_at=None).where(Node.id == versions[-2].id))
        return memories.load(db, [versions[-2].id])[0]


def every_version(session: Session, id: int) -> list[int]:
    """Unlike `history`, with those that are forgotten: an erasure must be able to take them."""
    db = session.cortex._db
    related = memories.is_version_of(memories.find(db, id, session.space()).id)
    return db.column(Node.select(Node.id).where(related).order_by(Node.id))


def story(session: Session, id: int) -> Story:
    db, space = session.cortex._db, session.space()
    versions = list({id, *(version.id for version in reading.history(db, id, space))})
    with db.reading():
        found = disputes.involving(db, space, versions)
        rivals = {rival.memory.id for dispute in found for rival in dispute.rivals}
        # A forgotten winner is in no dispute, but what lost to it stays superseded.
        lost = Conflict.loser == id, Conflict.resolution != "both"
        rivals.update(db.column(Conflict.select(Conflict.winner).where(*lost)))
        steps = memories.load(db, {*versions, *rivals})
    own = [each for each in found if any(rival.memory.id == id for rival in each.rivals)]
    return Story(sorted(steps, key=lambda step: (step.at, step.id)), versions, own)

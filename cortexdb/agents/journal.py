"""What the hooks did and why: for the user to read, and so that nothing is injected twice."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby, takewhile
from operator import itemgetter
from typing import Any

from cortexdb.arguments import EVERY_NAMESPACE, to_datetime
from cortexdb.errors import StoreError
from cortexdb.retrieval.recall import Hits
from cortexdb.store import memories, models
from cortexdb.store.database import Database, Row

_KEPT = 5000


@dataclass(frozen=True)
class Line:
    at: datetime
    namespace: str
    session: str | None
    event: str
    action: str
    memory_id: int | None
    text: str | None
    reason: str


class Journal:
    """For one event of one editor session."""

    def __init__(self, db: Database, session: str | None, event: str) -> None:
        self._db, self._about = db, {"session": session, "event": event}
        self._new: list[dict[str, Any]] = []
        self.earlier = db.run("hooks/session", session=session)
        self.hits: Hits | None = None  # All that was weighed for a prompt. They are not saved.

    @property
    def injected(self) -> set[int | None]:
        """The memories that the agent has in its context. None stands for the rest of a brief."""
        rows: list[Any] = [*self._in_context, *self._new]
        return {row["node_id"] for row in rows if row["action"] == "injected"}

    @property
    def lacks_its_brief(self) -> bool:
        """Some editors send no start event after a compaction."""
        was_emptied = len(self._in_context) < len(self.earlier)
        return was_emptied and not any(
            row["event"] in ("start", "prompt") for row in self._in_context
        )

    @property
    def has_a_confidence(self) -> bool:
        """Whether a prompt has been private, or has held a secret."""
        told = (row["action"] for row in self.earlier if row["event"] == "prompt")
        return not {"withheld", "redacted"}.isdisjoint(told)

    @property
    def captured_last(self) -> list[int]:
        """From the latest prompt, and from the reply to it."""
        return [row["node_id"] for row in self._last_turn if row["action"] == "captured"]

    @property
    def used_last(self) -> list[int]:
        """By the reply to the latest prompt."""
        return [row["node_id"] for row in self._last_turn if row["action"] == "used"]

    @property
    def last_search(self) -> str | None:
        """The `recall_id` of the latest prompt's search, if that was logged."""
        return next((row["reason"] for row in self._last_turn if row["action"] == "searched"), None)

    @property
    def _last_turn(self) -> list[Row]:
        """The rows of the latest prompt, and of all that came after it."""
        found: list[Row] = []
        for event, rows in groupby(self.earlier, itemgetter("event")):
            own = list(rows)
            if event == "prompt":
                return found + [row for row in own if row["at"] == own[0]["at"]]
            found += own
        return found

    @property
    def _in_context(self) -> list[Row]:
        is_emptied = any(row["action"] == "reset" for row in self._new)
        return [] if is_emptied else list(takewhile(lambda r: r["action"] != "reset", self.earlier))

    def add(self, action: str, reason: str, memory_id: int | None = None) -> None:
        self._new.append({"action": action, "reason": reason, "node_id": memory_id})

    def added(self, action: str) -> list[dict[str, Any]]:
        """In this event."""
        return [row for row in self._new if row["action"] == action]

    def save(self, namespace: str) -> None:
        """It is not worth a long wait, nor a failure."""
        db, about = self._db, self._about | {"namespace": namespace, "at": self._db.now()}
        if self._new:
            with suppress(StoreError), db.transactions.writing_if_free(1):
                last = db.insert(models.Journal, *(about | row for row in self._new))
                db.run(models.Journal.delete().where(models.Journal.id <= last - _KEPT))


def lines(db: Database, namespace: str, limit: int) -> list[Line]:
    """The latest, in order."""
    latest = models.Journal.select().order_by(models.Journal.id.desc()).limit(limit)
    is_every = namespace == EVERY_NAMESPACE
    rows = db.run(latest.where(is_every or models.Journal.namespace == namespace))[::-1]
    found = memories.load(db, {row["node_id"] for row in rows})
    texts = {memory.id: memory.text for memory in found if memory.status != "forgotten"}
    return [
        Line(to_datetime(at), space, session, event, action, id, texts.get(id), reason)
        for _, space, session, at, event, action, id, reason in rows
    ]


def captured_prompts(db: Database, ids: list[int]) -> set[int]:
    """Those of the memories that a hook took from the user's own words."""
    stored = models.Journal
    own = stored.select(stored.node).where(stored.action == "captured", stored.event == "prompt")
    return set(db.column(own.where(stored.node.in_(ids))))


def clear(db: Database, namespace: str) -> None:
    """Erase the journal and the handoffs of a namespace, or with "*" of all."""
    is_every = namespace == EVERY_NAMESPACE
    with db.writing():
        db.run(models.Journal.delete().where(is_every or models.Journal.namespace == namespace))
        within = is_every or memories.is_in(models.Handoff.namespace, namespace)
        db.run(models.Handoff.delete().where(within))
        db.transactions.mark_for_wiping()

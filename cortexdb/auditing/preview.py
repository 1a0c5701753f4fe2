"""What a hook would add to an agent's context, from the hook's own code. It leaves no trace."""

from dataclasses import dataclass
from pathlib import Path

from cortexdb.agents.events import Event, Kind, respond
from cortexdb.agents.journal import Journal
from cortexdb.agents.session import Session
from cortexdb.records import Memory
from cortexdb.retrieval.recall import Hits
from cortexdb.store import memories
from cortexdb.text.capture import quoted_as_data


@dataclass(frozen=True)
class Choice:
    """`reason` is in the journal's words."""

    memory: Memory
    reason: str


@dataclass(frozen=True)
class Candidate:
    memory: Memory
    chance: float


@dataclass(frozen=True)
class Preview:
    """`silence` has the journal's reasons for saying nothing.

    A memory is needed if its chance reaches `bar`. Of those `left_out`, the likeliest is first.
    """

    text: str
    chosen: list[Choice]
    silence: list[str]
    left_out: list[Candidate]
    bar: float


class _Overheard(Journal):
    """The journal of a session that has just begun."""

    def __init__(self, session: Session, event: Kind) -> None:
        super().__init__(session.cortex._db, None, event)
        self.notes: list[tuple[str, str, int | None]] = []

    def add(self, action: str, reason: str, memory_id: int | None = None) -> None:
        super().add(action, reason, memory_id)
        self.notes.append((action, reason, memory_id))


def preview(session: Session, prompt: str | None) -> Preview:
    """Without a prompt, it is of the start of a session."""
    kind: Kind = "start" if prompt is None else "prompt"
    journal = _Overheard(session, kind)
    event = Event(kind, None, Path(), text=prompt or "", is_trial=True)
    said = respond(session, event, journal, False)
    reasons = {id: why for action, why, id in journal.notes if action == "injected" and id}
    as_told = sorted(reasons, key=lambda id: said.find(f"(#{id})"))
    found = memories.load(session.cortex._db, as_told)
    return Preview(
        text=said and quoted_as_data(said),
        chosen=[Choice(memory, reasons[memory.id]) for memory in found],
        silence=[why for action, why, _ in journal.notes if action == "silent"],
        left_out=[each for each in _weighed(journal.hits) if each.memory.id not in reasons],
        bar=session.cortex.settings.min_relevance,
    )


def _weighed(hits: Hits | None) -> list[Candidate]:
    if not hits:
        return []
    chances = hits._judge().relevance
    return sorted((Candidate(hit, chances[hit.id]) for hit in hits), key=lambda each: -each.chance)

"""What an agent is told at the start of a session."""

from cortexdb.integrations.replies import line
from cortexdb.integrations.session import Session
from cortexdb.retrieval.context import estimate_tokens

_RECENT = 10


def briefing(session: Session, budget: int) -> str:
    """The brief, and in what is left of the budget the latest notes, which it does not cover."""
    text = session.cortex.brief(budget, namespace=session.readable)
    heading = "\nRecent notes:"
    for note in session.cortex.memories(limit=_RECENT, kind="note", namespace=session.readable):
        longer = f"{text}{heading}\n{line(note)}"
        is_current = note.outdated_by is None and note.conversation is None and not note.sources
        if is_current and estimate_tokens(longer) <= budget:
            text, heading = longer, ""
    return text.strip()

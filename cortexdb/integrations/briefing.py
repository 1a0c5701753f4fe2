"""What an agent is told at the start of a session."""

from cortexdb.integrations.replies import line
from cortexdb.integrations.session import Session
from cortexdb.retrieval.context import estimate_tokens

_RECENT = 10


def briefing(session: Session, budget: int) -> str:
    """The brief, and in what is left of the budget the latest notes, which it does not cover."""
    text = session.cortex.brief(budget, namespace=session.readable)
    # A note that is one fact about the user is in the brief already.
    told = {fact.text for fact in session.cortex.profile(namespace=session.readable)}
    heading = "\nRecent notes:"
    for note in session.cortex.memories(limit=_RECENT, kind="note", namespace=session.readable):
        longer = f"{text}{heading}\n{line(session.cortex, note)}"
        holds = note.outdated_by is None or note.outdated_sentences
        is_told = note.text in told and note.text in text
        is_a_note = note.conversation is None and not note.sources
        if holds and is_a_note and not is_told and estimate_tokens(longer) <= budget:
            text, heading = longer, ""
    return text.strip()

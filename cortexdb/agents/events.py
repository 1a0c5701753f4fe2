"""Answer an editor's event: say what helps, once, and with `capture` keep what should be kept."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from cortexdb.agents import handoffs, labelling
from cortexdb.agents.briefing import briefing
from cortexdb.agents.capturing import capture, note_confidences
from cortexdb.agents.journal import Journal
from cortexdb.agents.replies import with_id
from cortexdb.agents.session import Session
from cortexdb.agents.transcripts import Transcript
from cortexdb.errors import InputError
from cortexdb.retrieval.brief import PINNED, Brief
from cortexdb.text.capture import shortened, withdraws_the_last, without_injected
from cortexdb.verbs import WRITES

Kind = Literal["start", "prompt", "reply", "compaction", "end"]

# In tokens. Claude Code takes 10,000 characters, and Codex about 2,500 tokens.
_BRIEF_BUDGET, _PROMPT_BUDGET = 1200, 500
_CONSIDERED, _MOST_LINES = 20, 4
_SLASH_COMMAND = re.compile(r"/[\w:-]+(?:\s|$)")


@dataclass(frozen=True)
class Event:
    kind: Kind
    session: str | None
    project: Path
    text: str = ""  # The prompt, or the reply.
    transcript: Path | None = None
    is_emptied: bool = False  # The agent's context has been cleared or compacted.
    takes_context: bool = True
    is_trial: bool = False  # Then it leaves no trace.


def respond(session: Session, event: Event, journal: Journal, captures: bool) -> str:
    """The text to add to the agent's context, if any."""
    db, added = session.cortex._db, ""
    may_write = session.grant.allows(WRITES) and not (db.readonly or event.is_trial)
    text = shortened(_storable(without_injected(event.text)))
    if event.is_emptied:
        journal.add("reset", "the agent's context was emptied")
    try:
        if may_write and event.kind == "reply":
            labelling.note_uses(session.cortex, journal, text)
        elif may_write and event.kind == "prompt":
            labelling.note_corrections(session.cortex, journal, text)
        if event.kind == "start":
            if captures and may_write:
                handoffs.catch_up(db, session.space())
            added = _brief(session, journal)
        elif event.kind == "prompt" and text and event.takes_context and not _is_a_command(text):
            rules = _rules(session, journal) if journal.lacks_its_brief else ""
            added = f"{rules}\n{_context(session, journal, text, strengthen=may_write)}".strip()
        if captures and may_write and event.kind != "start":
            _keep(session, event, journal, text)
    finally:
        if may_write:
            journal.save(session.space())
    return added


def _storable(text: str) -> str:
    return text.replace("\0", " ").encode(errors="replace").decode()


def _is_a_command(text: str) -> bool:
    """Like "/compact", and unlike "/tmp is full"."""
    found = _SLASH_COMMAND.match(text)
    return found is not None and not os.path.isdir(found[0].strip())  # noqa: PTH112 - never raises


def _rules(session: Session, journal: Journal) -> str:
    rules = [each for each in briefing(session, _BRIEF_BUDGET).entries if each.heading == PINNED]
    for rule in rules:
        journal.add("injected", "pinned", rule.id)
    return Brief(rules).text


def _brief(session: Session, journal: Journal) -> str:
    told = briefing(session, _BRIEF_BUDGET, journal.injected)
    for id, heading in {entry.id: entry.heading for entry in told.entries[::-1]}.items():
        journal.add("injected", "pinned" if heading == PINNED and id else f"brief: {heading}", id)
    if not told.entries:
        journal.add("silent", "nothing new to say")
    return told.text


def _context(session: Session, journal: Journal, prompt: str, *, strengthen: bool) -> str:
    cortex, injected = session.cortex, journal.injected
    hits = cortex.recall(prompt, limit=_CONSIDERED, strengthen=False, namespace=session.readable)
    journal.hits = hits
    lines = hits._lines(_PROMPT_BUDGET, None)
    needed = sorted(lines, key=lambda each: -each[0].relevance)[:_MOST_LINES]
    new = [(hit, line) for hit, line in needed if hit.id not in injected]
    for hit, _ in new:
        journal.add("injected", f"needed, {hit.relevance:.2f}", hit.id)
    if not new:
        journal.add("silent", "it has been injected already" if needed else "no memory is needed")
    if needed and strengthen:
        labelling.log_search(cortex, journal, prompt, hits, [hit for hit, _ in new])
    return "\n".join(with_id(line, hit.id) for hit, line in new)


def _keep(session: Session, event: Event, journal: Journal, text: str) -> None:
    cortex, space = session.cortex, session.space()
    if event.kind == "prompt" and withdraws_the_last(text) and journal.captured_last:
        cortex.purge(*journal.captured_last, force=True, namespace=space)
    note_confidences(journal, text)
    # A reply may repeat what any prompt has confided, in words that no rule would know.
    is_erased = event.session and handoffs.load(cortex._db, space, event.session).is_erased
    if event.kind == "reply" and (journal.has_a_confidence or is_erased):
        journal.add("not captured", "the session has had something private, secret or erased")
        text = ""
    elif text and not _is_a_command(text):
        speaker = "user" if event.kind == "prompt" else "assistant"
        capture(session, journal, text, speaker, event.session)
    if event.session:
        _hand_off(session, event, event.session, text)


def _hand_off(session: Session, event: Event, name: str, text: str) -> None:
    """Every event brings it up to date, since a killed editor sends no last one."""
    db = session.cortex._db
    handoff, transcript = handoffs.load(db, session.space(), name), None
    if withdraws_the_last(text):
        handoff.request = handoff.reply = ""
    if event.kind != "prompt" and event.transcript and event.transcript.is_file():
        transcript = Transcript(event.transcript)
        # At the end of a turn, the transcript can lag behind the events.
        if event.kind == "reply" and text and handoff.request:
            handoff.edited(transcript.files(), event.project)
        else:
            handoff.read(transcript, event.project)
    if text and not (_is_a_command(text) and len(text.split()) == 1):
        (handoff.asked if event.kind == "prompt" else handoff.answered)(text)
    handoffs.save(db, handoff, db.now())
    handoffs.watch(db, handoff, None if event.kind == "end" else event.transcript, event.project)
    if event.kind in ("compaction", "end") and transcript and transcript.is_cut:
        raise InputError("The transcript ends in the middle of a line. The rest of it was read.")

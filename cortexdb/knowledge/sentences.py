"""Pick out the sentences of a memory that can end another or be ended, and store them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from cortexdb.knowledge.certainties import shape
from cortexdb.knowledge.judges import Judges, Reading
from cortexdb.store import vector_index
from cortexdb.store.database import Database, statement
from cortexdb.text.languages import language_of
from cortexdb.text.sentences import Span, asserted
from cortexdb.text.speakers import is_machine, voice_of

# A note of up to this many sentences was stored for their sake, so each is kept whatever its score.
_SHORT_NOTE = 3
# Of any other memory, a sentence is kept from this chance of lasting.
_KEPT = 0.3
_PERSONAL = 0.5


@dataclass(frozen=True)
class Sentence:
    span: Span
    text: str
    reading: Reading | None


@dataclass(frozen=True)
class Sentences:
    """Those of one memory. It is not `complete` if a judge that could have read them has not."""

    kept: list[Sentence]
    is_complete: bool


def read_all(judges: Judges | None, memories: Sequence[Mapping[str, Any]]) -> list[Sentences]:
    """For each memory's `body` and `conversation`. Call it before taking the write lock."""
    found = [_unread(memory["body"]) for memory in memories]
    if judges is None:
        return [Sentences(each, is_complete=False) for each in found]
    wanted = [
        _worth_reading(judges, memory, sentences)
        for memory, sentences in zip(memories, found, strict=True)
    ]
    texts = list(dict.fromkeys(each.text for sentences in wanted for each in sentences or ()))
    answers = judges.read(texts)
    if answers is None:
        return [Sentences(each, is_complete=False) for each in found]
    readings = dict(zip(texts, answers, strict=True))
    results = []
    for memory, every, chosen in zip(memories, found, wanted, strict=True):
        least = 0 if _is_short_note(memory, every) else _KEPT
        read = [Sentence(each.span, each.text, readings[each.text]) for each in chosen or ()]
        kept = [each for each in read if readings[each.text].lasting >= least]
        results.append(Sentences(every if chosen is None else kept, is_complete=True))
    return results


def store(db: Database, node: Mapping[str, Any], sentences: Sequence[Sentence]) -> None:
    """Inside the caller's transaction."""
    db.run_many(statement("add_sentence"), [_row(node, each) for each in sentences])


def _unread(body: str) -> list[Sentence]:
    return [Sentence((start, stop), body[start:stop], None) for start, stop in asserted(body)]


def _worth_reading(
    judges: Judges, memory: Mapping[str, Any], sentences: list[Sentence]
) -> list[Sentence] | None:
    """None in a language that the judge does not read."""
    if not judges.understand(memory["body"]):
        return None
    if _is_short_note(memory, sentences):
        return sentences
    return [each for each in sentences if judges.may_last(each.text)]


def _is_short_note(memory: Mapping[str, Any], sentences: list[Sentence]) -> bool:
    return memory["conversation"] is None and len(sentences) <= _SHORT_NOTE


def _row(node: Mapping[str, Any], sentence: Sentence) -> dict[str, Any]:
    reading, speaker = sentence.reading, node["speaker"]
    is_personal = reading is not None and min(reading.lasting, reading.personal) >= _PERSONAL
    return {
        "node_id": node["id"],
        "namespace_id": node["namespace_id"],
        "start": sentence.span[0],
        "stop": sentence.span[1],
        "voice": voice_of(speaker),
        "is_own": is_personal or language_of(sentence.text).has("first_person", sentence.text),
        "is_personal": is_personal and not is_machine(speaker),
        "shape": shape(sentence.text),
        "change": reading and reading.change,
        "state": reading and reading.state,
        "vector": reading and vector_index.to_bytes(reading.vector),
    }

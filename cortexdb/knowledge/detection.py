"""Find the stored memories that a new one conflicts with. This flags, and never hides or drops."""

import json
from collections.abc import Iterator
from typing import Any

from cortexdb.knowledge.alignment import replaces
from cortexdb.knowledge.pairs import pair_inputs
from cortexdb.knowledge.readings import readings
from cortexdb.learning import examples
from cortexdb.learning.checkpoints import InUse
from cortexdb.learning.definitions import INTERFERENCE
from cortexdb.learning.network import Arrays
from cortexdb.store.database import Database, statement
from cortexdb.store.likeness import vectors_of
from cortexdb.text.languages import ENGLISH, language_of
from cortexdb.text.scripts import WORD
from cortexdb.text.terms import keywords, words

# A conflict marks a whole memory as outdated, which one sentence of a document must not do.
LONGEST_COMPARED = 250
_MOST_TERMS = 8
_MOST_CONFLICTS = 4
_JUDGED = 2


def detect(db: Database, in_use: InUse, node: dict[str, Any]) -> None:
    """Record the conflicts of a memory that has just been stored, in the caller's transaction."""
    found = 0
    for older, newer, reason, inputs in rivalries(db, in_use, node):
        if found < _MOST_CONFLICTS and inputs["base"] + in_use.correction(INTERFERENCE, inputs) > 0:
            is_a_guess = newer["origin"] == "inference" and older["origin"] != "inference"
            ids = (newer["id"], older["id"]) if is_a_guess else (older["id"], newer["id"])
            for (id,) in db.run(
                "INSERT OR IGNORE INTO conflict (loser_id, winner_id, reason) VALUES (?, ?, ?) "
                "RETURNING id",
                (*ids, reason or "it reads as an update"),
            ):
                subject = older["text"], newer["text"]
                examples.add(db, "conflict", subject, inputs, ids, key=f"conflict {id}")
            found += 1


def rivalries(
    db: Database, in_use: InUse, node: dict[str, Any]
) -> Iterator[tuple[dict[str, Any], dict[str, Any], str | None, Arrays]]:
    """Each pair worth judging: the older, the newer, the rules' reason, the network's inputs."""
    terms = _telling_terms(node["text"], node["speaker"])
    bindings = {"id": node["id"], "namespace_id": node["namespace_id"], "terms": json.dumps(terms)}
    rivals = db.run(statement("rivals"), bindings | {"longest": LONGEST_COMPARED}) if terms else []
    vectors = vectors_of(db, [node["id"], *(rival["id"] for rival in rivals)]) if rivals else {}
    own: Any = vectors.get(node["id"])
    # Past the rules, only the notes that are nearest in meaning get a second look.
    is_note = own is not None and node["conversation"] is None
    nearest = sorted(vectors, key=lambda id: -float(vectors[id] @ own)) if is_note else []
    for rival in map(dict, rivals):
        older, newer = sorted((node, rival), key=lambda each: (each["at"], each["id"]))
        reason = why_replaced(older, newer)
        if reason or (rival["id"] in nearest[: 1 + _JUDGED] and rival["conversation"] is None):
            pair = vectors.get(older["id"]), vectors.get(newer["id"])
            yield older, newer, reason, pair_inputs(older, newer, pair, bool(reason), in_use.model)


def why_replaced(older: dict[str, Any], newer: dict[str, Any]) -> str | None:
    """Each memory is a mapping with its `text`, `speaker` and `conversation`."""
    if language_of(newer["text"]).code != ENGLISH:
        return (
            _in_any_language(older["text"], newer["text"])
            if older["speaker"] == newer["speaker"]
            else None
        )
    is_chat = older["conversation"] is not None or newer["conversation"] is not None
    for old in readings(older["text"], older["speaker"]):
        for new in readings(newer["text"], newer["speaker"]):
            if reason := replaces(old, new, is_chat=is_chat):
                return reason
    return None


def _in_any_language(older: str, newer: str) -> str | None:
    """Without a grammar, only the plainest cases: an added negation, or another closing number."""
    language = language_of(newer)
    denial = language.compile(language.lists["negation"])
    old, new = ("".join(WORD.findall(denial.sub("", text.lower()))) for text in (older, newer))
    if old == new:
        is_flipped = language.has("negation", older) != language.has("negation", newer)
        return "its polarity changed" if is_flipped else None
    was, now = words(older), words(newer)
    changes = [(p, a, b) for p, (a, b) in enumerate(zip(was, now, strict=False)) if a != b]
    if len(was) == len(now) and len(changes) == 1:
        [(place, before, after)] = changes
        # A number early in the sentence tends to say which thing is meant.
        if before.isdigit() and after.isdigit() and place > len(was) / 2:
            return f"{before} became {after}"
    return None


def _telling_terms(text: str, speaker: str | None) -> list[str]:
    """Words by which to look for rivals: the subjects' first. None if it states no fact."""
    if len(text) > LONGEST_COMPARED:
        return []
    language = language_of(text)
    if language.code != ENGLISH:
        return keywords(text, language)[:_MOST_TERMS]
    found = readings(text, speaker)
    ordered = [w for each in found for w in each.topic] + [
        w for each in found for w in each.said.words
    ]
    terms = (" ".join(words(word.lower)) for word in ordered if word.is_content)
    return list(dict.fromkeys(filter(None, terms)))[:_MOST_TERMS]

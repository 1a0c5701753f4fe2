"""The interference detector's inputs: how two statements differ, in words and in meaning."""

from collections.abc import Mapping
from difflib import SequenceMatcher
from typing import Any

import numpy as np

from cortexdb.knowledge.alignment import is_about_the_same
from cortexdb.knowledge.readings import Reading, readings
from cortexdb.knowledge.stretches import differ_in_scope
from cortexdb.knowledge.words import Sort, words_of
from cortexdb.learning.checkpoints import shipped
from cortexdb.learning.definitions import INTERFERENCE
from cortexdb.learning.network import WIDTH, Array, Arrays, folded
from cortexdb.text.languages import ENGLISH, language_of

_FEATURES = INTERFERENCE.shapes["linear"][0] - WIDTH
_RULE_LOGIT = 2.0
# The shipped weights judge two notes that share no word only from this cosine. Below it, they took
# one unrelated pair in forty for an update.
_RELATED = 0.83
_TRAITS = (
    *("adds", "moves", "ends", "tells_change", "is_event", "is_many_valued", "is_personal"),
    "names_an_attribute",
)


def pair_inputs(
    older: Mapping[str, Any],
    newer: Mapping[str, Any],
    vectors: tuple[Array | None, Array | None],
    by_rules: bool,
    model: str | None,
) -> Arrays:
    """The rule is the shipped weights for English notes, and the word rules alone for the rest."""
    old, new = map(folded, vectors)
    is_chat = older["conversation"] is not None or newer["conversation"] is not None
    is_english = language_of(newer["text"]).code == ENGLISH
    wording = _wording(older["text"], newer["text"])
    traits = [by_rules, is_chat, 10 * float(old @ new), *wording]
    if is_english:
        traits += _sense(*(readings(each["text"], each["speaker"]) for each in (older, newer)))
    x = np.concatenate([new - old, traits, np.zeros(_FEATURES - len(traits))], dtype=np.float32)[
        None
    ]
    is_readable = is_english and not is_chat and older["speaker"] == newer["speaker"]
    is_related = by_rules or wording[2] > 0 or old @ new >= _RELATED
    is_judged = is_readable and is_related and old.any() and new.any()
    weights = shipped(INTERFERENCE, model) if is_judged else None
    if weights:
        return {"x": x, "base": INTERFERENCE.correction(np, weights, {"x": x})}
    return {"x": x, "base": np.array([[_RULE_LOGIT if by_rules else -_RULE_LOGIT]])}


def _wording(older: str, newer: str) -> list[float]:
    old, new = words_of(older), words_of(newer)
    was, now = ({word.stem for word in words if word.is_content} for words in (old, new))
    blocks = SequenceMatcher(None, [w.stem for w in old], [w.stem for w in new], autojunk=False)
    edits = [kind for kind, *_ in blocks.get_opcodes() if kind != "equal"]
    found = [_share(was, now), _share(now, was), min(len(was & now), 3) / 3, blocks.ratio()]
    found += [edits == ["replace"], len(edits) / 3]
    for sort in (Sort.NUMBER, Sort.DATE, Sort.NAME):
        ours, theirs = ({w.stem for w in words if w.sort is sort} for words in (old, new))
        lost, gained = bool(ours - now), bool(theirs - was)
        found += [lost and gained, lost, gained, bool(ours & theirs)]
    return found


def _sense(older: tuple[Reading, ...], newer: tuple[Reading, ...]) -> list[float]:
    if not (older and newer):
        return []
    pairs = ((old, new) for old in older for new in newer)
    old, new = max(pairs, key=lambda pair: len(pair[0].content & pair[1].content))
    states = [old.states[key] != new.states[key] for key in old.states.keys() & new.states.keys()]
    return [
        *(any(getattr(each, trait) for each in newer) for trait in _TRAITS),
        *(getattr(old, trait) for trait in _TRAITS[3:]),
        *(old.said.is_negated != new.said.is_negated, old.verb.stem == new.verb.stem, any(states)),
        *(_share(old.topic_stems, new.content), _share(new.topic_stems, old.content)),
        *(
            old.topic_stems == new.topic_stems,
            is_about_the_same(old, new),
            differ_in_scope(old, new),
        ),
        _share({word.stem for word in old.predicate}, new.content),
        _share({word.stem for word in new.predicate}, old.content),
        bool(old.topic and new.topic and old.topic[-1].stem == new.topic[-1].stem),
        bool(old.topic_stems - new.content and new.topic_stems - old.content),
        bool(old.opening or new.opening),
        True,
    ]


def _share(part: frozenset[str] | set[str], whole: frozenset[str] | set[str]) -> float:
    return len(part & whole) / len(part) if part else 0.5

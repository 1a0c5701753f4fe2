"""The changes that are certain without a model: an added negation, or one changed number."""

import hashlib
import re
from datetime import date
from functools import cache

from cortexdb.knowledge.statements import is_past, statements
from cortexdb.knowledge.words import Sort
from cortexdb.text.dates import periods
from cortexdb.text.languages import ENGLISH, Language, language_of

_TOKEN = re.compile(r"\d+(?:[.,:]\d+)*|[^\W\d]+")
_CANNOT = re.compile(r"\bcan(?:not|['’]t)\b")
_CONTRACTED = re.compile(r"n['’]t\b")
# A number this close to the end is a value, as in "30 seconds". Earlier, it says which is meant.
_CLOSING = 2
_ANY_DAY = date(2000, 1, 1)


def shape(sentence: str) -> int:
    """The same for two sentences that differ only in numbers and negation."""
    masked = "".join("0" if word[0].isdigit() else word for word in _affirmed(sentence))
    return int.from_bytes(hashlib.blake2b(masked.encode(), digest_size=6).digest())


def certain_change(older: str, newer: str) -> str | None:
    """Why the newer sentence ends the older, if that is plain from their words."""
    was, now, language = _affirmed(older), _affirmed(newer), language_of(newer)
    if "".join(was) == "".join(now):
        is_flipped = language.has("negation", older) != language.has("negation", newer)
        return "its polarity changed" if is_flipped else None
    if len(was) != len(now) or _is_an_event(newer, language):
        return None
    changed = [place for place in range(len(was)) if was[place] != now[place]]
    if len(changed) == 1 and changed[0] >= max(len(was) - _CLOSING, len(was) / 2):
        before, after = was[changed[0]], now[changed[0]]
        if before[0].isdigit() and after[0].isdigit():
            return f"{before} became {after}"
    return None


def names_a_time(sentence: str, language: Language) -> bool:
    return language.has("time_words", sentence) or bool(periods(sentence, language, _ANY_DAY))


def _affirmed(sentence: str) -> list[str]:
    spelled_out = _CONTRACTED.sub(" not", _CANNOT.sub("can not", sentence.lower()))
    return _TOKEN.findall(_negation(language_of(sentence)).sub(" ", spelled_out))


@cache
def _negation(language: Language) -> re.Pattern[str]:
    return language.compile(language.lists["negation"])


def _is_an_event(sentence: str, language: Language) -> bool:
    """Only an English state has a subject and a verb in the present. Elsewhere, time tells."""
    if language.code != ENGLISH:
        return names_a_time(sentence, language)
    for said in statements(sentence)[:1]:
        if said.verb > said.start and not any(word.sort is Sort.DATE for word in said.subject):
            verb = said.words[said.verb]
            return is_past(verb) or verb.lower in ("was", "were", "had", "did")
    return True

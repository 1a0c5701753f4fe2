"""The eight languages' cue lists, and which of them a text is written in."""

import re
import tomllib
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, Literal

from cortexdb.text.scripts import ARABIC, DEVANAGARI, LATIN, UNSPACED, WORD, whole_words

Cue = Literal["first_person", "negation", "when", "time_words"]

ENGLISH = "en"
OTHER = "other"  # A script with no cue list, such as Cyrillic. English lists stand in.
_BY_SCRIPT = {"zh": UNSPACED, "hi": DEVANAGARI, "ar": ARABIC}
LATIN_LANGUAGES = (ENGLISH, "de", "es", "fr", "pt")
# Enough to tell the language, and it keeps the cost flat for long text.
_SAMPLE = 1000
_ACRONYM = re.compile(r"\b[A-Z]{2,4}\b")


class Language:
    """One file of `cues/`."""

    def __init__(self, code: str) -> None:
        self.code = code
        file = files("cortexdb.text") / "cues" / f"{ENGLISH if code == OTHER else code}.toml"
        self.lists: dict[str, Any] = tomllib.loads(file.read_text("utf-8"))
        self.stop_words = frozenset(self.lists["stop"].split())
        days = {word for pattern in self.lists["days"] for word in pattern.split("|")}
        self.marker_words = self.stop_words | days | set(self.lists.get("marks", "").split())
        self._cues: dict[Cue, re.Pattern[str]] = {}

    def compile(self, pattern: str) -> re.Pattern[str]:
        """`pattern` at word boundaries. Chinese has none, so there it only keeps numbers whole."""
        return re.compile(f"(?<!\\d)(?:{pattern})" if self.code == "zh" else whole_words(pattern))

    def has(self, cue: Cue, text: str) -> bool:
        if cue not in self._cues:
            self._cues[cue] = self.compile(self.lists[cue])
        return self._cues[cue].search(text.lower()) is not None


@cache
def language(code: str) -> Language:
    return Language(code)


def language_of(text: str) -> Language:
    """The language by script, then by stop words and letters. English wins a tie."""
    return _language_of(text[:_SAMPLE])


@lru_cache(maxsize=1024)  # A write asks about one text several times.
def _language_of(text: str) -> Language:
    sample = text.lower()
    if not sample.isascii():
        latin = _count(LATIN, sample)
        counts = {code: _count(script, sample) for code, script in _BY_SCRIPT.items()}
        counts[OTHER] = sum(map(str.isalpha, sample)) - latin - sum(counts.values())
        code = max(counts, key=counts.__getitem__)
        # Text in other scripts borrows Latin names and commands freely.
        if 4 * counts[code] > latin:
            return language(code)
    words, letters = set(WORD.findall(sample)) - acronyms(text), set(sample)

    def evidence(candidate: Language) -> int:
        has_own_letters = not letters.isdisjoint(candidate.lists.get("letters", ""))
        found = len(words & candidate.marker_words) + has_own_letters
        # One word proves nothing: "os version" is not Portuguese.
        return max(found, 1) if candidate.code == ENGLISH else found

    return max(map(language, LATIN_LANGUAGES), key=evidence)


def acronyms(text: str) -> set[str]:
    """Words such as US, IT and MIT, in lower case. They are no stop words of any language."""
    return set() if text.isupper() else {word.lower() for word in _ACRONYM.findall(text)}


def _count(script: re.Pattern[str], text: str) -> int:
    return sum(map(len, script.findall(text)))

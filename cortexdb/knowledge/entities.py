"""Find the things that a text names, and tell what type each is."""

import re
import unicodedata
from collections.abc import Iterator

from cortexdb.knowledge.lexicon import listed
from cortexdb.knowledge.statements import Statement
from cortexdb.knowledge.words import TECHNOLOGIES, Sort, Word, joined

# Names whose type nothing gives away, and things that are called by ordinary words.
NAME, CONCEPT = "name", "concept"

_BY_FORM = (
    ("url", re.compile(r"https?://\S+")),
    (
        "path",
        re.compile(
            r"(?:~|\.{0,2})/\S+|\S+/\S+[/.]\w+|[\w-]+\.(?:py|js|ts|rs|go|md|toml|ya?ml|json|sql|sh)"
        ),
    ),
    ("identifier", re.compile(r"(?=\S*[A-Za-z])\S*(?:\d|_|::|@|\w\.\w\w)\S*")),
)
_KNOWN = {
    name: kind
    for kind in ("technology", "place", "organisation")
    for name in listed("entities", kind)
}
_KNOWN |= dict.fromkeys(listed("entities", "capitalised_technology"), "technology")
_TELLING_WORDS = {
    **dict.fromkeys(listed("entities", "place_words"), "place"),
    **dict.fromkeys(listed("entities", "organisation_words"), "organisation"),
    **dict.fromkeys(listed("entities", "person_titles"), "person"),
}
_PERSON_ROLES = listed("entities", "person_roles")
_INSIDE_NAMES = {"of", "de", "da", "del", "du", "van", "von", "la", "the"}
_NOT_NAMES = listed("grammar", "not_names")


def entity_key(name: str) -> str:
    """What names are compared by: no case, no leading article, single spaces."""
    folded = " ".join(unicodedata.normalize("NFKC", name).casefold().replace("’", "'").split())
    return folded.removeprefix("the ").rstrip(".") or folded


def names_in(sentence: Statement) -> Iterator[tuple[str, str]]:
    """Each name with its type."""
    words, place = sentence.words, 0
    while place < len(words):
        stop = _end_of_name(words, place)
        name = joined(words[place:stop])
        if stop > place and name.lower() not in _NOT_NAMES and len(name) > 1:
            follows_role = place > 0 and words[place - 1].lower in _PERSON_ROLES
            kind = type_of(name)
            yield name, "person" if follows_role and kind == NAME else kind
        place = max(stop, place + 1)


def type_of(name: str) -> str:
    lower = name.lower()
    if lower in TECHNOLOGIES or (lower in _KNOWN and not name.islower()):
        return _KNOWN[lower]
    for kind, form in _BY_FORM:
        if form.fullmatch(name):
            return kind
    if name.islower():
        return CONCEPT
    parts = [part.rstrip(".") for part in lower.split()]
    return next((_TELLING_WORDS[p] for p in parts if parts[1:] and p in _TELLING_WORDS), NAME)


def _end_of_name(words: list[Word], start: int) -> int:
    if words[start].sort is not Sort.NAME:
        return start + (start == 0 and words[0].lower in _KNOWN and words[0].lower != "go")
    stop = start + 1
    if not _is_proper(words[start]):
        return stop
    for place in range(stop, len(words)):
        if _is_proper(words[place]):
            stop = place + 1
        elif words[place].lower not in _INSIDE_NAMES or (
            place == stop and words[place].lower == "the"
        ):
            break
    return stop


def _is_proper(word: Word) -> bool:
    """A capitalised word, which may be one of several in a name. An identifier stands alone."""
    return word.sort is Sort.NAME and word.text[0].isupper() and not re.search(r"[\d_/]", word.text)

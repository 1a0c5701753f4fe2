"""The word lists of `lexicon.toml`, and the stems by which words are compared."""

import re
import tomllib
from functools import lru_cache
from importlib.resources import files
from typing import Any

LISTS: dict[str, Any] = tomllib.loads(
    (files("cortexdb.knowledge") / "lexicon.toml").read_text("utf-8")
)

_ENDINGS = re.compile(
    r"(.{3,}?)(?:(?<=[bdglmnprt])(?<!ll)(?=.ing$|.ed$)(?:(?<=(.))\2)(?:ing|ed)|ies|ied|ing|ed|es|(?<!s)s|e|(?<![aeou])y)?"
)
# Joins allergy with allergic, and migrate with migration.
_DERIVATIONS = re.compile(r"(?<=[a-z]{5})(?:ic|ion|ment|al)$")


def listed(section: str, name: str) -> frozenset[str]:
    """A list's entries as written, with spaces in its phrases."""
    return frozenset(entry.replace("_", " ") for entry in LISTS[section][name].split())


def phrases(section: str, name: str) -> re.Pattern[str]:
    """Finds any entry of a list, to the letter, among lower-case words between spaces."""
    return re.compile(
        f"(?<!\\S)(?:{'|'.join(map(re.escape, sorted(listed(section, name))))})(?!\\S)"
    )


PAST_FORMS = {
    form: base for base, forms in LISTS["grammar"]["irregular"].items() for form in forms.split()
}
_BASES = PAST_FORMS | {"has": "have", "had": "have", "does": "do", "did": "do", "goes": "go"}
_BASES |= {"used": "use", "using": "use", "died": "die", "owed": "owe", "going": "go"}


@lru_cache(maxsize=65536)
def root(word: str) -> str:
    """A lower-case word without its inflection. Two words of one root are forms of one word."""
    word = _BASES.get(word, word)
    match = _ENDINGS.fullmatch(word) if word.isalpha() else None
    return match[1] if match else word


_SYNONYMS = {
    root(word): root(line.split()[0])
    for line in LISTS["values"]["synonyms"]
    for word in line.split()
}


def stem(word: str) -> str:
    """What a lower-case word is compared by. Synonyms and close derivations share one."""
    base = _SYNONYMS.get(root(word), root(word))
    return _DERIVATIONS.sub("", base)

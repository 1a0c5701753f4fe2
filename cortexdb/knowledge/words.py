"""Cut an English sentence into words, and tell what sort each one is."""

import re
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import lru_cache

from cortexdb.knowledge.lexicon import LISTS, listed, root, stem


class Sort(Enum):
    MARK = auto()  # Punctuation.
    FUNCTION = auto()  # A word of grammar.
    NUMBER = auto()
    DATE = auto()
    NAME = auto()  # Capitalised, or an identifier.
    PLAIN = auto()


@dataclass(frozen=True)
class Word:
    text: str
    lower: str
    stem: str
    sort: Sort

    @property
    def is_content(self) -> bool:
        return self.sort not in (Sort.MARK, Sort.FUNCTION)


DETERMINERS = listed("grammar", "determiners")
PREPOSITIONS = listed("grammar", "prepositions") - {"like"}
COPULAS = listed("grammar", "copulas")
AUXILIARIES = listed("grammar", "auxiliaries") | COPULAS
FIRST_PERSON = listed("grammar", "first_person")
PLURAL_PERSON = listed("grammar", "plural_person")
PRONOUNS = listed("grammar", "pronouns")
CONJUNCTIONS = listed("grammar", "conjunctions")
ADVERBS = listed("grammar", "adverbs")
NEGATIONS = listed("grammar", "negations")
VERBS = frozenset(map(root, listed("grammar", "verbs") | listed("change", "verbs")))
POSSESSIVE = "'s"
TECHNOLOGIES = listed("entities", "technology")

_FUNCTION_WORDS = (
    DETERMINERS | PREPOSITIONS | AUXILIARIES | FIRST_PERSON | PLURAL_PERSON | PRONOUNS
    | CONJUNCTIONS | ADVERBS | NEGATIONS | {POSSESSIVE, "would"}
) - {"one"}  # fmt: skip
_OPENERS = listed("grammar", "openers")
_DATES = listed("values", "dates")
_NUMBERS = LISTS["values"]["more_numbers"] | {
    word: str(number)
    for key in ("numbers", "ordinals")
    for number, word in enumerate(LISTS["values"][key].split())
    if word != "second"
}

_CONTRACTIONS = {
    "n't": " not",
    "'m": " am",
    "'re": " are",
    "'ve": " have",
    "'ll": " will",
    "'d": " would",
}
_WHOLE_CONTRACTIONS = {"can't": "can not", "cannot": "can not", "won't": "will not"}
_CONTRACTION = re.compile(
    r"\b(?:can't|cannot|won't)\b|(?:n't|'m|'re|'ve|'ll|'d)\b|\b(it|that|there|he|she|what|here)'s\b",
    re.IGNORECASE,
)
_TOKEN = re.compile(
    r"""https?://[^\s<>"']*[^\s<>"'.,;:!?)]
      | (?:[A-Z]\.){2,} | \b[A-Z]\.(?=\ [A-Z]) | \b(?:Mrs?|Ms|Dr|Prof|St)\.
      | \d{1,3}(?:,\d{3})+(?:\.\d+)?
      | (?:~?/|\.{1,2}/)?\w+(?:(?:[-./@:]|::|'(?!s\b))\w+)*(?:\+\+|\#)?
      | 's\b | [$€£%,;:?!()–—] | (?<=\s)-(?=\s)""",
    re.VERBOSE,
)
_TIME = re.compile(r"(\d\d?)(?:[:.](\d\d))?([ap])m")
_NUMBER = re.compile(r"v?(\d[\d,.:/-]*(?:e-?\d+)?)(?:st|nd|rd|th|[a-z]{1,3})?")
_IDENTIFIER = re.compile(r"\d|[_./@:+#]|[a-z][A-Z]")


def words_of(sentence: str) -> list[Word]:
    spelled_out = _CONTRACTION.sub(_spell_out, sentence.replace("’", "'"))
    tokens = _TOKEN.findall(re.sub(r"(?<=\d) (?=[ap]m\b)", "", spelled_out))
    # A capital at the start proves nothing, unless the name goes on: "Shingon Buddhism".
    runs_on = (
        len(tokens) > 2
        and tokens[1].istitle()
        and tokens[1] != "I"
        and _may_start_a_name(tokens[0])
    )
    words = [_word(token, place == 0 and not runs_on) for place, token in enumerate(tokens)]
    for place in range(1, len(words)):
        if words[place].lower == "second" and words[place - 1].lower == "the":  # Else a unit.
            words[place] = replace(words[place], stem="2", sort=Sort.NUMBER)
    return words


def joined(words: list[Word]) -> str:
    return re.sub(r" (?='s\b|[%,])|(?<=[$€£]) ", "", " ".join(word.text for word in words))


def _may_start_a_name(token: str) -> bool:
    lower = token.lower()
    return (
        lower not in _FUNCTION_WORDS | _OPENERS and root(lower) not in VERBS and lower[-2:] != "ed"
    )


def _spell_out(match: re.Match[str]) -> str:
    lower = match[0].lower()
    return f"{match[1]} is" if match[1] else (_WHOLE_CONTRACTIONS | _CONTRACTIONS)[lower]


@lru_cache(maxsize=65536)
def _word(text: str, is_first: bool) -> Word:
    lower = text.lower()
    is_capitalised = text[0].isupper() and text != "I" and (not is_first or not text.istitle())
    if time := _TIME.fullmatch(lower):
        hour = int(time[1]) % 12 + 12 * (time[3] == "p")
        return Word(text, lower, f"{hour}:{time[2] or '00'}", Sort.NUMBER)
    if number := _NUMBER.fullmatch(lower):
        return Word(text, lower, number[1].replace(",", "").removeprefix("0") or "0", Sort.NUMBER)
    if lower.removesuffix("s") in _DATES or (text == "May" and not is_first):
        return Word(text, lower, root(lower), Sort.DATE)
    if (
        is_capitalised
        or lower in TECHNOLOGIES
        or (_IDENTIFIER.search(text.rstrip(".")) and len(text) > 1)
    ):
        return Word(text, lower, stem(lower), Sort.NAME)
    if lower in _NUMBERS:
        return Word(text, lower, _NUMBERS[lower], Sort.NUMBER)
    if lower in _FUNCTION_WORDS:
        return Word(text, lower, lower, Sort.FUNCTION)
    is_mark = not text[0].isalnum() and text not in "$€£%"
    return Word(text, lower, stem(lower), Sort.MARK if is_mark else Sort.PLAIN)

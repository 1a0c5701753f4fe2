"""Turn text into what the keyword index holds, and a query into what is looked up in it.

FTS5's built-in tokenizer does the rest on both sides: case, accents and Porter stems.
"""

import re
import unicodedata

from cortexdb.text.languages import Language, acronyms
from cortexdb.text.scripts import ARABIC, DEVANAGARI, UNSPACED, WORD

_ARABIC_LETTERS = str.maketrans("أإآىة", "ااايه", "ًٌٍَُِّْـ")
_ARABIC_AFFIXES = re.compile("(?:و?[بكف]?ال|و?لل)?(.{3,}?)(?:ات|ون|ين|ان|ها|يه|ه|ي)?")
_HINDI_ENDINGS = re.compile("(.{2,}?)(?:ियों|ियाँ|ियां|ाओं|ाएं|ाएँ|ों|ें|ा|ी|े|ि)?")

# OPS-412, 17.204, net::tls, src/app.py, c++: words that their punctuation is a part of.
_IDENTIFIER = re.compile(
    r"(?<![a-z0-9])[a-z0-9]++(?:(?:[-_./:@#]{1,3}+[a-z0-9]++)++|\+\+|#)", re.ASCII
)
_CONTRACTION = re.compile(r"\b([a-z]{1,7}n)['’]t\b")


def searchable(text: str) -> str:
    """`text` as it is indexed. Most text in the Latin script comes back unchanged."""
    if text.isascii():
        return text
    text = unicodedata.normalize("NFKC", text)
    text = UNSPACED.sub(lambda run: f" {' '.join(_characters_and_pairs(run[0]))} ", text)
    text = ARABIC.sub(lambda word: _stem(_ARABIC_AFFIXES, word[0].translate(_ARABIC_LETTERS)), text)
    return DEVANAGARI.sub(lambda word: _stem(_HINDI_ENDINGS, word[0]), text)


def words(text: str) -> list[str]:
    """The indexed words of `text`, in lower case and in order."""
    return WORD.findall(searchable(text).lower())


def keywords(text: str, language: Language) -> list[str]:
    """The distinct words that are worth a search. Stop words stay only if there is nothing else."""
    stop = language.stop_words - acronyms(text)
    kept = WORD.sub(lambda word: "" if word[0] in stop else word[0], text.lower())
    # Chinese stop words only come apart from their neighbours in `words`.
    content = [word for word in words(kept) if word not in stop]
    # The index splits "won't" in two, and its first half alone is another word.
    halves = set(_CONTRACTION.findall(text.lower()))
    return list(dict.fromkeys([f"{w} t" if w in halves else w for w in content] or words(text)))


def identifiers(text: str) -> list[str]:
    """The distinct ticket numbers, versions, paths and the like, in lower case."""
    return list(dict.fromkeys(_IDENTIFIER.findall(text.lower())))


def _characters_and_pairs(run: str) -> list[str]:
    return [*run, *(run[start : start + 2] for start in range(len(run) - 1))]


def _stem(affixes: re.Pattern[str], word: str) -> str:
    match = affixes.fullmatch(word)
    return match[1] if match else word

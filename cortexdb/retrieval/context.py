"""Turn hits into lines for a prompt, within a budget of tokens."""

import math
import re
from collections.abc import Callable, Iterator, Sequence

from cortexdb import arguments
from cortexdb.errors import InputError
from cortexdb.records import Hit
from cortexdb.text.chunks import sentence_spans
from cortexdb.text.languages import language_of
from cortexdb.text.speakers import spoken
from cortexdb.text.terms import keywords, words

TokenCounter = Callable[[str], int]

# Tokenizers split words into pieces of about four letters or more, and may give each digit, mark
# and character outside the Latin alphabet a token.
_TOKEN = re.compile(r"[A-Za-z]{1,4}|\S|\n")
# Longer text is quoted in part, so that one memory does not take the whole budget.
_LONGEST_QUOTE = 600
_LONGEST_SENTENCE = 250
_STEM = 5


def estimate_tokens(text: str) -> int:
    """A count that errs on the high side for common tokenizers."""
    return max(len(_TOKEN.findall(text)), math.ceil(len(text) / 4))


def compose(
    hits: Sequence[Hit], terms: list[str], budget: int, count_tokens: TokenCounter | None
) -> list[tuple[Hit, str]]:
    """The hits that fit, each with its line. Near-repeats of an earlier line are left out."""
    budget = arguments.integer("budget", budget)
    count = estimate_tokens if count_tokens is None else count_tokens
    if not callable(count):
        raise InputError("count_tokens must be a function from text to a number of tokens.")
    chosen: list[tuple[Hit, str]] = []
    for hit in hits:
        if any(_repeats(hit, earlier) for earlier, _ in chosen):
            continue
        so_far = "".join(f"{line}\n" for _, line in chosen)
        lines = (f"- [{hit.at.date()}, {hit.label}] {quote}" for quote in quotes(hit, terms))
        # The whole text is counted, as a tokenizer's counts need not add up line by line.
        if line := next((line for line in lines if count(so_far + line) <= budget), None):
            chosen.append((hit, line))
    return chosen


def quotes(hit: Hit, terms: list[str]) -> Iterator[str]:
    """Ever shorter parts of the memory, each around what matches the query best."""
    text = hit.excerpt
    offset = hit.text.find(text)
    spans = [span for sentence in sentence_spans(text) for span in _pieces(text, *sentence)]
    stems = {term[:_STEM] for term in terms}
    held = [stems & {word[:_STEM] for word in words(text[start:stop])} for start, stop in spans]
    # A term that is all over the text says little about where to look.
    rarity = {stem: 1 / sum(stem in found for found in held) for stem in set().union(*held)}
    worth = [sum(map(rarity.__getitem__, found)) for found in held]
    best = worth.index(max(worth))
    first, last = 0, len(spans) - 1
    while True:
        start, stop = spans[first][0], spans[last][1]
        if stop - start <= _LONGEST_QUOTE:
            before = "… " if offset + start > 0 else ""
            after = " …" if offset + stop < len(hit.text) else ""
            # One line whatever the text holds, so that no memory passes itself off as several.
            yield " ".join(spoken(hit.speaker, f"{before}{text[start:stop]}{after}").split())
            if not worth[best]:  # It matched by meaning, and there is no telling in which part.
                return
        if first == last:
            return
        if best - first >= last - best:
            first += 1
        else:
            last -= 1


def _pieces(text: str, start: int, stop: int) -> list[tuple[int, int]]:
    """A sentence, or runs of its words if it is too long to quote whole."""
    if stop - start <= _LONGEST_SENTENCE:
        return [(start, stop)]
    runs = re.compile(r".{1,80}(?:\s|$)|.{1,80}", re.DOTALL).finditer(text, start, stop)
    return [run.span() for run in runs]


def _repeats(hit: Hit, earlier: Hit) -> bool:
    """Whether one says what the other does, give or take a word. A changed word is no repeat."""
    language = language_of(hit.excerpt)
    if hit.speaker != earlier.speaker or (
        language.has("negation", hit.excerpt) != language.has("negation", earlier.excerpt)
    ):
        return False
    new, old = (keywords(each.excerpt, language) for each in (hit, earlier))
    added, dropped = set(new) - set(old), set(old) - set(new)
    if [word for word in new if word in old] != [word for word in old if word in new]:
        return False  # "Ann owes Bo" is not "Bo owes Ann".
    is_slight = len(added) <= len(new) // 4 and not any(map(str.isdigit, "".join(added)))
    return not added or (not dropped and is_slight)

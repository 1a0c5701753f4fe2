"""Find the statements in a text, and the subject and verb of each, by word order and word lists."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import takewhile

from cortexdb.knowledge.lexicon import PAST_FORMS, listed, phrases, root
from cortexdb.knowledge.words import (
    ADVERBS,
    AUXILIARIES,
    CONJUNCTIONS,
    COPULAS,
    DETERMINERS,
    NEGATIONS,
    POSSESSIVE,
    PREPOSITIONS,
    VERBS,
    Sort,
    Word,
    words_of,
)

_HEDGES = phrases("grammar", "hedges")
_SUBJECT_PRONOUNS = {"i", "we", "you", "he", "she", "they", "it", "nobody"}
_BEFORE_NOUNS = DETERMINERS | PREPOSITIONS | {POSSESSIVE}
# A full stop after an initial or a title ends no sentence.
_SENTENCE_BREAK = re.compile(
    r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b[DMS][rst]\.)(?<!\bMrs\.)(?<!\bInc\.)\s+|\n+"
)
# Code blocks, and asides such as "[laughs]".
_NOT_PROSE = re.compile(r"```.*?(?:```|$)|\[[^][\n]*\](?!\()", re.DOTALL)
_LABELS = listed("grammar", "labels")
_ORDERS = listed("grammar", "orders")
_LONGEST_SENTENCE = 400


@dataclass(frozen=True)
class Statement:
    """A sentence. Its subject is `words[start:verb]`, and its main verb is `words[main]`.

    In "has been moved", `verb` is at "has" and `main` at "moved". With no verb, both are -1.
    """

    text: str
    words: list[Word]
    start: int
    verb: int
    main: int

    @cached_property
    def lower(self) -> str:
        """The words between spaces, for finding phrases."""
        return " ".join(word.lower for word in self.words)

    @property
    def subject(self) -> list[Word]:
        words = self.words[self.start : max(self.verb, 0)]
        return [word for word in words if word.lower not in ADVERBS | NEGATIONS]

    @cached_property
    def is_fact(self) -> bool:
        """Neither a question nor a wish, a plan or a condition."""
        unnamed = " ".join(word.lower for word in self.words if word.sort is not Sort.NAME)
        return not self.text.rstrip("\"') ").endswith("?") and not _HEDGES.search(unnamed)

    @cached_property
    def is_negated(self) -> bool:
        """Whether its first clause is denied. In "X, not Y" it is not."""
        after = takewhile(
            lambda word: word.lower in ADVERBS | NEGATIONS, self.words[self.main + 1 :]
        )
        reach = [*self.words[self.start : self.main + 1], *after]
        return any(w.lower in NEGATIONS | {"no"} and w.sort is Sort.FUNCTION for w in reach)

    @property
    def is_passive(self) -> bool:
        helpers = self.words[self.verb : self.main]
        return is_past(self.words[self.main]) and any(word.lower in COPULAS for word in helpers)


def is_past(word: Word) -> bool:
    regular = word.lower.endswith("ed") and not word.lower.endswith("eed")
    return word.sort is Sort.PLAIN and (regular or word.lower in PAST_FORMS)


@lru_cache(maxsize=4096)
def statements(text: str) -> tuple[Statement, ...]:
    """The sentences of `text`, less code, asides, and any that are too long to be prose."""
    sentences = (part.strip() for part in _SENTENCE_BREAK.split(_NOT_PROSE.sub("\n", text)))
    found = ((s, words_of(s.lstrip("-*•#> "))) for s in sentences if len(s) <= _LONGEST_SENTENCE)
    return tuple(statement(sentence, words) for sentence, words in found if words)


def statement(text: str, words: list[Word]) -> Statement:
    """Parse from the first clause that has a verb, passing over openers such as "Heads up,"."""
    marks = [place for place, word in enumerate(words) if word.sort is Sort.MARK]
    for start, stop in zip([0, *(mark + 1 for mark in marks)], [*marks, len(words)], strict=True):
        if (verb := _verb(words, start, stop)) is not None:
            # What stands before "I" or "we" is no part of the subject: "Last week I went".
            start = max(
                (p for p in range(start, verb) if words[p].lower in ("i", "we")), default=start
            )
            return Statement(text, words, start, verb, _main_verb(words, verb))
    # In "Dress code: casual", the colon is the verb.
    is_entry = len(marks) == 1 and words[marks[0]].text == ":" and words[0].lower not in _LABELS
    colon = marks[0] if is_entry and marks[0] else -1
    return Statement(text, words, 0, colon, colon)


def _verb(words: list[Word], start: int, stop: int) -> int | None:
    candidates: list[tuple[int, int]] = []
    has_copula = any(word.lower in COPULAS for word in words[start:stop])
    for place in range(start, stop):
        word, before = words[place], words[place - 1].lower if place > start else ""
        if word.lower in AUXILIARIES and word.sort is Sort.FUNCTION:
            return place  # In "Audit logs are kept", this shows that "logs" was a noun.
        if candidates and word.lower in CONJUNCTIONS | _SUBJECT_PRONOUNS:
            break
        if (
            word.sort is Sort.PLAIN
            and before not in _BEFORE_NOUNS
            and not (has_copula and before == "that")
        ):
            if before in _SUBJECT_PRONOUNS:
                return place
            after = words[place + 1] if place + 1 < stop else None
            if likelihood := _verb_likelihood(word, before, after):
                candidates.append((-likelihood, place))
    return min(candidates)[1] if candidates else None


def _verb_likelihood(word: Word, before: str, after: Word | None) -> int:
    is_known = root(word.lower) in VERBS and not word.lower.endswith("ing")
    is_inflected = word.lower.endswith("s") or is_past(word)
    has_complement = after is not None and after.sort is not Sort.PLAIN
    if not before:  # An order, or a diary's "Upgraded the cluster".
        is_order = is_known and not word.lower.endswith("s")
        takes_object = after is not None and after.lower in DETERMINERS
        is_no_noun = word.lower in _ORDERS
        return 4 if is_no_noun or (takes_object and (is_order or is_past(word))) else int(is_order)
    agrees = is_inflected or before.endswith("s") or before in ADVERBS | NEGATIONS
    if is_known and agrees:
        return 3 if has_complement or after is None or root(after.lower) not in VERBS else 2
    return 2 if is_inflected and has_complement else 0


def _main_verb(words: list[Word], verb: int) -> int:
    main = verb
    for place in range(verb + 1, len(words)):
        word, helper = words[place], words[main].lower
        if helper not in AUXILIARIES | {"got"}:
            break
        if word.lower in ADVERBS | NEGATIONS:
            continue
        takes_bare_verb = helper not in COPULAS | {"has", "have", "had", "got"}
        is_progressive = helper in COPULAS and word.lower.endswith("ing") and place + 1 < len(words)
        is_participle = is_past(word) or is_progressive or word.lower in ("become", "come")
        if word.lower not in AUXILIARIES and not (
            word.sort is Sort.PLAIN and (takes_bare_verb or is_participle)
        ):
            break
        main = place
    return main

"""What kind of thing a statement says: of a change, an ending, an event, or one of many values."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from cortexdb.knowledge.claims import Triple, clauses, triples
from cortexdb.knowledge.lexicon import LISTS, listed, phrases, root, stem
from cortexdb.knowledge.statements import Statement, is_past, statements
from cortexdb.knowledge.words import (
    ADVERBS,
    COPULAS,
    FIRST_PERSON,
    NEGATIONS,
    POSSESSIVE,
    PRONOUNS,
    Sort,
    Word,
)

ENDING_VERBS = frozenset(map(root, listed("change", "endings")))
# A word's attribute, and which of its exclusive states the word stands for.
STATES = {
    stem(word): (attribute, state)
    for attribute, line in enumerate(LISTS["change"]["states"])
    for state, words in enumerate(line.split("|"))
    for word in words.split()
}

_CHANGE_CUES = phrases("change", "cues")
_CHANGE_VERBS = frozenset(map(root, listed("change", "verbs")))
_ADDITIONS = phrases("change", "additions")
_ENDING_PHRASES = [f" {entry} " for entry in listed("change", "endings") if " " in entry]
_MANY_VALUED = frozenset(map(root, listed("change", "many_valued")))
_SINGLE_VALUED = frozenset(map(root, listed("change", "single_valued")))
_MANY_IN_PASSIVE = frozenset(map(root, listed("change", "many_in_passive")))
_EVENTS = frozenset(map(root, listed("change", "events")))
_YEAR = re.compile(r"(?:19|20)\d\d")
_IDLE = ADVERBS | NEGATIONS | {"a", "an", "do", "does"}


@dataclass(frozen=True)
class Reading:
    said: Statement
    speaker: str | None

    @property
    def verb(self) -> Word:
        return self.said.words[self.said.main]

    @cached_property
    def core(self) -> list[Word]:
        """The words from the subject on, less those that carry no fact."""
        words = self.said.words[self.said.start :]
        return [word for word in words if word.is_content or word.lower not in _IDLE]

    @cached_property
    def content(self) -> frozenset[str]:
        return frozenset(word.stem for word in self.said.words if word.is_content)

    @cached_property
    def topic(self) -> list[Word]:
        """The content words of its subject. "I", "we" and an order have none."""
        return [word for word in self.said.subject if word.is_content]

    @cached_property
    def topic_stems(self) -> frozenset[str]:
        return frozenset(word.stem for word in self.topic)

    @cached_property
    def predicate(self) -> list[Word]:
        """The content words after the main verb, to the end of its clause."""
        return [word for word in self.said.complement if word.is_content]

    @cached_property
    def claims(self) -> list[Triple]:
        return triples(self.said, self.speaker)

    @cached_property
    def states(self) -> dict[int, int]:
        words = self.said.words[self.said.verb :]
        return dict(STATES[w.stem] for w in words if w.sort is Sort.PLAIN and w.stem in STATES)

    @cached_property
    def is_personal(self) -> bool:
        return any(word.lower in FIRST_PERSON for word in self.said.subject)

    @cached_property
    def is_vague(self) -> bool:
        """ "It was great" could be about anything."""
        pointing = PRONOUNS | {"his", "her", "their", "its"}
        return any(word.lower in pointing for word in self.said.subject[:1])

    @cached_property
    def opening(self) -> set[str]:
        """The content words before its subject, as in "In summer I cycle"."""
        return {word.stem for word in self.said.words[: self.said.start] if word.is_content}

    @cached_property
    def adds(self) -> bool:
        return bool(_ADDITIONS.search(self.said.lower))

    @cached_property
    def moves(self) -> bool:
        """Whether it has a verb of change: "raised", "was moved", but not a habit's "is moved"."""
        helper = self.said.words[self.said.verb].lower
        is_habit = self.said.is_passive and helper in ("is", "are")
        verbs = [w for w in self.said.words if is_past(w) or w.lower in ("put", "cut", "raise")]
        return not is_habit and any(root(word.lower) in _CHANGE_VERBS for word in verbs)

    @cached_property
    def ends(self) -> bool:
        """Whether it says that something stopped: "cancelled", "gave up"."""
        clause = self.said.words[: self.said.main + 1] + self.said.complement
        verbs = [w for w in clause if is_past(w) or (w is self.verb and not self.topic)]
        spaced = f" {self.said.lower} "
        verbs += [w for w in self.said.words if w.lower in ("outgrown", "lost", "quit")]
        return any(root(word.lower) in ENDING_VERBS for word in verbs) or any(
            phrase in spaced for phrase in _ENDING_PHRASES
        )

    @cached_property
    def tells_change(self) -> bool:
        return self.moves or self.ends or bool(_CHANGE_CUES.search(self.said.lower))

    @cached_property
    def is_event(self) -> bool:
        """Something that happened and can happen again: "I ran 5 km", but not "died in Rome"."""
        helper = self.said.words[self.said.verb].lower
        is_over = (
            helper in ("was", "were", "had") if self.verb.lower in COPULAS else is_past(self.verb)
        )
        if not is_over or self.said.is_passive or self.moves:
            return False
        is_dated = any(w.sort is Sort.DATE or _YEAR.fullmatch(w.text) for w in self.said.words)
        return not self.topic or is_dated or root(self.verb.lower) in _EVENTS

    @cached_property
    def is_many_valued(self) -> bool:
        """Likes, speaks, is allergic to. A count has one value, and so has "the X of"."""
        lower = [
            word.lower for word in self.said.complement if word.lower not in _IDLE - {"a", "an"}
        ]
        if self.verb.lower in COPULAS:
            is_someone = not self.topic or self.said.subject[0] is self.topic[0]
            is_class = lower[:1] in (["a"], ["an"]) and is_someone and "of" not in lower[:3]
            return is_class or any(root(word.lower) in _MANY_VALUED for word in self.predicate[:1])
        is_definite = lower[:1] == ["the"] and lower[2:3] == ["of"]
        is_count = any(word.sort is Sort.NUMBER for word in self.predicate[:2])
        is_able = self.said.words[self.said.verb].lower == "can"
        verb = root(self.verb.lower)
        if self.said.is_passive:
            return verb in _MANY_IN_PASSIVE and not is_definite
        is_measured = any(word.sort in (Sort.NUMBER, Sort.DATE) for word in self.predicate)
        is_single = verb in _SINGLE_VALUED or not self.verb.is_content or self.said.is_order
        allows_many = verb in _MANY_VALUED or not (is_single or is_measured)
        return (allows_many or is_able) and not is_definite and not is_count

    @cached_property
    def names_an_attribute(self) -> bool:
        """Whether its subject is like "the log level" or "my phone", and not "Bob" or "I"."""
        is_owned = any(word.lower in ("my", "our", "of", POSSESSIVE) for word in self.said.subject)
        return len(self.topic) >= 2 or is_owned


@lru_cache(maxsize=4096)
def readings(text: str, speaker: str | None) -> tuple[Reading, ...]:
    """The statements of fact in an English text, other than those about the listener."""
    return tuple(
        Reading(said, speaker)
        for sentence in statements(text)
        for said in (sentence, *list(clauses(sentence))[1:])
        if said.verb >= 0
        and said.is_fact
        and (
            said.subject
            or said.is_negated
            or said.is_order
            or is_past(said.words[said.main])
            or said.words[said.main].lower == "stop"
        )
        and not any(word.lower in ("you", "your") for word in said.subject)
    )

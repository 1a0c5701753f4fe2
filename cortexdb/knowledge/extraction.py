"""All that rules can read from one memory: claims, entities, topics and edges for the graph."""

import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import date, datetime
from itertools import combinations

from cortexdb.knowledge.claims import UNNAMED_SPEAKER, Triple, triples
from cortexdb.knowledge.entities import CONCEPT, NAME, entity_key, names_in, type_of
from cortexdb.knowledge.lexicon import LISTS, listed, root
from cortexdb.knowledge.statements import Statement, statements
from cortexdb.text.dates import periods
from cortexdb.text.languages import ENGLISH, language, language_of
from cortexdb.text.sentences import own_words

# Rules read the start of a long text, so that a write's cost and a graph's noise stay bounded.
_READ = 4000
_MOST_TOPICS = 3
_LONGEST_CONCEPT = 4
# Names in one sentence are linked only if they are few: a list says little of any two.
_MOST_LINKED = 3
_TOPICS = {root(word): topic for topic, words in LISTS["topics"].items() for word in words.split()}
_PERSON_SUBJECTS = frozenset(LISTS["claims"]["person_subjects"].split())
_NO_ENTITIES = listed("grammar", "not_names") | {"we"}
_PLAIN_TYPES = (NAME, CONCEPT)


@dataclass
class Extraction:
    # Each claim with the Unix times from and until which its sentence says that it holds.
    claims: list[tuple[Triple, float | None, float | None]] = field(default_factory=list)
    entities: dict[str, tuple[str, str]] = field(default_factory=dict)  # Key to name and type.
    edges: dict[tuple[str, str, str], float] = field(default_factory=dict)  # Keys and relation.
    topics: list[str] = field(default_factory=list)

    def note(self, name: str, kind: str) -> str:
        key = entity_key(name)
        if key not in self.entities or (
            self.entities[key][1] in _PLAIN_TYPES and kind not in _PLAIN_TYPES
        ):
            self.entities[key] = (name, kind)
        return key


def extract(text: str, speaker: str | None, said_at: datetime) -> Extraction:
    """Claims and names are read in English. Other languages give URLs, paths and identifiers.

    What the text only quotes gives nothing, so that a pasted mail's "I" is not its speaker.
    """
    found, topics = Extraction(), Counter[str]()
    is_english = language_of(text).code == ENGLISH
    for sentence in statements(own_words(text[:_READ])):
        names = [
            n for n in names_in(sentence) if is_english or n[1] not in (*_PLAIN_TYPES, "person")
        ]
        keys = list(dict.fromkeys(found.note(*name) for name in names))
        if not is_english:
            continue
        topics.update(_TOPICS[r] for word in sentence.words if (r := root(word.lower)) in _TOPICS)
        edges_before = len(found.edges)
        claims = triples(sentence, speaker)
        for claim in claims:
            found.claims.append((claim, *_validity(sentence, said_at)))
            _link(found, claim, [name for name, _ in names], speaker or UNNAMED_SPEAKER)
        is_asserted = sentence.is_fact and not sentence.is_negated
        if is_asserted and len(found.edges) == edges_before and len(keys) <= _MOST_LINKED:
            found.edges |= {(a, "mentioned_with", b): 0.5 for a, b in combinations(keys, 2)}
    found.topics = [topic for topic, _ in topics.most_common(_MOST_TOPICS)]
    return found


def _link(found: Extraction, claim: Triple, names: list[str], me: str) -> None:
    """Make entities of a claim's two ends, and an edge of a claim that holds."""
    ends = []
    for phrase, kind in (
        (
            claim.subject,
            "person" if claim.subject == me or claim.predicate in _PERSON_SUBJECTS else "",
        ),
        (claim.object, LISTS["claims"]["object_types"].get(claim.predicate, "")),
    ):
        if name := _entity_in(phrase, names):
            own = type_of(name)
            is_telling = kind and (own == NAME or name == me)
            ends.append(found.note(name, kind if is_telling else own))
    if claim.polarity and len(set(ends)) == 2:
        found.edges[ends[0], claim.predicate, ends[1]] = 1.0


def _entity_in(phrase: str, names: list[str]) -> str | None:
    """The thing that a phrase stands for: London for "city of London", or the phrase if short."""
    if phrase in names:
        return phrase
    if held := [name for name in names if phrase.endswith((f" {name}", name + " "))]:
        return max(held, key=len)
    innermost = (
        phrase
        if not phrase.split()[0].islower()
        else re.split(r" of (?:the )?", phrase, maxsplit=1)[-1]
    )
    is_amount = innermost[0].isdigit() or innermost[0] in "$€£"
    is_short = len(innermost.split()) <= _LONGEST_CONCEPT or not innermost.islower()
    return (
        innermost if is_short and not is_amount and innermost.lower() not in _NO_ENTITIES else None
    )


def _validity(sentence: Statement, said_at: datetime) -> tuple[float | None, float | None]:
    """From "since 2020" or "last month", and "until Friday 3 May"."""
    day, zone = said_at.date(), said_at.tzinfo
    before, _, after = sentence.lower.partition(" until ")
    starts = periods(re.sub(r"\bsince\b", "in", before), language(ENGLISH), day)
    ends = periods(f"in {after}", language(ENGLISH), day) if after else []
    has_begun = starts and starts[0].first <= day and not starts[0].any_year
    if ends and ends[0].any_year and ends[0].last < day and day.year < date.max.year - 1:
        ends = [ends[0].in_year(day.year + 1)]
    since = starts[0].seconds(zone)[0] if has_begun else None
    return since, ends[0].seconds(zone)[1] if ends else None

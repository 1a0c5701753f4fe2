"""Judge a claim against recalled memories, with an entailment model."""

from collections.abc import Sequence

import numpy as np

from cortexdb.encoders import catalog
from cortexdb.encoders.models import cross_encoder
from cortexdb.knowledge.alignment import is_about_the_same, replaces
from cortexdb.knowledge.claims import UNNAMED_SPEAKER
from cortexdb.knowledge.readings import Reading, readings
from cortexdb.knowledge.stretches import differ_in_scope
from cortexdb.knowledge.words import Sort, words_of
from cortexdb.records import Evidence, Hit, ModelCard, Verdict, Verification
from cortexdb.text.languages import ENGLISH, language_of
from cortexdb.text.speakers import spoken
from cortexdb.text.terms import keywords

# How sure the judge must be. Chosen on the first half of FEVER Symmetric.
_SUPPORT = 0.65
_CONTRADICTION = 0.5
# Up to this many content words, a memory states one fact, whose attribute can be compared.
_BRIEF = 8
# The relevance from which a memory in another language is taken to be about the claim.
_ACROSS = 0.8


class Judge:
    """The entailment model that suits a file's embedder. It loads when it is first asked."""

    def __init__(self, card: ModelCard | None) -> None:
        self._is_multilingual = card is not None and card.name == catalog.MULTILINGUAL_EMBEDDER

    def reads(self, text: str) -> bool:
        return self._is_multilingual or language_of(text).code == ENGLISH

    def verify(self, claim: str, hits: Sequence[Hit]) -> Verification:
        """The best-ranked witness that decides gives the verdict."""
        readable = [hit for hit in hits if _is_witness(hit) and self.reads(hit.excerpt)]
        if not (readable and self.reads(claim)):
            return Verification("unknown", ())
        chances = self.chances([(_premise(hit), claim) for hit in readable])
        verdicts = [
            (hit, *_verdict(claim, hit, row)) for hit, row in zip(readable, chances, strict=True)
        ]
        evidence = [
            Evidence(hit.id, hit.excerpt, v, chance)
            for hit, v, chance in verdicts
            if v != "unknown"
        ]
        return Verification(evidence[0].verdict if evidence else "unknown", tuple(evidence))

    def contradicts(self, premise: str, claim: str) -> bool:
        """In a language that it cannot read, the word rules that sent the pair here stand."""
        return (
            not self.reads(claim)
            or self.chances([(premise, claim)])[0]["contradiction"] >= _CONTRADICTION
        )

    def chances(self, pairs: Sequence[tuple[str, str]]) -> list[dict[str, float]]:
        model = cross_encoder(
            catalog.MULTILINGUAL_JUDGE if self._is_multilingual else catalog.JUDGE
        )
        powers = np.exp(model.logits(pairs))
        rows = (powers / powers.sum(axis=1, keepdims=True)).tolist()
        return [dict(zip(model.labels, row, strict=True)) for row in rows]


def may_contradict(claim: str, hit: Hit) -> bool:
    return _is_witness(hit) and _bears_on(claim, hit)


def _is_witness(hit: Hit) -> bool:
    """What is outdated or derived has no say, nor has a conclusion that nobody has verified."""
    return hit.outdated_by is None and not hit.sources and hit.kind != "lesson"


def _premise(hit: Hit) -> str:
    return f"{hit.speaker} said: {hit.excerpt}" if hit.speaker else hit.excerpt


def _verdict(claim: str, hit: Hit, chance: dict[str, float]) -> tuple[Verdict, float]:
    # Given nonsense, the judge says anything.
    has_a_bearing = hit.relevance >= 0.5 or _content(claim) & _content(hit.excerpt)
    if chance["entailment"] >= _SUPPORT and has_a_bearing:
        return "supported", chance["entailment"]
    if chance["contradiction"] >= _CONTRADICTION and _bears_on(claim, hit):
        return "contradicted", chance["contradiction"]
    return "unknown", 0


def _bears_on(claim: str, hit: Hit) -> bool:
    """Whether both speak of the same attribute of the same subject.

    The judge takes any two texts for one scene, so to it "Bo is in Rome" denies "Ann is in Oslo".
    """
    tongues = {language_of(text).code for text in (claim, hit.excerpt)}
    if tongues != {
        ENGLISH
    }:  # There is no grammar to go by: only words, or across languages meaning.
        terms = [set(keywords(text, language_of(text))) for text in (claim, hit.excerpt)]
        return (
            hit.relevance >= _ACROSS
            if len(tongues) > 1
            else 2 * len(terms[0] & terms[1]) >= len(terms[0])
        )
    claimed, known = readings(claim, hit.speaker), readings(hit.excerpt, hit.speaker)
    if any(replaces(fact, said) for fact in known for said in claimed):
        return True
    ours, theirs = _content(claim), _content(spoken(hit.speaker, hit.excerpt))
    if not claimed:
        return 2 * len(ours & theirs) > len(ours)
    said = claimed[0]
    if len(theirs) > _BRIEF:
        # It says so much that a word list cannot tell what it leaves out. The subject must do.
        is_named = 3 * len(said.topic_stems & theirs) >= 2 * len(said.topic_stems) > 0
        has_surname = any(w.sort is Sort.NAME and w.stem in theirs for w in said.topic[-1:])
        return (
            is_named
            or has_surname
            or (any(fact.is_vague for fact in known[:1]) and bool(ours & theirs))
        )
    return any(_disagrees(fact, said) for fact in known)


def _disagrees(fact: Reading, claim: Reading) -> bool:
    is_own = fact.is_personal and claim.topic_stems <= _content(fact.speaker or UNNAMED_SPEAKER)
    if not (fact.is_vague or is_own or is_about_the_same(claim, fact)):
        return False
    if (
        fact.is_many_valued
        and claim.is_many_valued
        and fact.said.is_negated == claim.said.is_negated
    ):
        return False
    shared = (claim.content & fact.content) - claim.topic_stems
    if fact.said.is_negated != claim.said.is_negated and claim.predicate:
        shared -= {claim.verb.stem}  # "Has no cat" does not deny "has a dog".
    return bool(shared) and not differ_in_scope(fact, claim)


def _content(text: str) -> set[str]:
    return {word.stem for word in words_of(text) if word.is_content}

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
from cortexdb.records import Evidence, Hit, Verdict, Verification
from cortexdb.text.languages import ENGLISH, language_of
from cortexdb.text.speakers import spoken

# How sure the judge must be. Chosen on the first half of FEVER Symmetric.
_SUPPORT = 0.65
_CONTRADICTION = 0.5
# Up to this many content words, a memory states one fact, whose attribute can be compared.
_BRIEF = 8


def verify(claim: str, hits: Sequence[Hit]) -> Verification:
    """The best-ranked memory that decides gives the verdict, unless it is outdated or derived."""
    if language_of(claim).code != ENGLISH:
        return Verification("unknown", ())
    witnesses = [hit for hit in hits if hit.outdated_by is None and not hit.sources]
    readable = [hit for hit in witnesses if language_of(hit.excerpt).code == ENGLISH]
    if not readable:
        return Verification("unknown", ())
    judge = cross_encoder(catalog.JUDGE)
    logits = judge.logits([(_premise(hit), claim) for hit in readable])
    chances = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
    evidence = []
    for hit, row in zip(readable, chances.tolist(), strict=True):
        verdict, chance = _verdict(claim, hit, dict(zip(judge.labels, row, strict=True)))
        if verdict != "unknown":
            evidence.append(Evidence(hit.id, hit.excerpt, verdict, chance))
    return Verification(evidence[0].verdict if evidence else "unknown", tuple(evidence))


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

"""Word what several memories have in common, from their own sentences and claims."""

from collections import Counter
from collections.abc import Sequence

from cortexdb.records import Claim, Remembered
from cortexdb.text.chunks import sentence_spans
from cortexdb.text.languages import language_of
from cortexdb.text.terms import keywords

# A gist needs this many words that most of the memories hold. Small talk has fewer.
_LEAST_SHARED = 3
_MOST_CLAIMS = 3
_READ = 2000
_STEM = 5


def gist(members: Sequence[Remembered]) -> tuple[str, str | None] | None:
    """The most central sentence with any repeated claims that it lacks, and who said it.

    None if the memories share too little.
    """
    counts = Counter(stem for member in members for stem in _stems(member.text[:_READ]))
    shared = {stem for stem, count in counts.items() if 2 * count > len(members)}
    sentences = [
        (sentence, member)
        for member in members
        for start, stop in sentence_spans(member.text[:_READ])
        if (sentence := member.text[start:stop].strip()) and sentence[-1] not in "?？؟"
    ]
    if not sentences:
        return None

    def centrality(sentence: str) -> float:
        stems = _stems(sentence)
        return len(stems & shared) - 0.1 * len(stems - shared)

    sentence, author = max(reversed(sentences), key=lambda pair: centrality(pair[0]))
    repeats = Counter(said for m in members for said in dict.fromkeys(map(_said, m.claims)))
    claims = [said for said, count in repeats.most_common(_MOST_CLAIMS) if count > 1]
    if not claims and len(_stems(sentence) & shared) < _LEAST_SHARED:
        return None
    held = _stems(f"{author.speaker or 'user'} {sentence}")
    further = [said for said in claims if not _stems(said.partition(": ")[2]) <= held]
    return " ".join([sentence, *(f"({said})" for said in further)]), author.speaker


def _said(claim: Claim) -> str:
    predicate = f"{'' if claim.polarity else 'not '}{claim.predicate.replace('_', ' ')}"
    return f"{claim.subject} {predicate}: {claim.object} {claim.qualifier or ''}".rstrip()


def _stems(text: str) -> set[str]:
    return {word[:_STEM] for word in keywords(text, language_of(text))}

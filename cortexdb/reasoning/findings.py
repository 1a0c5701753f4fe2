"""Findings: faults in a step, each with evidence that can be checked."""

import json
from collections.abc import Iterator, Sequence

from cortexdb.knowledge.detection import why_replaced
from cortexdb.knowledge.readings import readings
from cortexdb.reasoning import thought_graph
from cortexdb.reasoning.arithmetic import Equation
from cortexdb.reasoning.cues import Passage, count, jaccard
from cortexdb.reasoning.measuring import says_the_same
from cortexdb.reasoning.thoughts import Thought
from cortexdb.reasoning.verify import Judge, may_contradict
from cortexdb.records import CodeCheck, Finding, Hit, Memory, ModelCard
from cortexdb.store import memories
from cortexdb.store.database import Database, statement
from cortexdb.store.likeness import likeness
from cortexdb.store.models import to_datetime
from cortexdb.store.rows import Row
from cortexdb.text.languages import ENGLISH, language_of
from cortexdb.text.terms import keywords

# From this likeness a step may be a rewording. It may also be another approach to the same problem,
# so it is told of the failure, and not rejected.
_REWORDED = 0.495
_MOST_SENTENCES = 12
_QUOTED = 300


def of_arithmetic(found: Sequence[Equation]) -> list[Finding]:
    wrong = [each for each in found if not each.holds]
    return [Finding("arithmetic", f"{each}.", f"{each.left} = {each.right}") for each in wrong[:1]]


def of_code(result: CodeCheck) -> Iterator[Finding]:
    if result.status == "failed":
        yield Finding("code", f"The code fails: {result.error}", result.output or str(result.error))
    if result.vacuous and not result.asserts:
        yield Finding(
            "vacuous", f"Its asserts cannot fail: {result.vacuous[0]}", "\n".join(result.vacuous)
        )


def of_dependencies(step: Thought, history: Sequence[Thought]) -> Iterator[Finding]:
    """`history` is every earlier step of the chain, the rejected ones too."""
    accepted = [each for each in history if each.is_accepted]
    before = thought_graph.cycle(thought_graph.stated(accepted))
    if not before and (loop := thought_graph.cycle(thought_graph.stated([*accepted, step]))):
        path = " → ".join(map(str, loop))
        yield Finding("cycle", f"These steps rest on each other: {path}.", path)
    latest = {each.number: each for each in history} | {each.number: each for each in accepted}
    for number in sorted(
        {*step.depends_on, step.branch_from or 0} & latest.keys() - {step.revises}
    ):
        other = latest[number]
        if not other.is_accepted or other.failed_by == "revised":
            what = "revised" if other.is_accepted else "rejected"
            yield Finding(
                "dependency", f"It rests on step {number}, which was {what}.", other.text[:_QUOTED]
            )


def of_memory(db: Database, passage: Passage, hits: Sequence[Hit], judge: Judge) -> list[Finding]:
    """The judge is asked only about a sentence and a memory that the word rules set at odds."""
    stated = [s for s in passage.sentences[:_MOST_SENTENCES] if not _tells_of_change(s)]
    ids = json.dumps([hit.id for hit in hits if hit.outdated_by is None])
    for pair in db.run(statement("replaced"), {"ids": ids}):
        old, new = memories.load(db, list(pair))
        if any(_rests_on(sentence, old, new) for sentence in stated):
            said = (
                f"It rests on memory #{old.id}, “{old.text[:_QUOTED]}”, "
                f"which #{new.id} has replaced"
            )
            return [
                Finding("superseded", f"{said}: “{new.text[:_QUOTED]}”", old.text[:_QUOTED], old.id)
            ]
    for sentence in filter(_is_a_claim, stated):
        if any(may_contradict(sentence, hit) for hit in hits):
            result = judge.verify(sentence, hits)
            if result.verdict == "contradicted":
                id, text = result.evidence[0].id, result.evidence[0].text[:_QUOTED]
                return [
                    Finding("contradiction", f"Memory #{id} says otherwise: “{text}”", text, id)
                ]
    return []


def of_failures(
    step: Thought,
    failures: Sequence[Row],
    card: ModelCard | None,
    passed: set[str],
    accepted: Sequence[Thought],
) -> list[Finding]:
    """`passed` holds the checks that the step has passed: a correction is no repeat."""
    if step.passage.count("knows_of_failure") or step.passage.count("it_failed"):
        return []
    revisions = {each.revises: each for each in (*accepted, step) if each.revises}
    own = {each.id: each.number for each in accepted}
    for row in (row for row in failures if row["failed_by"] not in passed):
        old = Thought(row["text"], row["number"])
        alike = None if row["cosine"] is None or card is None else likeness(card, row["cosine"])
        # What is nearer to a step's revision than to the step goes on from the revision.
        revision, terms = revisions.get(own.get(row["id"], 0)), step.passage.terms
        if revision and jaccard(terms, revision.passage.terms) >= jaccard(terms, old.passage.terms):
            continue
        if (is_same := says_the_same(step, old, alike)) or (alike or 0) >= _REWORDED:
            verdict = "This failed before." if is_same else "This resembles a step that failed."
            said = f"{verdict} {described(row)}"
            return [Finding("repeat", said, row["text"][:_QUOTED], rejects=is_same)]
    return []


def described(failure: Row) -> str:
    when = (
        f"On {to_datetime(failure['at']).date()}, step "
        f"{failure['number']} of chain {failure['chain']}"
    )
    return f"{when} was “{failure['text'][:_QUOTED]}”. {failure['failure']}"


def contradicted_steps(step: Thought, earlier: Sequence[Thought], judge: Judge) -> list[int]:
    """By the conflict detector or by opposed quantifiers, if the judge agrees. This is advice."""
    ours = [s for s in step.passage.sentences[:_MOST_SENTENCES] if not _tells_of_change(s)]
    return [
        other.number
        for other in earlier[-20:]
        if other.number != step.revises
        and not other.failed_by
        and jaccard(step.passage.terms, other.passage.terms) > 0
        and any(
            _are_at_odds(old, new) and judge.contradicts(old, new)
            for old in other.passage.sentences[:_MOST_SENTENCES]
            for new in ours
        )
    ]


def _are_at_odds(old: str, new: str) -> bool:
    if any(count("every", a) and count("not_every", b) for a, b in ((old, new), (new, old))):
        return jaccard(_words(old), _words(new)) > 0.4
    older, newer = ({"text": text, "speaker": None, "conversation": None} for text in (old, new))
    return "=" not in old + new and why_replaced(older, newer) is not None


def _is_a_claim(sentence: str) -> bool:
    if language_of(sentence).code != ENGLISH:
        return sentence[-1] not in "?？؟"
    return any(not each.said.is_order for each in readings(sentence, None))


def _tells_of_change(sentence: str) -> bool:
    """ "We moved it to port 90" updates a memory, and contradicts none."""
    return any(each.moves or each.ends for each in readings(sentence, None))


def _rests_on(sentence: str, old: Memory, new: Memory) -> bool:
    """It names their subject, with what only the old one says and nothing that only the new
    does.
    """
    said, was, now = _words(sentence), _words(old.text), _words(new.text)
    if language_of(sentence).has("negation", sentence) != language_of(old.text).has(
        "negation", old.text
    ):
        return False
    lost = was - now
    return bool(said & was & now and said & lost and not said & (now - was)) and (
        len(said & lost) >= len(lost) / 2 and len(said & was) >= len(was) / 2
    )


def _words(text: str) -> frozenset[str]:
    return frozenset(
        word[:6] if word.isalpha() else word for word in keywords(text, language_of(text))
    )

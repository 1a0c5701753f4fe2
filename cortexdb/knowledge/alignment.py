"""Does a newer statement replace an older one? Decided by aligning their words.

It does if both have the same subject and the same single-valued attribute, and the value or the
polarity differs. An entailment model cannot tell: it also finds "I have a dog" and "I have a cat"
contradictory. Each rule gives its reason, or None.
"""

from itertools import pairwise

from cortexdb.knowledge.claims import SINGLE_VALUED
from cortexdb.knowledge.lexicon import phrases, root, stems
from cortexdb.knowledge.readings import ENDING_VERBS, STATES, Reading
from cortexdb.knowledge.statements import is_past
from cortexdb.knowledge.stretches import (
    are_comparable,
    are_rivals,
    differ_in_scope,
    differing,
    has,
    neighbours,
    spells_out,
)
from cortexdb.knowledge.words import (
    AUXILIARIES,
    COPULAS,
    FIRST_PERSON,
    POSSESSIVE,
    PREPOSITIONS,
    Sort,
    Word,
    joined,
)

_SOLE_ROLES = stems("change", "sole_roles")
_TAKEOVERS = phrases("change", "takeovers")
_LINKS = (PREPOSITIONS | AUXILIARIES) - {"of"}
# "From npm", "instead of npm": what follows is being left behind.
_LEAVING = ("from", "off", "not", "instead", "replaces", "replaced", "replacing")
_LONGEST_PLAIN_VALUE = 4


def replaces(older: Reading, newer: Reading, *, is_chat: bool = False) -> str | None:
    """Why `newer` replaces `older`, or None if both can be true.

    Talk is loose, so in chat the older must state something definite, and other wording counts
    only for a name, a number or a date.
    """
    if (older.is_personal or newer.is_personal) and older.speaker != newer.speaker:
        return None
    if older.is_vague or (older.said.is_negated and newer.said.is_negated):
        return None
    if (
        older.opening
        and newer.opening
        and older.opening != newer.opening
        and not newer.tells_change
    ):
        return None
    if is_chat and not (older.claims or older.names_an_attribute):
        return None
    if reason := _by_claims(older, newer) or _by_state(older, newer) or _by_denial(older, newer):
        return reason
    if older.said.is_negated or newer.said.is_negated or newer.adds or older.is_event:
        return None
    if (
        reason := _in_one_frame(older, newer)
        or _turned_round(older, newer)
        or _taken_over(older, newer)
    ):
        return reason
    if older.verb in differing(older.core, newer.core)[0] and not newer.tells_change:
        return None  # They start alike, so the frame has decided.
    return _reworded(older, newer) if not is_chat or _values(older.predicate) else None


def is_about_the_same(first: Reading, second: Reading) -> bool:
    """Whether `second` speaks of `first`'s subject, and not of a sibling of it."""
    if not first.topic:
        is_about_me = any(word.lower in FIRST_PERSON for word in second.said.words)
        return is_about_me if first.is_personal else not second.is_personal
    missing = [word for word in first.topic if word.stem not in second.content]
    if len(missing) * 2 > len(first.topic) or any(word.sort is not Sort.PLAIN for word in missing):
        return False
    if first.topic[-1] in missing and len(first.topic) < 3 and not second.moves:
        return False
    if _has_a_sibling(first, second, missing):
        return False
    # Under a subject of its own, `second` only mentions ours, unless it changes it.
    strangers = [word for word in second.topic if word.stem not in first.content]
    if first.topic_stems.isdisjoint(second.topic_stems):
        return not strangers or second.tells_change
    return second.tells_change or (not (strangers and missing) and not has(Sort.NAME, strangers))


def _has_a_sibling(first: Reading, second: Reading, missing: list[Word]) -> bool:
    """ "The sales team" is not "the design team", though "the team" may be either."""
    modified = {b.stem for a, b in pairwise(first.said.words) if a in missing and b.is_content}
    return any(
        b.stem in modified and a.is_content and a.stem not in first.content | {"new", "old"}
        for a, b in pairwise(second.said.words)
        if a is not second.verb
    )


def _by_claims(older: Reading, newer: Reading) -> str | None:
    """ "I live in Berlin" and "I moved to Lisbon" share no word, but a predicate."""
    for old in older.claims:
        if old.predicate in SINGLE_VALUED and old.polarity and not newer.adds:
            for new in newer.claims:
                if (new.subject.lower(), new.predicate) != (old.subject.lower(), old.predicate):
                    continue
                was, now = (set(each.object.lower().split()) for each in (old, new))
                is_narrowed = old.qualifier and new.qualifier and old.qualifier != new.qualifier
                if new.polarity and not (
                    was <= set(newer.said.lower.split()) or now <= was or is_narrowed
                ):
                    return f"{old.object} became {new.object}"
    return None


def _unshared(reading: Reading, other: Reading) -> list[Word]:
    """Its own content words, besides those for a state or an ending."""
    words = (w for w in reading.said.words if w.is_content and w.stem not in other.content)
    return [w for w in words if w.stem not in STATES and root(w.lower) not in ENDING_VERBS]


def _by_state(older: Reading, newer: Reading) -> str | None:
    """The same thing is open and closed, or single and married."""
    is_opposed = any(newer.states.get(of, state) != state for of, state in older.states.items())
    if not is_opposed or older.said.is_negated != newer.said.is_negated:
        return None  # "Not open" agrees with "closed".
    if older.is_event or not is_about_the_same(older, newer) or differ_in_scope(older, newer):
        return None
    lost, gained = _unshared(older, newer), _unshared(newer, older)
    shared = len(older.content & newer.content)
    if shared:
        is_sure = not lost or (len(lost) <= min(shared, 2) and (newer.tells_change or shared > 2))
        is_sure |= len(lost) <= 2 and newer.ends and older.topic_stems == newer.topic_stems
    else:
        is_sure = older.is_personal and len(lost) <= 2 and len(gained) <= 2
    return "its state changed" if is_sure else None


def _by_denial(older: Reading, newer: Reading) -> str | None:
    """The same thing is said, and then denied or ended; or the other way round."""
    if (older.said.is_negated != older.ends) == (newer.said.is_negated != newer.ends):
        return None
    if older.is_event or not is_about_the_same(older, newer) or differ_in_scope(older, newer):
        return None
    if newer.ends and any(older.states.values()):
        return None  # "Is disabled" agrees with "turned off".
    shared = older.content & newer.content
    if not (shared - older.topic_stems or (shared and newer.ends)):
        return None
    lost, gained = _unshared(older, newer), _unshared(newer, older)
    if not lost:
        is_sure = len(gained) <= 1 or newer.tells_change or len(shared) > 1 or older.said.is_negated
    elif lost == [older.verb]:
        is_sure = newer.tells_change or len(shared) > 1
    else:
        is_slight = len(lost) <= min(2, len(shared)) and all(w.sort is Sort.PLAIN for w in lost)
        is_sure = newer.tells_change and (not gained or (is_slight and len(shared) > 1))
    return "its polarity changed" if is_sure else None


def _in_one_frame(older: Reading, newer: Reading) -> str | None:
    """The sentences are the same but for one stretch, which holds the value."""
    before, was, now = differing(older.core, newer.core)
    if spells_out(was, now) or not any(word.is_content for word in now):
        return None
    if older.verb in before:
        is_value = _is_a_value(older, newer, before[before.index(older.verb) + 1 :], was, now)
    else:
        is_value = (was, now) == (older.said.subject, newer.said.subject) and _is_sole_role(older)
    return f"{joined(was)} became {joined(now)}" if is_value else None


def _is_a_value(
    older: Reading, newer: Reading, stated: list[Word], was: list[Word], now: list[Word]
) -> bool:
    """`stated` lies between the verb and the stretch that `was` one thing and is `now` another."""
    if older.is_many_valued or newer.is_event or newer.verb in now:
        return False
    # A link that both hold splits the stretch in two: another value, for another case.
    shares_a_link = {word.lower for word in was} & {word.lower for word in now} & _LINKS
    if shares_a_link or was[0].lower in _LINKS or now[0].lower in _LINKS:
        return False
    if has(Sort.NUMBER, was) != has(Sort.NUMBER, now[:2]) and {w.lower for w in now} & _LINKS:
        return False
    if any(not has(Sort.NAME, side) and len(side) > _LONGEST_PLAIN_VALUE for side in (was, now)):
        return False
    has_its_value = any(word.sort is Sort.NUMBER or word.stem in STATES for word in stated)
    is_scope = any(word.lower in _LINKS for word in stated[1:]) and not has(Sort.NUMBER, was[:1])
    if has_its_value and is_scope:
        return False  # "30 seconds in staging" and "30 seconds in production".
    if was[0].sort is now[0].sort is Sort.PLAIN:
        is_description = older.verb.lower in COPULAS and not stated
        frame = len(older.content) - sum(word.is_content for word in was)
        if not older.names_an_attribute and (
            is_description or (not older.topic and frame + len(stated) < 2)
        ):
            return False  # "The view is lovely" and "The view is wide".
    return are_comparable(was, now)


def _is_sole_role(reading: Reading) -> bool:
    """Another subject changes nothing, unless the role has one holder: "Ann leads the team"."""
    is_named = reading.said.subject[0].is_content and reading.said.subject[0].text.istitle()
    if not is_named or "the" not in [word.lower for word in reading.said.complement]:
        return False
    if reading.verb.lower not in COPULAS:
        return reading.verb.stem in _SOLE_ROLES
    return any(word.stem in _SOLE_ROLES for word in reading.predicate[:2])


def _turned_round(older: Reading, newer: Reading) -> str | None:
    """ "The chair is Ann", and then "Bo is the chair"."""
    if not (
        {older.verb.lower, newer.verb.lower} <= COPULAS | {"become", "became"}
        and older.topic
        and newer.topic
    ):
        return None
    for plain, turned in ((older, newer), (newer, older)):
        is_definite = [word.lower for word in turned.said.complement if word.lower != "now"][
            :1
        ] in (["the"], ["our"], ["my"])
        is_same_role = plain.topic_stems == {w.stem for w in turned.predicate} - {"new"}
        if (
            is_definite
            and is_same_role
            and plain.predicate
            and turned.topic_stems.isdisjoint(plain.content)
        ):
            return f"{joined(plain.topic)} changed"
    return None


def _taken_over(older: Reading, newer: Reading) -> str | None:
    """ "Ann leads the team", and then "Bo took over the team"."""
    subject = older.said.subject
    if not (subject and subject[0].is_content and subject[0].text.istitle() and older.predicate):
        return None
    is_definite = older.said.complement[0].lower in ("the", "our")
    has_a_role = is_definite and (older.verb.lower in COPULAS or older.verb.stem in _SOLE_ROLES)
    others = [
        w for w in newer.topic + newer.predicate if w.text.istitle() and w.stem not in older.content
    ]
    is_same_role = {word.stem for word in older.predicate} <= newer.content
    if has_a_role and is_same_role and others and _TAKEOVERS.search(newer.said.lower):
        return f"{joined(subject)} became {others[0].text}"
    return None


def _reworded(older: Reading, newer: Reading) -> str | None:
    """Other wording gives the same subject another value."""
    shared = older.content & newer.content
    if not shared or (newer.is_event and not newer.tells_change):
        return None
    left = _left_behind(newer)
    was = [word for word in older.predicate if word.stem not in newer.content - left]
    offered = newer.said.words if newer.moves else newer.topic + newer.predicate
    now = [word for word in offered if word.is_content and word.stem not in older.content]
    if not was or not now:
        return None
    abandoned = [w for w in was if w.stem in left and (w.sort is not Sort.PLAIN or newer.moves)]
    is_theirs = older.topic_stems & shared or not (older.topic and newer.topic)
    if abandoned and newer.tells_change and is_theirs:
        return f"{joined(abandoned)} was replaced"
    is_modified = newer.moves and older.predicate[-1].stem in shared  # "Made senior analyst".
    if older.is_many_valued and not has(Sort.NUMBER, was) and not is_modified:
        return None
    if not is_about_the_same(older, newer) or differ_in_scope(older, newer):
        return None
    if not _has_the_same_attribute(older, newer):
        return None
    for value in _values(was)[:1]:
        for rival in now:
            if are_rivals(value, older, rival, newer):
                return f"{value.text} became {rival.text}"
        if value.sort is not Sort.NAME:
            return None
    keeps_its_value = _values(older.predicate) and not _values(was)
    is_change = newer.moves or (newer.tells_change and len(shared) > 1)
    if not is_change or keeps_its_value or has(Sort.NUMBER, now[:1]):
        return None
    return f"{joined(was)} was replaced" if len(was) <= _LONGEST_PLAIN_VALUE else None


def _has_the_same_attribute(older: Reading, newer: Reading) -> bool:
    beyond_topic = (older.content & newer.content) - older.topic_stems
    same_verb = older.verb.stem in newer.content or {older.verb.lower, newer.verb.lower} <= COPULAS
    if not older.topic:
        # "I" and "we" do so many things that only a named or counted value can be followed.
        is_tied = len(beyond_topic) > 1 or (same_verb and newer.tells_change)
        return bool(_values(older.predicate)) and is_tied
    if (
        _speaks_of_a_part(older, newer)
        and not beyond_topic
        and older.verb.stem not in newer.content
    ):
        return False
    if newer.tells_change:
        is_whole = older.topic_stems <= newer.content
        has_another_verb = older.verb.is_content and newer.verb.is_content and not same_verb
        is_moved = newer.moves and (
            older.said.is_passive or not older.verb.is_content or bool(_values(older.predicate))
        )
        is_counted = has(Sort.NUMBER, older.predicate) or has(Sort.DATE, older.predicate)
        return bool(beyond_topic) or is_moved or (is_whole and (is_counted or not has_another_verb))
    links = {
        reading.said.complement[0].lower for reading in (older, newer) if reading.said.complement
    }
    if same_verb:  # Not "written by" and "written in", nor "is on Friday" and "is in room 12".
        return len(links & PREPOSITIONS) < 2 and (bool(beyond_topic) or older.names_an_attribute)
    return (
        bool(beyond_topic)
        and has(Sort.NUMBER, older.predicate)
        and len(beyond_topic | older.topic_stems) > 2
    )


def _speaks_of_a_part(older: Reading, newer: Reading) -> bool:
    """ "The proxy's logs", "the cache TTL" and "its name" are not the proxy, cache or shop."""
    words = [word for word in newer.said.words if word.lower != POSSESSIVE]
    return any(
        word.sort in (Sort.PLAIN, Sort.NAME) and word.stem not in older.content
        for owner, word in pairwise(words)
        if owner.stem in (older.topic[-1].stem, "its")
        and word is not newer.verb
        and not is_past(word)
    )


def _left_behind(reading: Reading) -> set[str]:
    words = [word for word in reading.said.words if word.lower != "of"]
    return {word.stem for before, word in neighbours(words) if before.lower in _LEAVING}


def _values(words: list[Word]) -> list[Word]:
    return [word for word in words if word.sort in (Sort.NUMBER, Sort.DATE, Sort.NAME)]

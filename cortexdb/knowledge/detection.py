"""Detect change: find the few sentences that a new one may end, and record those that it does.

This marks, and never drops. A memory waits, as `Task.JUDGE`, from when it is stored until its last
pair has been decided. So whatever cuts this short leaves it in the backlog.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import takewhile
from typing import Any

import numpy as np

from cortexdb.encoders.models import Vectors
from cortexdb.knowledge.judges import (
    Judges,
    Sentence,
    Sentences,
    certain_change,
    names_a_time,
    shape,
)
from cortexdb.learning import examples
from cortexdb.learning.networks import INTERFERENCE, Arrays, InUse, logit, sigmoid
from cortexdb.store import models, vector_index
from cortexdb.store.database import Database, Row
from cortexdb.store.pending import Task
from cortexdb.text.words import ENGLISH, is_machine, keywords, language_of, voice_of

# FINDING RIVALS: NO MODEL RUNS HERE ---------------------------------------------------------------

WINDOW = 1500
# The most rivals of one sentence: among those that stand, those that have lost a conflict, and
# those of the same shape.
_STANDING, _LOST, _SAME_SHAPE = 12, 3, 4
_MOST_TERMS = 8
# A pair is judged if its promise reaches a bar. Chat repeats its topics so often that it has a
# higher bar than notes. All are chosen on the dev part.
_NEARNESS_WEIGHT = 8
_BAR_FOR_NOTES, _BAR_FOR_CHAT = 0.5, 3.4
_LEAST_NEARNESS = 0.25
# A terse update, as "Got the milk" is, reads like small talk. That must not rule it out by itself.
_LEAST_CHANGE = 0.05
# Below this chance of being a state, a sentence is an event. Events add up, and do not end.
_LEAST_STATE = 0.2

# A row of knowledge/sentences.sql, with its `text` and its memory's `body_length`.
_Stored = Mapping[str, Any]


@dataclass(frozen=True)
class Pair:
    """Two sentences. Without a `nearness`, they only have the same shape."""

    older: _Stored
    newer: _Stored
    nearness: float | None

    @property
    def is_chat(self) -> bool:
        return self.newer["conversation"] is not None


@dataclass(frozen=True)
class Rivalry:
    """The pairs of one new sentence, the likeliest first.

    `lost` has sentences that were outdated before. They matter only if one of `pairs` conflicts.
    """

    node_id: int
    pairs: list[Pair]
    lost: list[Pair]


def promise_of(nearness: float, change: float) -> float:
    """How much a pair looks like an update. `change` is the chance that the newer reports one."""
    return float(_NEARNESS_WEIGHT * nearness + logit(max(change, _LEAST_CHANGE)))


def is_worth_judging(nearness: float, change: float, *, is_chat: bool = False) -> bool:
    bar = _BAR_FOR_CHAT if is_chat else _BAR_FOR_NOTES
    return nearness >= _LEAST_NEARNESS and promise_of(nearness, change) >= bar


def rivalries(db: Database, ids: Sequence[int]) -> list[Rivalry]:
    """For these new sentences. Two of them meet once, in the later one's rivalry."""
    new = _sentences(db, ids)
    near = _nearest(db, new.values(), list({sentence["node_id"] for sentence in new.values()}))
    known = new | _sentences(db, {id for found in near.values() for id in found} - new.keys())
    found = []
    for id, sentence in new.items():
        pairs, lost = list[Pair](), list[Pair]()
        for other, (nearness, has_lost) in near[id].items():
            if other in known and (pair := _paired(sentence, known[other], nearness)):
                # One that is nearer than all that stand may have lost by mistake.
                (lost if has_lost and pairs else pairs).append(pair)
        if pairs:
            found.append(Rivalry(sentence["node_id"], pairs, lost))
    return found


def _sentences(db: Database, ids: Iterable[int]) -> dict[int, _Stored]:
    """The texts are cut out here, as SQLite would read a long memory anew for each sentence."""
    rows = db.run("knowledge/sentences", ids=ids)
    bodies = db.pairs("knowledge/bodies", ids={row["node_id"] for row in rows})
    return {
        row["id"]: dict(row, text=body[row["start"] : row["stop"]], body_length=len(body))
        for row in rows
        if (body := bodies.get(row["node_id"]))
    }


def _paired(one: _Stored, other: _Stored, nearness: float | None) -> Pair | None:
    """None if one is no word on the other: another speaker's, or a version of the same memory."""
    if one["voice"] != other["voice"] and (one["is_own"] or other["is_own"]):
        return None
    if one["chain"] is not None and one["chain"] == other["chain"]:
        return None
    older, newer = sorted((one, other), key=lambda each: (each["at"], each["node_id"]))
    if _only_repeats(older["text"], newer["text"]):
        return None
    pair = Pair(older, newer, nearness)
    if nearness is None:
        return pair
    can_end = older["state"] >= _LEAST_STATE
    is_likely = can_end and is_worth_judging(nearness, newer["change"], is_chat=pair.is_chat)
    return pair if is_likely else None


def _only_repeats(older: str, newer: str) -> bool:
    """Whether the newer is the older, or its start: "It failed" after "It failed again"."""
    was, now = (text.casefold().rstrip(".!").split() for text in (older, newer))
    dropped = " ".join(was[len(now) :])
    return was[: len(now)] == now and not language_of(older).has("negation", dropped)


_Found = dict[int, tuple[float | None, bool]]  # By sentence: its nearness, and whether it has lost.


def _nearest(db: Database, new: Iterable[_Stored], batch: Sequence[int]) -> dict[int, _Found]:
    groups: dict[tuple[int, str], list[_Stored]] = defaultdict(list)
    found: dict[int, _Found] = {}
    for sentence in new:
        if sentence["vector"] is None:
            alike = db.column("knowledge/same_shape", **sentence, limit=_SAME_SHAPE)
            found[sentence["id"]] = dict.fromkeys(alike, (None, False))
        else:
            groups[sentence["namespace_id"], sentence["voice"]].append(sentence)
    for (namespace_id, voice), sentences in groups.items():
        values = {"namespace_id": namespace_id, "voice": voice, "window": WINDOW}
        latest = _Pool(list(db.stream("knowledge/latest_sentences", **values)), batch)
        vectors = vector_index.from_bytes([sentence["vector"] for sentence in sentences])
        for sentence, vector in zip(sentences, vectors, strict=True):
            near = list(latest.near(sentence["node_id"], vector))
            if latest.size >= WINDOW:
                near += _Pool(_earlier(db, sentence), batch).near(sentence["node_id"], vector)
            ranked: _Found = {}
            for nearness, id, has_lost in sorted(near, reverse=True):
                ranked.setdefault(id, (nearness, has_lost))
            found[sentence["id"]] = ranked
    return found


class _Pool:
    """Rows of knowledge/latest_sentences.sql, as arrays."""

    def __init__(self, rows: Sequence[tuple[Any, ...]], batch: Sequence[int]) -> None:
        self.size = len(rows)
        if rows:
            ids, nodes, blobs, have_lost = zip(*rows, strict=True)
            self._ids, self._nodes = np.array(ids), np.array(nodes)
            self._have_lost = np.array(have_lost, bool)
            self._vectors = vector_index.from_bytes(blobs)
            self._are_new = np.isin(self._nodes, batch)

    def near(self, node_id: int, vector: Vectors) -> Iterator[tuple[float, int, bool]]:
        """The nearness and id of the nearest, and whether each has lost."""
        if not self.size:
            return
        # einsum, because a matrix product would wake the BLAS threads, which then spin.
        cosines = np.einsum("ij,j->i", self._vectors, vector)
        is_rival = (cosines >= _LEAST_NEARNESS) & ~(self._are_new & (self._nodes >= node_id))
        for has_lost, most in ((False, _STANDING), (True, _LOST)):
            places = np.flatnonzero(is_rival & (self._have_lost == has_lost))
            for place in places[np.argsort(-cosines[places], kind="stable")[:most]]:
                yield float(cosines[place]), int(self._ids[place]), has_lost


def _earlier(db: Database, sentence: _Stored) -> list[Row]:
    terms = keywords(sentence["text"], language_of(sentence["text"]))
    telling = sorted(terms, key=len, reverse=True)[:_MOST_TERMS]
    return db.run("knowledge/earlier_sentences", **sentence, terms=telling)


# DECIDING -----------------------------------------------------------------------------------------

# Two notes conflict from a logit of 0. Chat has so many compatible pairs that it needs more.
# This and the two credits are chosen on the dev part.
_SURE_IN_CHAT = 1.0
# The logit gains this share of what a pair's promise has over a typical update's, counted up to 1.
_CREDIT, _TYPICAL_PROMISE = 0.25, 6
# And this, for two English notes that differ only in how they end: where the judge is in doubt
# about such a pair, it is more often an update than not.
_CREDIT_FOR_SAME_OPENING, _LEAST_OPENING = 1.75, 3
# A sentence's rivals are judged this many at a time, for as long as some of them conflict.
_ROUND = 3
# A memory with fewer characters than this beside its one sentence is outdated whole.
_LEAST_REST = 40
# From this chance, a lasting sentence is taken to be about its speaker.
_PERSONAL = 0.5
# More new sentences than this seek their rivals by vector after the commit, so that other writers
# get a turn. Fewer do it before, which saves a second commit if they have none.
_SOUGHT_UNDER_LOCK = 500
# After the commit, this many are read from one snapshot. A snapshot holds checkpoints back.
_PAGE = 500


@dataclass(frozen=True)
class _Verdict:
    """A pair that conflicts. `inputs` are the network's, where the judge decided."""

    pair: Pair
    reason: str
    chance: float | None = None
    inputs: Arrays | None = None


@dataclass
class Docket:
    """The rivalries that wait for the Change judge, and the memories that are done once it has.

    `unsought` has the memories whose rivals have yet to be found.
    """

    rivalries: list[Rivalry] = field(default_factory=list)
    unsought: set[int] = field(default_factory=set)
    ready: set[int] = field(default_factory=set)


def enter(db: Database, read: Sequence[tuple[Mapping[str, Any], Sentences]]) -> Docket:
    """Store their sentences, and do all that is quick, in the caller's transaction."""
    rows = [_row(node, sentence) for node, found in read for sentence in found.kept]
    new = {db.insert(models.Sentence, row): row for row in rows}
    docket, certain = Docket(), list[_Verdict]()
    if len(new) > _SOUGHT_UNDER_LOCK:
        docket.unsought = {row["node_id"] for row in rows if row["vector"]}
    ids = [id for id, row in new.items() if row["node_id"] not in docket.unsought]
    for rivalry in rivalries(db, ids) if ids else ():
        if rivalry.pairs[0].nearness is None:
            certain += _by_rule(rivalry.pairs)
        else:
            docket.rivalries.append(rivalry)
    _record(db, certain)
    complete = {node["id"] for node, found in read if found.is_complete}
    docket.ready = complete & (docket.unsought | {each.node_id for each in docket.rivalries})
    db.column("store/finish", ids=complete - docket.ready, task=Task.JUDGE)
    return docket


def settle(db: Database, judges: Judges, docket: Docket) -> set[int]:
    """Ask the Change judge, and then record its verdicts. Returns the memories in conflict."""
    if not (docket.rivalries or docket.unsought):
        return set()
    cases = docket.rivalries + _sought(db, docket.unsought)
    verdicts, done = _by_judge(judges, InUse(db), cases), list(docket.ready)
    if verdicts is None:  # The rules stand in, and the memories stay in the backlog.
        verdicts, done = _by_rule([pair for each in cases for pair in each.pairs]), []
    with db.writing():
        _record(db, verdicts)
        db.column("store/finish", ids=done, task=Task.JUDGE)
    return {side["node_id"] for each in verdicts for side in (each.pair.older, each.pair.newer)}


def _sought(db: Database, memories: set[int]) -> list[Rivalry]:
    """A page of sentences at a time, each from one snapshot, as others write meanwhile."""
    if not memories:
        return []
    found: list[Rivalry] = []
    after = {"node_id": 0, "start": 0}
    while True:
        with db.reading():
            page = db.run("knowledge/unsought", memories=memories, limit=_PAGE, **after)
            if not page:
                return found
            found += rivalries(db, [row["id"] for row in page])
        after = {name: page[-1][name] for name in after}


def _by_rule(pairs: Sequence[Pair]) -> list[_Verdict]:
    reasons = ((pair, certain_change(pair.older["text"], pair.newer["text"])) for pair in pairs)
    return [_Verdict(pair, reason) for pair, reason in reasons if reason]


def _by_judge(judges: Judges, in_use: InUse, cases: Sequence[Rivalry]) -> list[_Verdict] | None:
    """None if the judge is out of reach."""
    verdicts: list[_Verdict] = []
    # For each rivalry: the pairs of this round, those of later rounds, and the outdated ones.
    queues = [(case.pairs[:_ROUND], case.pairs[_ROUND:], case.lost) for case in cases]
    while queues:
        pairs = [pair for current, _, _ in queues for pair in current]
        logits = judges.compare([(pair.older["text"], pair.newer["text"]) for pair in pairs])
        if logits is None:
            return None
        decided = map(partial(_verdict, in_use), pairs, logits)
        following = []
        for current, later, lost in queues:
            found = [verdict for _ in current if (verdict := next(decided))]
            verdicts += found
            if found and (later or lost):
                following.append((later[:_ROUND] + lost, later[_ROUND:], list[Pair]()))
        queues = following
    return verdicts


def _verdict(in_use: InUse, pair: Pair, logit: float) -> _Verdict | None:
    """The judge's, as `interference_detector` has learned to correct it for this user."""
    topic = vector_index.from_bytes([pair.older["vector"], pair.newer["vector"]]).mean(axis=0)
    traits = [logit, pair.nearness, pair.newer["change"], pair.older["state"]]
    x = np.append(topic, np.array(traits, float))
    bar = _SURE_IN_CHAT if pair.is_chat else 0
    inputs = {"x": x[None], "base": np.array([[logit + _credit(pair) - bar]])}
    margin = (inputs["base"] + in_use.correction(INTERFERENCE, inputs)).item()
    if margin <= 0:
        return None
    reason = certain_change(pair.older["text"], pair.newer["text"]) or "it reads as an update"
    return _Verdict(pair, reason, float(sigmoid(margin + bar)), inputs)


def _credit(pair: Pair) -> float:
    """What a pair's look adds to the judge's logit."""
    promise = promise_of(pair.nearness or 0, pair.newer["change"])
    credit = _CREDIT * min(promise - _TYPICAL_PROMISE, 1)
    is_alike = not pair.is_chat and _open_alike(pair.older["text"], pair.newer["text"])
    return credit + _CREDIT_FOR_SAME_OPENING * is_alike


def _open_alike(older: str, newer: str) -> bool:
    """Not where the newer names a time, as it may tell of the same thing on another day."""
    language, both = language_of(newer), [older.lower().split(), newer.lower().split()]
    if language.code != ENGLISH or names_a_time(newer, language):
        return False
    shared = sum(takewhile(bool, map(str.__eq__, *both)))
    return shared >= _LEAST_OPENING and 2 * shared >= min(map(len, both))


def _record(db: Database, verdicts: Sequence[_Verdict]) -> None:
    """One conflict for two memories, however many of their sentences are at odds."""
    by_memories: dict[tuple[int, int], list[_Verdict]] = defaultdict(list)
    for verdict in verdicts:
        by_memories[verdict.pair.older["node_id"], verdict.pair.newer["node_id"]].append(verdict)
    for ids, found in by_memories.items():
        surest = max(found, key=lambda verdict: verdict.chance or 0)
        sides = [each.pair.older for each in found], [each.pair.newer for each in found]
        is_a_guess = [side[0]["origin"] == "inference" for side in sides] == [False, True]
        loser, winner = sides[::-1] if is_a_guess else sides
        values = {"loser": loser[0]["node_id"], "winner": winner[0]["node_id"]}
        values |= {"loser_spans": _spans(loser), "winner_spans": _spans(winner)}
        values |= {"reason": surest.reason, "chance": surest.chance}
        for id in db.column("knowledge/add_conflict", **values):
            if surest.inputs:
                subject = surest.pair.older["text"], surest.pair.newer["text"]
                examples.add(db, "conflict", subject, surest.inputs, ids, key=f"conflict {id}")


def _spans(rows: Sequence[_Stored]) -> str | None:
    """None for a sentence that is all that its memory has to say."""
    first = rows[0]
    rest = first["body_length"] - len(first["text"])
    if not first["has_others"] and rest < _LEAST_REST:
        return None
    return json.dumps(sorted({(row["start"], row["stop"]) for row in rows}))


def _row(node: Mapping[str, Any], sentence: Sentence) -> dict[str, Any]:
    reading, speaker = sentence.reading, node["speaker"]
    is_personal = reading is not None and min(reading.lasting, reading.personal) >= _PERSONAL
    return {
        "node_id": node["id"],
        "namespace_id": node["namespace_id"],
        "start": sentence.span[0],
        "stop": sentence.span[1],
        "voice": voice_of(speaker),
        "is_own": is_personal or language_of(sentence.text).has("first_person", sentence.text),
        "is_personal": is_personal and not is_machine(speaker),
        "shape": shape(sentence.text),
        "change": reading and reading.change,
        "state": reading and reading.state,
        "vector": reading and vector_index.to_bytes(reading.vector),
    }

"""Decide which rivals conflict, and record those. This marks, and never drops.

A memory waits, as `Task.JUDGE`, from when it is stored until its last pair has been decided. So
whatever cuts this short, a crash or a missing model, leaves it in the backlog.
"""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import takewhile
from typing import Any

import numpy as np

from cortexdb.knowledge import sentences
from cortexdb.knowledge.certainties import certain_change, names_a_time
from cortexdb.knowledge.judges import Judges
from cortexdb.knowledge.rivals import Pair, Rivalry, promise_of, rivalries
from cortexdb.knowledge.sentences import Sentences
from cortexdb.learning import examples
from cortexdb.learning.checkpoints import InUse
from cortexdb.learning.definitions import INTERFERENCE
from cortexdb.learning.network import Arrays, sigmoid
from cortexdb.store import pending, vector_index
from cortexdb.store.database import Database, statement
from cortexdb.store.pending import Task
from cortexdb.store.rows import Row
from cortexdb.text.languages import ENGLISH, language_of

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


@dataclass(frozen=True)
class _Verdict:
    """A pair that conflicts. `inputs` are the network's, where the judge decided."""

    pair: Pair
    reason: str
    chance: float | None = None
    inputs: Arrays | None = None


@dataclass
class Docket:
    """The rivalries that wait for the Change judge, and the memories that are done once it has."""

    rivalries: list[Rivalry] = field(default_factory=list)
    ready: set[int] = field(default_factory=set)


def enter(db: Database, read: Sequence[tuple[Mapping[str, Any], Sentences]]) -> Docket:
    """Store their sentences, and do all that needs no model, in the caller's transaction."""
    for node, found in read:
        sentences.store(db, node, found.kept)
    ids = [node["id"] for node, found in read if found.kept]
    docket, certain = Docket(), list[_Verdict]()
    for rivalry in rivalries(db, ids) if ids else ():
        if rivalry.pairs[0].nearness is None:
            certain += _by_rule(rivalry.pairs)
        else:
            docket.rivalries.append(rivalry)
    _record(db, certain)
    complete = {node["id"] for node, found in read if found.is_complete}
    docket.ready = complete & {rivalry.node_id for rivalry in docket.rivalries}
    pending.finish(db, list(complete - docket.ready), Task.JUDGE)
    return docket


def settle(db: Database, judges: Judges, docket: Docket) -> set[int]:
    """Ask the Change judge, and then record its verdicts. Returns the memories in conflict."""
    if not docket.rivalries:
        return set()
    verdicts, done = _by_judge(judges, InUse(db), docket.rivalries), list(docket.ready)
    if verdicts is None:  # The rules stand in, and the memories stay in the backlog.
        verdicts, done = _by_rule([pair for each in docket.rivalries for pair in each.pairs]), []
    with db.writing():
        _record(db, verdicts)
        pending.finish(db, done, Task.JUDGE)
    return {side["node_id"] for each in verdicts for side in (each.pair.older, each.pair.newer)}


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
        for (id,) in db.run(statement("add_conflict"), values):
            if surest.inputs:
                subject = surest.pair.older["text"], surest.pair.newer["text"]
                examples.add(db, "conflict", subject, surest.inputs, ids, key=f"conflict {id}")


def _spans(rows: Sequence[Row]) -> str | None:
    """None for a sentence that is all that its memory has to say."""
    first = rows[0]
    rest = first["body_length"] - len(first["text"])
    if not first["has_others"] and rest < _LEAST_REST:
        return None
    return json.dumps(sorted({(row["start"], row["stop"]) for row in rows}))

"""Find the few stored sentences that a new one may end, or be ended by. No model runs here."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cortexdb.encoders.scale import Vectors
from cortexdb.learning.network import logit
from cortexdb.store import vector_index
from cortexdb.store.database import Database, statement
from cortexdb.store.rows import Row
from cortexdb.text.languages import language_of
from cortexdb.text.terms import keywords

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


@dataclass(frozen=True)
class Pair:
    """Two rows of sql/sentences.sql. Without a `nearness`, they only have the same shape."""

    older: Row
    newer: Row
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
    """For the sentences of these memories. Two of them meet once, in the later one's rivalry."""
    rows = db.run(
        "SELECT sentence.id FROM json_each(?) CROSS JOIN sentence ON node_id = value",
        (json.dumps(ids),),
    )
    new = _sentences(db, (id for (id,) in rows))
    near = _nearest(db, new.values(), ids)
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


def _sentences(db: Database, ids: Iterable[int]) -> dict[int, Row]:
    rows = db.run(statement("sentences"), {"ids": json.dumps(list(ids))})
    return {row["id"]: row for row in rows}


def _paired(one: Row, other: Row, nearness: float | None) -> Pair | None:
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


def _nearest(db: Database, new: Iterable[Row], batch: Sequence[int]) -> dict[int, _Found]:
    groups: dict[tuple[int, str], list[Row]] = defaultdict(list)
    found: dict[int, _Found] = {}
    for sentence in new:
        if sentence["vector"] is None:
            found[sentence["id"]] = dict.fromkeys(_same_shape(db, sentence, batch), (None, False))
        else:
            groups[sentence["namespace_id"], sentence["voice"]].append(sentence)
    for (namespace_id, voice), sentences in groups.items():
        values = {"namespace_id": namespace_id, "voice": voice, "window": WINDOW}
        latest = _Pool(list(db.stream(statement("latest_sentences"), values)), batch)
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
    """Rows of sql/latest_sentences.sql, as arrays."""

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


def _earlier(db: Database, sentence: Row) -> list[Row]:
    terms = keywords(sentence["text"], language_of(sentence["text"]))
    telling = sorted(terms, key=len, reverse=True)[:_MOST_TERMS]
    return db.run(statement("earlier_sentences"), dict(sentence) | {"terms": json.dumps(telling)})


def _same_shape(db: Database, sentence: Row, batch: Sequence[int]) -> list[int]:
    rows = db.run(
        "SELECT id FROM sentence WHERE namespace_id = :namespace_id AND shape = :shape "
        "AND (node_id < :node_id OR node_id NOT IN (SELECT value FROM json_each(:batch))) "
        "ORDER BY id DESC LIMIT :most",
        dict(sentence) | {"batch": json.dumps(batch), "most": _SAME_SHAPE},
    )
    return [id for (id,) in rows]

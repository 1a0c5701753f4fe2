"""Disputes: the conflicts between rival values of one fact, taken together and settled at once."""

import json
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import islice

from cortexdb import arguments
from cortexdb.errors import InputError, NotFoundError
from cortexdb.knowledge.conflicts import settle
from cortexdb.records import Memory
from cortexdb.store import memories
from cortexdb.store.database import Database, Row
from cortexdb.text.layout import body

# A status that is stored anew every day would otherwise make one card of hundreds.
_MOST_RIVALS = 12
_BY_CHOICE = "they are values of one fact"
_SIDES = ("loser", "winner")


@dataclass(frozen=True)
class Rival:
    """`excerpt` is the part of the memory that is disputed."""

    memory: Memory
    excerpt: str
    is_kept: bool


@dataclass(frozen=True)
class Dispute:
    """`rivals` has the oldest first. While it is open, `is_kept` marks what is taken as right."""

    conflicts: list[int]
    reason: str
    is_open: bool
    rivals: list[Rival]


@dataclass(frozen=True)
class Page:
    disputes: list[Dispute]
    has_more: bool


def listed(db: Database, namespace: str, *, is_open: bool, offset: int, limit: int) -> Page:
    """The open ones or the settled ones, the latest first."""
    start, size = arguments.integer("offset", offset, 0, 10**6), arguments.limit(limit)
    with db.reading():
        stream = db.stream("knowledge/disputed", namespace=namespace, is_open=is_open)
        with closing(stream):
            seeds = (_links(db, namespace, ids=[id])[0] for (id,) in stream)
            groups = list(islice(_groups(db, namespace, seeds), start, start + size + 1))
        return Page([_dispute(db, group) for group in groups[:size]], len(groups) > size)


def involving(db: Database, namespace: str, memory_ids: Collection[int]) -> list[Dispute]:
    """Open or settled. Inside the caller's transaction."""
    seeds = _links(db, namespace, memories=memory_ids)
    return [_dispute(db, group) for group in _groups(db, namespace, seeds)]


def keep_one(db: Database, namespace: str, ids: list[int], memory_id: int) -> list[int]:
    """Let one memory beat every other in these conflicts. Returns the conflicts that it settled."""
    with db.writing():
        links = _all_of(db, namespace, ids, is_open=True)
        spans = _spans_by_memory(links)
        if memory_id not in spans:
            raise InputError(f"Memory {memory_id} is not one of the rivals.")
        # The judge may not have compared every pair, and the choice must reach each rival.
        for rival in spans.keys() - {memory_id}:
            pair = {"loser": rival, "winner": memory_id, "reason": _BY_CHOICE, "chance": None}
            pair |= {"loser_spans": spans[rival], "winner_spans": spans[memory_id]}
            db.run("knowledge/add_conflict", **pair)
        among = [
            link
            for link in _links(db, namespace, memories=[memory_id])
            if _ends(link) <= spans.keys() and (link["is_open"] or link["loser"] == memory_id)
        ]
        for link in among:
            settle(db, link["id"], "older" if link["older"] == memory_id else "newer")
        between_losers = [link for link in links if memory_id not in _ends(link)]
        for link in between_losers:
            settle(db, link["id"], "newer")
        return [link["id"] for link in among + between_losers]


def keep_all(db: Database, namespace: str, ids: list[int]) -> list[int]:
    with db.writing():
        for link in _all_of(db, namespace, ids, is_open=True):
            settle(db, link["id"], "both")
    return ids


def reopen(db: Database, namespace: str, ids: list[int]) -> None:
    with db.writing():
        links = _all_of(db, namespace, ids, is_open=False)
        # All are turned back before any is checked for a circle, which half of them would form.
        for link in links:
            db.run("knowledge/resolve", id=link["id"], resolution=None)
        for link in links:
            settle(db, link["id"], None)


def _links(
    db: Database, namespace: str, *, ids: Collection[int] = (), memories: Collection[int] = ()
) -> list[Row]:
    return db.run("knowledge/links", namespace=namespace, ids=ids, memories=memories)


def _all_of(db: Database, namespace: str, ids: list[int], *, is_open: bool) -> list[Row]:
    """A choice is refused if it was made on a page that is out of date."""
    links = [link for link in _links(db, namespace, ids=ids) if link["is_open"] == is_open]
    if not links or len(links) < len(set(ids)):
        raise NotFoundError("That conflict has changed meanwhile. Look at it again.")
    return links


def _groups(db: Database, namespace: str, seeds: Iterable[Row]) -> Iterator[list[Row]]:
    taken: set[int] = set()
    for seed in seeds:
        if seed["id"] not in taken:
            yield _grown(db, namespace, seed, taken)


def _grown(db: Database, namespace: str, seed: Row, taken: set[int]) -> list[Row]:
    """The seed, with every conflict among the memories that join it."""
    members = _ends(seed)
    while True:
        near = [
            link
            for link in _links(db, namespace, memories=members)
            if link["id"] not in taken and link["is_open"] == seed["is_open"]
        ]
        group = [link for link in near if _ends(link) <= members]
        outsiders = sorted({id for link in near for id in _ends(link)} - members, reverse=True)
        joining = [id for id in outsiders if _joins(id, near, group)]
        if not joining or len(members) >= _MOST_RIVALS:
            taken.update(link["id"] for link in group)
            return group
        members.update(joining[: _MOST_RIVALS - len(members)])


def _joins(outsider: int, near: list[Row], group: list[Row]) -> bool:
    """Whether it is a further value of the group's fact: a rival of two, or a next or earlier one.

    Sharing one rival is not enough, as "Sold the car" can end two facts that agree.
    """
    spans, rivals, continues = _spans_by_memory(group), 0, False
    for link in (link for link in near if outsider in _ends(link)):
        [member] = _ends(link) - {outsider}
        if _overlap(spans[member], _spans_by_memory([link])[member]):
            is_older = {one["older"] == member for one in (link, *group) if member in _ends(one)}
            continues |= is_older == {True, False}
            rivals += 1
    return continues or rivals > 1


def _overlap(some: str | None, others: str | None) -> bool:
    """Of two JSON lists of spans. None is the whole memory."""
    if some is None or others is None:
        return True
    spans = [(*span, side) for side, each in enumerate((some, others)) for span in json.loads(each)]
    reached = [0, 0]
    for start, stop, side in sorted(spans):
        if start < reached[1 - side]:
            return True
        reached[side] = max(reached[side], stop)
    return False


def _ends(link: Row) -> set[int]:
    return {link[side] for side in _SIDES}


def _spans_by_memory(links: list[Row]) -> dict[int, str | None]:
    return {link[side]: link[f"{side}_spans"] for link in links for side in _SIDES}


def _dispute(db: Database, links: list[Row]) -> Dispute:
    spans = _spans_by_memory(links)
    beaten = {link["loser"] for link in links if link["resolution"] != "both"}
    found = sorted(memories.load(db, list(spans)), key=lambda memory: (memory.at, memory.id))
    rivals = [Rival(each, _excerpt(each, spans[each.id]), each.id not in beaten) for each in found]
    ids = sorted(link["id"] for link in links)
    return Dispute(ids, links[0]["reason"], bool(links[0]["is_open"]), rivals)


def _excerpt(memory: Memory, spans: str | None) -> str:
    whole = body(memory.text, memory.fields)
    return " … ".join(whole[start:stop] for start, stop in json.loads(spans or "[]")) or whole

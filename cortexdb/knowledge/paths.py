"""Which entities a text names, and the shortest way between entities."""

import json
import re
from collections.abc import Collection

from cortexdb.knowledge.entities import entity_key
from cortexdb.records import Relation
from cortexdb.store.database import Database, statement

_LONGEST_NAME = 7
_MOST_WORDS = 120
_EDGES_OF_WORDS = re.compile(r"^[\"'(¿¡]+|(?:['’]s)?[\"'),.;:!?]*$")


def named_in(db: Database, namespaces: list[str], text: str) -> list[int]:
    """The entities that go by some run of words in `text`, other than inside a longer name."""
    words = [_EDGES_OF_WORDS.sub("", word) for word in entity_key(text).split()[-_MOST_WORDS:]]
    runs = {
        " ".join(words[start : start + length]): range(start, start + length)
        for length in range(1, _LONGEST_NAME + 1)
        for start in range(len(words) - length + 1)
    }
    found = db.run(
        "SELECT key, entity_id FROM alias WHERE key IN (SELECT value FROM json_each(?)) AND "
        "namespace_id IN (SELECT namespace.id FROM json_each(?) JOIN namespace ON name = value)",
        (json.dumps(list(runs)), json.dumps(namespaces)),
    )
    spans = [set(runs[key]) for key, _ in found]
    return [
        id for (_, id), span in zip(found, spans, strict=True) if not any(span < s for s in spans)
    ]


def shortest(
    db: Database, starts: Collection[int], ends: Collection[int], depth: int
) -> list[Relation] | None:
    """The fewest relations, in either direction, from a start to an end. None if over `depth`.

    The search runs from both sides, and grows the one with fewer edges, so it goes around a hub
    where it can.
    """
    # For each side: how each entity was reached, as the edges that lead to it.
    routes: list[dict[int, list[int]]] = [{id: [] for id in side} for side in (starts, ends)]
    fronts = [list(starts), list(ends)]
    for step in range(depth + 1):
        if met := routes[0].keys() & routes[1].keys():
            at = min(met, key=lambda id: (len(routes[0][id]) + len(routes[1][id]), id))
            return relations(db, routes[0][at] + routes[1][at][::-1])
        if step == depth or not all(fronts):
            break
        side = min((0, 1), key=lambda each: _degree(db, fronts[each]))
        reached = routes[side]
        steps = db.run(statement("steps"), {"ids": json.dumps(fronts[side])})
        fronts[side] = []
        for edge_id, here, there in steps:
            if there not in reached:
                reached[there] = [*reached[here], edge_id]
                fronts[side].append(there)
    return None


def relations(db: Database, edge_ids: list[int]) -> list[Relation]:
    rows = db.run(
        "SELECT source, relation, target, weight, memory_id FROM json_each(?) AS wanted "
        "CROSS JOIN relations ON relations.id = wanted.value",
        (json.dumps(edge_ids),),
    )
    return [Relation(*row) for row in rows]


def _degree(db: Database, ids: list[int]) -> int:
    [(count,)] = db.run(
        "SELECT count(*) FROM (SELECT 1 FROM json_each(?1) CROSS JOIN edge ON source_id = value "
        "UNION ALL SELECT 1 FROM json_each(?1) CROSS JOIN edge ON target_id = value LIMIT 10000)",
        (json.dumps(ids),),
    )
    return int(count)

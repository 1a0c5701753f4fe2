"""What a new memory means to its namespace: its bearing on the goals and on working memory."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cortexdb.encoders.models import Models, UnavailableError
from cortexdb.records import ModelCard
from cortexdb.store.database import Database
from cortexdb.store.likeness import bearing

# The embedder reads this many characters of a goal or of an item of working memory.
CUE_LENGTH = 1000
# Less bearing than this is what unrelated texts reach by chance.
LEAST_PRIMING = 0.25


@dataclass
class Appraisal:
    goal_relevance: float = 0.0
    primed_by: dict[int, float] = field(default_factory=dict)  # Bearing, by item of working memory.


def appraise(
    db: Database,
    models: Models,
    card: ModelCard | None,
    namespaces: Sequence[str],
    vectors: Sequence[Sequence[Any]],
) -> list[Appraisal]:
    """One appraisal for each memory, given its namespace and its chunks' vectors."""
    appraisals = [Appraisal() for _ in namespaces]
    if card is None:
        return appraisals
    cues = db.run(
        "WITH space AS (SELECT * FROM namespace WHERE name IN (SELECT value FROM json_each(?))) "
        "SELECT name, NULL, value FROM space, json_each(goals) UNION ALL "
        "SELECT name, item.id, text FROM space "
        "JOIN working_record AS item ON namespace_id = space.id",
        (json.dumps(list(set(namespaces))),),
    )
    with suppress(UnavailableError):  # The memory matters more than its appraisal.
        for name, item, text in cues:
            cue = models.encoder(card).cue(text[:CUE_LENGTH])
            for appraisal, namespace, own in zip(appraisals, namespaces, vectors, strict=True):
                if namespace == name:
                    value = float(bearing(card, np.array(own) @ cue).max())
                    if item is None:
                        appraisal.goal_relevance = max(appraisal.goal_relevance, value)
                    elif value >= LEAST_PRIMING:
                        appraisal.primed_by[item] = value
    return appraisals


def prime(db: Database, links: Sequence[tuple[int, int, float]]) -> None:
    """Store (item, memory, bearing) in the caller's transaction, if both are still there."""
    if links:
        db.run_many(
            "REPLACE INTO priming SELECT node.id, working.id, ?3 FROM working, node "
            "WHERE working.id = ?1 AND node.id = ?2",
            links,
        )

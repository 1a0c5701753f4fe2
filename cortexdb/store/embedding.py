"""The file's record of its embedder, and the vectors that belong to it."""

import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from cortexdb.records import ModelCard
from cortexdb.store import vector_index
from cortexdb.store.database import Database


def card_in(stored: Mapping[str, Any]) -> ModelCard | None:
    return ModelCard(**stored["model"]) if "model" in stored else None


def card_of(db: Database) -> ModelCard | None:
    """The embedder that the file uses, or None while it holds no vector."""
    return card_in(db.stored())


def packed_model(db: Database, model: str) -> dict[str, bytes]:
    """The files of a model in a backup. A judge's are named "judge/file", the embedder's "file"."""
    rows = db.run(
        "SELECT substr(name, instr(name, '/') + 1), content FROM packed_model "
        "WHERE substr(name, 1, instr(name, '/') - 1) = ?",
        (model,),
    )
    return {row[0]: row[1] for row in rows}


def set_card(db: Database, card: ModelCard, weights: Mapping[str, Any]) -> None:
    """Make this the file's embedder, with its fusion weights, and drop any other's vectors."""
    db.run(
        "DELETE FROM sketch; DELETE FROM cell; DELETE FROM packed_model WHERE name NOT GLOB '*/*'"
    )
    db.run("UPDATE chunk SET vector = NULL WHERE vector IS NOT NULL")
    db.store("model", asdict(card))
    db.store("weights", weights)


def add_vectors(db: Database, vectors: Mapping[int, vector_index.Vectors]) -> None:
    """Store and index vectors by chunk id, for those chunks that are there and lack one."""
    by_namespace: dict[int, dict[int, bytes]] = defaultdict(dict)
    for chunk_id, namespace_id in db.run(
        "SELECT chunk.id, namespace_id FROM json_each(?) AS given "
        "CROSS JOIN chunk ON chunk.id = given.value CROSS JOIN node ON node.id = chunk.id / 4096 "
        "WHERE vector IS NULL",
        (json.dumps(list(vectors)),),
    ):
        by_namespace[namespace_id][chunk_id] = vector_index.to_bytes(vectors[chunk_id])
    for namespace_id, blobs in by_namespace.items():
        db.run_many("UPDATE chunk SET vector = ?2 WHERE id = ?1", list(blobs.items()))
        vector_index.add(db, namespace_id, list(blobs), list(blobs.values()))

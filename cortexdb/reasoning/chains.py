"""Chains in the file: find one, read its steps, and add to it."""

import json
import secrets
from dataclasses import dataclass, field
from typing import Any

from cortexdb.errors import NotFoundError
from cortexdb.reasoning.thoughts import GIVEN, Thought
from cortexdb.store import vector_index
from cortexdb.store.database import Database
from cortexdb.store.namespaces import namespace_id

_IDLE = 600
_IN_NAMESPACE = "namespace_id = (SELECT id FROM namespace WHERE name = :namespace)"


@dataclass
class Chain:
    """It has no `id` until its first step is stored."""

    namespace: str
    name: str
    is_named: bool = False
    hypothesis: str | None = None
    budget: str = "balanced"
    id: int | None = None
    lesson_id: int | None = None
    steps: list[Thought] = field(default_factory=list)

    @property
    def accepted(self) -> list[Thought]:
        return [step for step in self.steps if step.is_accepted]


def current(
    db: Database, namespace: str, name: str | None, hypothesis: str | None, model: str | None
) -> Chain:
    """The open chain of this name; or without one, the latest with this hypothesis.

    Else a new one.
    """
    which = (
        "name = :name"
        if name
        else (
            "NOT is_named AND at > :since AND coalesce(hypothesis "
            "= :hypothesis, :hypothesis IS NULL)"
        )
    )
    values = {"name": name, "since": db.now() - _IDLE, "hypothesis": hypothesis}
    return _find(db, namespace, f"NOT is_finished AND {which}", values, model) or fresh(
        namespace, name
    )


def fresh(namespace: str, name: str | None) -> Chain:
    return Chain(namespace, name or secrets.token_hex(4), is_named=name is not None)


def named(db: Database, namespace: str, name: str) -> Chain:
    if found := _find(db, namespace, "name = :name", {"name": name}, None):
        return found
    raise NotFoundError(f"There is no chain {name!r} in {namespace!r}. See the view `thoughts`.")


def append(db: Database, chain: Chain, step: Thought, model: str | None, is_last: bool) -> None:
    """Inside the caller's transaction."""
    [(chain.id,)] = db.run(
        "INSERT INTO chain VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, NULL) ON CONFLICT DO UPDATE "
        "SET hypothesis = ?5, budget = ?6, is_finished = ?7, at = ?8 RETURNING id",
        (
            chain.id,
            namespace_id(db, chain.namespace),
            chain.name,
            chain.is_named,
            chain.hypothesis,
            chain.budget,
            is_last,
            db.now(),
        ),
    )
    db.run(
        "INSERT INTO thought VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            *(
                chain.id,
                step.number,
                db.now(),
                step.is_accepted,
                step.failed_by,
                step.failure,
                model,
            ),
            None if step.vector is None else vector_index.to_bytes(step.vector),
            json.dumps({name: getattr(step, name) for name in GIVEN}),
            *(json.dumps(step.measures), step.text),
        ),
    )


def update(db: Database, step: Thought) -> None:
    """Store what has become of a step, inside the caller's transaction."""
    db.run(
        "UPDATE thought SET failed_by = ?, failure = ?, is_accepted = ? WHERE id = ?",
        (step.failed_by, step.failure, step.is_accepted, step.id),
    )


def _find(
    db: Database, namespace: str, condition: str, values: dict[str, Any], model: str | None
) -> Chain | None:
    for *fields, id, lesson_id in db.run(
        "SELECT name, is_named, hypothesis, budget, id, lesson_id FROM chain "
        f"WHERE {_IN_NAMESPACE} AND {condition} ORDER BY at DESC, id DESC LIMIT 1",
        values | {"namespace": namespace},
    ):
        name, is_named, hypothesis, budget = fields
        return Chain(
            namespace, name, is_named, hypothesis, budget, id, lesson_id, _steps(db, id, model)
        )
    return None


def _steps(db: Database, chain_id: int, model: str | None) -> list[Thought]:
    rows = db.run("SELECT * FROM thought WHERE chain_id = ? ORDER BY id", (chain_id,))
    return [
        Thought(
            **{name: row[name] for name in ("text", "number", "id", "failed_by", "failure")},
            **json.loads(row["given"]),
            is_accepted=bool(row["is_accepted"]),
            measures=json.loads(row["measures"]),
            vector=vector_index.from_bytes([row["vector"]])[0]
            if model and row["model"] == model
            else None,
        )
        for row in rows
    ]

"""Namespaces by name."""

from cortexdb.errors import NotFoundError
from cortexdb.store.database import Database


def namespace_id(db: Database, name: str) -> int:
    """The namespace's id. It is made if it is new, so call this inside a transaction."""
    db.run("INSERT OR IGNORE INTO namespace (name) VALUES (?)", (name,))
    return existing_id(db, "namespace", name)


def namespace_ids(db: Database, name: str) -> list[int]:
    """The id of the namespace if it exists, or for `*` the ids of all."""
    rows = db.run("SELECT id FROM namespace WHERE ? IN (name, '*') ORDER BY id", (name,))
    return [id for (id,) in rows]


def existing_id(db: Database, table: str, name: str) -> int:
    """The id of a `namespace` or a `workspace`."""
    for (id,) in db.run(f"SELECT id FROM {table} WHERE name = ?", (name,)):
        return int(id)
    raise NotFoundError(f"There is no {table} {name!r}. List the {table}s to see their names.")


def members(db: Database, workspace: str) -> dict[str, str]:
    """The role of each namespace in a workspace."""
    rows = db.run(
        "SELECT name, role FROM member JOIN namespace ON id = namespace_id "
        "WHERE workspace_id = ? ORDER BY name",
        (existing_id(db, "workspace", workspace),),
    )
    return {row["name"]: row["role"] for row in rows}

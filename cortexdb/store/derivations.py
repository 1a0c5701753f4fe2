"""Which memories were derived from which. Triggers hide one with any of its sources."""

import json
from collections.abc import Collection

from cortexdb.errors import StoreError
from cortexdb.store.database import Database


class StaleSourceError(StoreError):
    """Another writer changed a source, or derived something from it, since it was read."""


def link(db: Database, derived_id: int, sources: Collection[int]) -> None:
    """Inside the caller's transaction. A source has at most one derived memory that stands."""
    if not sources:
        return
    if fallen(db, sources) or owners(db, sources):
        raise StaleSourceError("A source has changed. Consolidate again.")
    db.run_many("INSERT INTO derivation VALUES (?, ?)", [(derived_id, id) for id in sources])


def fallen(db: Database, ids: Collection[int]) -> list[int]:
    """Those that are gone, forgotten, superseded or outdated."""
    sql = (
        "SELECT value FROM json_each(?) WHERE NOT EXISTS (SELECT 1 FROM standing WHERE id = value)"
    )
    return [id for (id,) in db.run(sql, (json.dumps(list(ids)),))]


def owners(db: Database, ids: Collection[int]) -> dict[int, int]:
    """For each of these sources, what was derived from it and has not been withdrawn."""
    rows = db.run(
        "SELECT source_id, derived_id FROM json_each(?) CROSS JOIN derivation ON source_id = value "
        "CROSS JOIN node ON node.id = derived_id WHERE NOT withdrawn",
        (json.dumps(list(ids)),),
    )
    return {row[0]: row[1] for row in rows}


def derived_from(db: Database, ids: Collection[int]) -> list[int]:
    """All that was derived from any of these, withdrawn or not."""
    sql = "SELECT derived_id FROM json_each(?) CROSS JOIN derivation ON source_id = value"
    return [id for (id,) in db.run(sql, (json.dumps(list(ids)),))]

"""Which tables an export holds, and which of their rows belong to some namespaces."""

from cortexdb.store.database import Database

FORMAT = "cortexdb"

_SPACES = "(SELECT value FROM json_each(:spaces))"
_OF_SPACES = f"namespace_id IN {_SPACES}"
_NODES = f"(SELECT id FROM node WHERE {_OF_SPACES})"
_ENTITIES = f"(SELECT id FROM entity WHERE {_OF_SPACES})"
_WORKSPACES = f"""(SELECT id FROM workspace WHERE coalesce(
    name = :workspace, id IN (SELECT workspace_id FROM member WHERE {_OF_SPACES})))"""
# In the order of the export. A table without a condition is only in that of a whole file.
TABLES: dict[str, str | None] = {
    "namespace": f"id IN {_SPACES}",
    "workspace": f"id IN {_WORKSPACES}",
    "member": f"{_OF_SPACES} AND workspace_id IN {_WORKSPACES}",
    **dict.fromkeys(("node", "entity", "alias", "working"), _OF_SPACES),
    **dict.fromkeys(("access", "claim", "mention", "weakening", "priming"), f"node_id IN {_NODES}"),
    "edge": f"source_id IN {_ENTITIES}",
    "conflict": f"loser_id IN {_NODES}",
    "derivation": f"derived_id IN {_NODES}",
    **dict.fromkeys(("chunk", "setting", "chain", "thought")),
    **dict.fromkeys(("network", "checkpoint", "example", "example_item")),
}


def columns(db: Database, table: str) -> list[str]:
    """Those that are stored, and not generated."""
    return [name for (name,) in db.run("SELECT name FROM pragma_table_info(?, 'main')", (table,))]

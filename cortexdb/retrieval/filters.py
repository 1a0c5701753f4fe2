"""Which memories a call may return, as SQL conditions on `node` with bound values."""

import json
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, TypedDict

from cortexdb import arguments
from cortexdb.errors import InputError
from cortexdb.settings import EVERY_NAMESPACE
from cortexdb.store.database import Database, statement
from cortexdb.store.namespaces import members

_END_OF_TIME = 1e18


class FilterArguments(TypedDict, total=False):
    conversation: str | None
    kind: str | None
    memory_type: str | None
    tags: Iterable[str] | None
    metadata: Mapping[str, Any] | None
    since: arguments.When | None
    until: arguments.When | None
    as_of: arguments.When | None
    workspace: str | None


_CHECKS: dict[str, Callable[[str, Any], Any]] = {
    "conversation": arguments.label,
    "kind": partial(arguments.choice, choices=arguments.KINDS + arguments.OWN_KINDS),
    "memory_type": partial(arguments.choice, choices=arguments.MEMORY_TYPES),
    "tags": lambda _, tags: json.dumps(arguments.tags(tags)),
    "metadata": arguments.json_object,
    "workspace": arguments.label,
}
# For each bound in time, whether a bare date stands for the end of its day.
_BOUNDS = {"as_of": True, "since": False, "until": True}
# A statement gets only the conditions that are in use, so that SQLite can choose an index for
# them. Callers' values are always bound.
_CONDITIONS = {
    "namespace": "namespace_id = (SELECT id FROM namespace WHERE name = :namespace)",
    "spaces": """namespace_id IN (
        SELECT namespace.id FROM json_each(:spaces) JOIN namespace ON name = value)""",
    "conversation": "conversation = :conversation",
    "kind": "kind = :kind",
    "memory_type": "memory_type = :memory_type",
    "since": "at >= :since",
    "until": "at <= :until",
    "as_of": "at <= :as_of",
    # Only while some version waits for its date.
    "held_at": """(chain IS NULL AND valid_until IS NULL OR forgotten_at IS NOT NULL
        OR EXISTS (SELECT 1 FROM in_force WHERE in_force.id = node.id))""",
    "tags": """id IN (
        SELECT node_id FROM tag WHERE name IN (SELECT value FROM json_each(:tags))
        GROUP BY node_id HAVING count(*) = json_array_length(:tags))""",
    "metadata": """metadata <> '{}' AND NOT EXISTS (
        SELECT 1 FROM json_each(:metadata) AS wanted WHERE NOT EXISTS (
            SELECT 1 FROM json_each(metadata) AS held
            WHERE held.key = wanted.key AND held.value IS wanted.value
              AND replace(held.type, 'real', 'integer') = replace(wanted.type, 'real', 'integer')
        ))""",
}


@dataclass(frozen=True)
class Filters:
    namespaces: list[str]
    values: dict[str, Any]  # Those in use besides the namespace, by their names in `_CONDITIONS`.
    primary: tuple[str, ...] = ()  # The namespaces that win near-ties.

    def apply(self, name: str) -> tuple[str, dict[str, Any]]:
        """The statement `sql/<name>.sql` with these conditions, and the values for them."""
        one = len(self.namespaces) == 1
        space = (
            {"namespace": self.namespaces[0]} if one else {"spaces": json.dumps(self.namespaces)}
        )
        values = space | self.values
        conditions = "".join(f"\n      AND {_CONDITIONS[key]}" for key in values)
        sql = statement(name).replace(" /* filters */", conditions)
        # Without `as_of`, a memory must be valid for all time to come.
        valid_at = values.get("as_of", _END_OF_TIME)
        return sql, {"valid_at": valid_at, "held_at": valid_at} | values


def filters(db: Database, namespace: str | list[str], where: Mapping[str, Any]) -> Filters:
    """Check the caller's filters. None, and an empty list or mapping, mean no filter."""
    values: dict[str, Any] = {}
    for name, value in where.items():
        arguments.choice("An option or filter", name, _CHECKS | _BOUNDS)
        if value is not None and name in _BOUNDS:
            values[name] = arguments.timestamp(
                name, value, end_of_day=_BOUNDS[name], zone=db.zone()
            )
        elif value is not None:
            values[name] = _CHECKS[name](name, value)
    if "as_of" not in values and db.run("SELECT 1 FROM scheduled LIMIT 1"):
        values["held_at"] = db.now()
    for name, empty in (("tags", "[]"), ("metadata", "{}")):
        if values.get(name) == empty:
            del values[name]
    if values.get("since", -math.inf) > values.get("until", math.inf):
        raise InputError("since is later than until. Swap them.")
    if "workspace" in values:
        roles = members(db, values.pop("workspace"))
        return Filters(list(roles), values, tuple(n for n in roles if roles[n] == "primary"))
    names = [namespace] if isinstance(namespace, str) else namespace
    if EVERY_NAMESPACE in names:
        return Filters([name for (name,) in db.run("SELECT name FROM namespace")], values)
    return Filters(names, values, tuple(names[:1] if names[1:] else ()))

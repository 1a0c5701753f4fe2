"""The lasting facts about a user that hold now, each in the user's own words."""

import json

from cortexdb import arguments
from cortexdb.records import Fact
from cortexdb.retrieval.filters import Filters
from cortexdb.store.database import Database
from cortexdb.store.models import to_datetime
from cortexdb.text.speakers import USER, voice_of
from cortexdb.text.terms import words


def profile(db: Database, filters: Filters, speaker: object) -> list[Fact]:
    """The latest first, and a repeated sentence once."""
    name = arguments.optional_label("speaker", speaker)
    sql, values = filters.apply("profile")
    rows = db.run(sql, values | {"namespaces": json.dumps(filters.namespaces)})
    # Where every fact has a named speaker, there is no telling which of them the user is.
    if name or any(row["voice"] == USER for row in rows):
        rows = [row for row in rows if row["voice"] == voice_of(name)]
    facts: dict[tuple[str, ...], Fact] = {}
    for id, text, at, said_by, namespace, voice in rows:
        fact = Fact(id, text, to_datetime(at), said_by, namespace)
        facts.setdefault((voice, *words(text)), fact)
    return list(facts.values())

"""Where SQL comes from: a file of `sql/`, or a peewee query."""

import re
from functools import cache
from importlib.resources import files
from typing import Any

from peewee import SQL, Model, Select, SqliteDatabase, Value, fn

# A chunk's id is its memory's id times this, plus its place in the memory. The files of `sql/`
# have it as :stride.
STRIDE = 4096

_DIALECT: Any = SqliteDatabase(None)


class Sql(str):
    """The text of a statement with named parameters, as against the name of its file."""


@cache
def source(name: str) -> str:
    """`sql/<name>.sql`, as it is written."""
    return files("cortexdb.sql").joinpath(*f"{name}.sql".split("/")).read_text("utf-8")


@cache
def filtered(name: str, parameters: tuple[str, ...]) -> Sql:
    """A file's statement, with the conditions of `sql/filters.sql` for these parameters."""
    conditions = {}
    for block in source("filters").split("\n-- :")[1:]:
        heading, _, condition = block.partition("\n")
        conditions[heading.partition(",")[0]] = condition.strip()
    chosen = "".join(f"\n      AND {conditions[each]}" for each in parameters)
    return Sql(source(name).replace(" /* filters */", chosen))


@cache
def without_layout(text: str) -> Sql:
    """apsw compiles a statement anew on every run if it is over 16 kB, comments and all."""
    code = " ".join(word for line in text.splitlines() for word in line.partition("--")[0].split())
    for mark in "(),=<>+*/&|":
        code = code.replace(f" {mark}", mark).replace(f"{mark} ", mark)
    return Sql(re.sub(" - (?!-)", "-", code).replace(" ->>", "->>"))  # "--" would open a comment.


def slot(name: str) -> Any:
    """A named parameter, for a query that is `compiled`."""
    return SQL(f":{name}")


def among(field: Any, values: Any) -> Any:
    """As `field.in_(values)`, but with one parameter, so for any number of values or a slot."""
    given = values if isinstance(values, SQL) else Value(list(values), False, unpack=False)
    return field.in_(Select([fn.json_each(given)], [SQL("value")]))


def written(query: Any) -> tuple[str, list[Any]]:
    """A peewee query's text and values."""
    text, values = _DIALECT.get_sql_context().sql(query).query()
    return text, values


def compiled(query: Any) -> Sql:
    """peewee takes 0.1 ms to write out a query, so one that every call runs is written once."""
    text, _ = _DIALECT.get_sql_context(value_literals=True).sql(query).query()
    return Sql(text)


@cache
def inserting(model: type[Model], columns: tuple[str, ...], on_conflict: str | None) -> Sql:
    query = model.insert({model._meta.columns[name]: slot(name) for name in columns})
    return compiled(query.on_conflict(on_conflict) if on_conflict else query)


@cache
def updating(model: type[Model], columns: tuple[str, ...]) -> Sql:
    changes = {model._meta.columns[name]: slot(name) for name in columns if name != "id"}
    return compiled(model.update(changes).where(model._meta.primary_key == slot("id")))

"""The peewee models of the main tables. The schema itself is in `migrations/`."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Any

from peewee import (
    AutoField,
    BooleanField,
    CompositeKey,
    Database,
    Field,
    FloatField,
    ForeignKeyField,
    IntegerField,
    Model,
    TextField,
)

from cortexdb import arguments

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def to_datetime(seconds: float) -> datetime:
    # `fromtimestamp` refuses times before 1970 on Windows.
    return _EPOCH + timedelta(seconds=seconds)


def in_zone(moment: datetime, zone: tzinfo | None) -> datetime:
    """As a clock there shows it. The first and the last day of all stay in UTC."""
    try:
        return moment.astimezone(zone or UTC)
    except OverflowError:
        return moment


class TimeField(Field):
    """Unix seconds in the file, and a `datetime` in UTC outside it."""

    def db_value(self, value: Any) -> Any:
        is_stored_form = value is None or isinstance(value, int | float)
        return value if is_stored_form else arguments.timestamp(self.name, value)

    def python_value(self, value: Any) -> datetime | None:
        return None if value is None else to_datetime(value)


class JsonField(Field):
    def python_value(self, value: Any) -> Any:
        return None if value is None else json.loads(value)


class Namespace(Model):
    id = AutoField()
    name = TextField()


class Node(Model):
    """A memory, forgotten or not."""

    id = AutoField()
    uid = TextField()
    namespace = ForeignKeyField(Namespace, backref="+")
    text = TextField()
    origin = TextField()
    confidence = FloatField()
    kind = TextField()
    memory_type = TextField()
    speaker = TextField(null=True)
    conversation = TextField(null=True)
    turn = IntegerField(null=True)
    at = TimeField()
    created_at = TimeField()
    forgotten_at = TimeField(null=True)
    dormant_at = TimeField(null=True)
    protected = BooleanField()
    valence = FloatField()
    arousal = FloatField()
    tags = JsonField()
    metadata = JsonField()
    fields = JsonField()
    key = TextField(null=True)
    valid_until = TimeField(null=True)


class Access(Model):
    """One use of a memory."""

    node = ForeignKeyField(Node, backref="+")
    number = IntegerField()
    at = TimeField()
    kind = TextField()
    weight = FloatField()

    class Meta:
        primary_key = CompositeKey("node", "number")


class Claim(Model):
    id = AutoField()
    node = ForeignKeyField(Node, backref="+")
    subject = TextField()
    predicate = TextField()
    object = TextField()
    polarity = BooleanField()
    qualifier = TextField(null=True)


class Entity(Model):
    id = AutoField()
    namespace = ForeignKeyField(Namespace, backref="+")
    name = TextField()
    type = TextField()


class Edge(Model):
    """A relation. It has no `node` if it was added by hand."""

    id = AutoField()
    source = ForeignKeyField(Entity, backref="+")
    relation = TextField()
    target = ForeignKeyField(Entity, backref="+")
    weight = FloatField()
    node = ForeignKeyField(Node, backref="+", null=True)


@dataclass(frozen=True)
class Tables:
    """The models, bound to one file."""

    namespace: type[Namespace]
    node: type[Node]
    access: type[Access]
    claim: type[Claim]
    entity: type[Entity]
    edge: type[Edge]


def bind_tables(database: Database) -> Tables:
    """Subclass each model for this file, because peewee binds a model for the whole process."""
    bound: dict[Any, Any] = {}
    for model in (Namespace, Node, Access, Claim, Entity, Edge):
        links = {
            link.name: ForeignKeyField(bound[target], column_name=link.column_name, null=link.null)
            for link, target in model._meta.refs.items()
        }
        meta = type("Meta", (), {"database": database, "table_name": model._meta.table_name})
        bound[model] = type(model.__name__, (model,), {"Meta": meta, **links})
    return Tables(*bound.values())

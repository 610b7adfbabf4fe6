"""The tables as they are after the last migration, a module for each subject.

Migrations make the schema, and a test holds it equal to what is declared here.
"""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Column,
    DateTime,
    ForeignKey,
    Identity,
    Index,
    Integer,
    MetaData,
    Table,
    text,
)
from sqlalchemy.schema import SchemaItem

metadata = MetaData(schema="epigraph")
Instant = DateTime(timezone=True)


def table(name: str, *items: SchemaItem) -> Table:
    made = Table(name, metadata, *items)
    # The migrations let Postgres name indexes, but SQLAlchemy cannot create one without a name.
    for number, each in enumerate(made.indexes):
        each.name = f"{name}_{number}"  # type: ignore[assignment]
    return made


def serial_id(kind: type[Integer] = BigInteger, *, always: bool = True) -> Column[int]:
    return Column("id", kind, Identity(always=always), primary_key=True)


def required(name: str, kind: Any, *items: SchemaItem, default: str | None = None) -> Column[Any]:
    """`default` is SQL."""
    given = None if default is None else text(default)
    return Column(name, kind, *items, nullable=False, server_default=given, autoincrement=False)


def optional(name: str, kind: Any, *items: SchemaItem) -> Column[Any]:
    return Column(name, kind, *items)


def refers_to(
    name: str, *, on_delete: str | None = "CASCADE", deferred: bool = False
) -> ForeignKey:
    initially = "DEFERRED" if deferred else None
    return ForeignKey(
        f"{name}.id", ondelete=on_delete, deferrable=deferred or None, initially=initially
    )


def index(
    columns: str, *, unique: bool = False, using: str = "btree", where: str = "", **options: str
) -> Index:
    """`columns` and `where` are SQL, and `options` are storage parameters."""
    return Index(
        "unnamed",
        text(columns),
        unique=unique,
        postgresql_using=using,
        postgresql_where=text(where) if where else None,
        postgresql_with=options,
    )

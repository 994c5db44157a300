"""How a table is declared, so that none can lack a wall, or be forgotten by an export."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from enum import StrEnum
from typing import Any, TypedDict, Unpack

from sqlalchemy import Column, ForeignKey, ForeignKeyConstraint, Index, MetaData, Table, Text
from sqlalchemy.schema import SchemaItem

from bulkhead.gateway.db.tables.columns import has_prose
from bulkhead.gateway.db.tables.handling import (
    NOTHING_SAID,
    Expires,
    Exported,
    ExportedInPart,
    Handling,
    No,
    Planted,
    Written,
)

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(referred_table_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)


class Wall(StrEnum):
    SYSTEM = "system"
    """Read before the tenant is known. It holds ids and settings, never what anybody said."""
    TENANT = "tenant"
    COMPARTMENT = "compartment"


OWNER_COLUMNS = {
    Wall.SYSTEM: (),
    Wall.TENANT: ("tenant_id",),
    Wall.COMPARTMENT: ("tenant_id", "compartment_id"),
}


def required(name: str, kind: Any = Text, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


def optional(name: str, kind: Any = Text) -> Column[Any]:
    return Column(name, kind, nullable=True)


class Options(TypedDict, total=False):
    """`Handling` explains the first three."""

    backed_up: bool
    copied_to_verify: Mapping[str, Any]
    copied_to_rehearse: bool
    sqlite_autoincrement: bool
    sqlite_with_rowid: bool


def system_table(
    name: str,
    *items: SchemaItem,
    export: ExportedInPart | No,
    places: Mapping[str, Written],
    **options: Unpack[Options],
) -> Table:
    """It holds ids and times, so it has nothing to expire and nowhere for a canary."""
    stated = Handling(export=export, retention=NOTHING_SAID, places=places, canary=NOTHING_SAID)
    return declare(name, Wall.SYSTEM, items, stated, options)


def tenant_table(
    name: str,
    *items: SchemaItem,
    export: ExportedInPart | No,
    places: Mapping[str, Written],
    canary: Planted | No,
    **options: Unpack[Options],
) -> Table:
    owner = Column("tenant_id", Text, ForeignKey("tenants.id"), nullable=False)
    retention = No("only a compartment has a retention period")
    stated = Handling(export=export, retention=retention, places=places, canary=canary)
    return declare(name, Wall.TENANT, (owner, *items), stated, options)


def compartment_table(
    name: str,
    *items: SchemaItem,
    export: Exported | No,
    retention: Expires | No,
    places: Mapping[str, Written],
    canary: Planted | No,
    **options: Unpack[Options],
) -> Table:
    """Erasure goes by the names of columns: `person_id`, `run_id`, and `trace` beside a text."""
    owners = [required(column) for column in OWNER_COLUMNS[Wall.COMPARTMENT]]
    inside = in_tenant("compartment_id", "compartments")
    stated = Handling(export=export, retention=retention, places=places, canary=canary)
    return declare(name, Wall.COMPARTMENT, (*owners, *items, inside), stated, options)


def declare(
    name: str, wall: Wall, items: Sequence[SchemaItem], stated: Handling, options: Mapping[str, Any]
) -> Table:
    for_sqlite = {key: value for key, value in options.items() if key.startswith("sqlite_")}
    stated = replace(stated, **{key: options[key] for key in options.keys() - for_sqlite})
    table = Table(name, metadata, *items, info={"wall": wall, "handling": stated}, **for_sqlite)
    stated.check(table)
    _check_prose(table, wall)
    return table


def _check_prose(table: Table, wall: Wall) -> None:
    if not has_prose(table):
        return
    if wall is Wall.SYSTEM:
        raise ValueError(f"{table.name} is outside the walls, and cannot hold what anybody wrote")
    names_people = any(key.target_fullname == "people.id" for key in table.foreign_keys)
    if names_people and "person_id" not in table.c:
        raise ValueError(f"{table.name} must call its author person_id, where erasure looks")


def in_tenant(column: str, table: str, **options: Any) -> ForeignKeyConstraint:
    """A reference that cannot point into another tenant."""
    return _reference(Wall.TENANT, column, table, options)


def in_compartment(column: str, table: str, **options: Any) -> ForeignKeyConstraint:
    """A reference that cannot point into another compartment."""
    return _reference(Wall.COMPARTMENT, column, table, options)


def _reference(
    wall: Wall, column: str, table: str, options: dict[str, Any]
) -> ForeignKeyConstraint:
    owners = OWNER_COLUMNS[wall]
    targets = [f"{table}.{name}" for name in (*owners, "id")]
    return ForeignKeyConstraint([*owners, column], targets, **options)


def partial_index(name: str, *columns: Any, where: Any, unique: bool = False) -> Index:
    """On PostgreSQL only migrations make tables. To name its dialect here would always load it."""
    return Index(name, *columns, unique=unique, sqlite_where=where)

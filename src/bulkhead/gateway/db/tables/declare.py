"""How a table is declared, so that none can lack a wall."""

from enum import StrEnum
from typing import Any

from sqlalchemy import Column, ForeignKey, ForeignKeyConstraint, MetaData, Table, Text
from sqlalchemy.schema import SchemaItem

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


def system_table(name: str, *items: SchemaItem, **options: Any) -> Table:
    return Table(name, metadata, *items, info={"wall": Wall.SYSTEM}, **options)


def tenant_table(name: str, *items: SchemaItem) -> Table:
    owner = Column("tenant_id", Text, ForeignKey("tenants.id"), nullable=False)
    return Table(name, metadata, owner, *items, info={"wall": Wall.TENANT})


def compartment_table(name: str, *items: SchemaItem, **options: Any) -> Table:
    owners = [required(column) for column in OWNER_COLUMNS[Wall.COMPARTMENT]]
    inside = in_tenant("compartment_id", "compartments")
    return Table(
        name, metadata, *owners, *items, inside, info={"wall": Wall.COMPARTMENT}, **options
    )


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

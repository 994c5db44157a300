"""Suspensions, and the names that admins give and change."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.schema import SchemaItem

from bulkhead.gateway.db.migrations.row_security import wall_by_tenant

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    _create(
        "suspensions",
        ["subject", "cause"],
        sa.Column("unit", sa.Text(), nullable=False),
        sa.Column("compartment_id", sa.Text(), nullable=True),
        sa.Column("made_by", sa.Text(), nullable=False),
        sa.Column("made_at", sa.DateTime(), nullable=False),
        _goes_with("suspensions", "compartment_id", "compartments"),
    )
    _create(
        "former_names",
        ["name"],
        sa.Column("compartment_id", sa.Text(), nullable=False),
        _goes_with("former_names", "compartment_id", "compartments"),
    )
    _create(
        "person_names",
        ["person_id"],
        sa.Column("name", sa.Text(), nullable=False),
        sa.UniqueConstraint("tenant_id", "name", name="uq_person_names_tenant_id_name"),
        _goes_with("person_names", "person_id", "people"),
    )
    _create(
        "space_names",
        ["space"],
        sa.Column("name", sa.Text(), nullable=False),
        sa.UniqueConstraint("tenant_id", "name", name="uq_space_names_tenant_id_name"),
    )


def _create(table: str, key: list[str], *items: SchemaItem) -> None:
    op.create_table(
        table,
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("tenant_id", *key)),
        *items,
        sa.PrimaryKeyConstraint("tenant_id", *key, name=f"pk_{table}"),
        sa.ForeignKeyConstraint(["tenant_id"], ["tenants.id"], name=f"fk_{table}_tenants"),
    )
    wall_by_tenant(table)


def _goes_with(table: str, column: str, parent: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(
        ["tenant_id", column],
        [f"{parent}.tenant_id", f"{parent}.id"],
        name=f"fk_{table}_{parent}",
        ondelete="CASCADE",
    )

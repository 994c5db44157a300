"""Pins. A migration takes the next free number, whichever folder it is in."""

import sqlalchemy as sa
from alembic import op

from bulkhead.gateway.db.migrations.row_security import wall_by_compartment

revision = "0020"
down_revision = "0019"


def upgrade() -> None:
    op.create_table(
        "pins",
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("compartment_id", sa.Text(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("person_id", sa.Text(), nullable=False),
        sa.Column("private_to", sa.Text()),
        sa.Column("made_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "compartment_id", "id"),
        sa.ForeignKeyConstraint(
            ["tenant_id", "compartment_id"], ["compartments.tenant_id", "compartments.id"]
        ),
        sa.ForeignKeyConstraint(["tenant_id", "person_id"], ["people.tenant_id", "people.id"]),
    )
    wall_by_compartment("pins")

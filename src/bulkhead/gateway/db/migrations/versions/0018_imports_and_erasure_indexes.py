"""Imports that are under way, and the indexes that keep each step of an erasure short."""

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"


def upgrade() -> None:
    op.create_table(
        "unfinished_imports",
        sa.Column("compartment_id", sa.Text(), nullable=False),
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("began_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["tenant_id", "compartment_id"],
            ["compartments.tenant_id", "compartments.id"],
            name="fk_unfinished_imports_compartments",
        ),
        sa.PrimaryKeyConstraint("compartment_id", name="pk_unfinished_imports"),
    )
    op.create_index("ix_copies_compartment_id", "copies", ["compartment_id"])
    op.create_index("ix_inbox_compartment_id_state", "inbox", ["compartment_id", "state"])
    op.create_index("ix_spend_person_id", "spend", ["person_id"])

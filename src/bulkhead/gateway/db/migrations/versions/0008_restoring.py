"""Restores, and what a backup needs to find every row."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "restores",
        sa.Column("restored_at", sa.DateTime(), nullable=False),
        sa.Column("taken_at", sa.DateTime(), nullable=False),
        sa.Column("resumed_at", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("restored_at", name="pk_restores"),
    )
    op.create_table(
        "former_tenants",
        sa.Column("id", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_former_tenants"),
    )
    for table in ("steps", "ledger", "outbox", "rulings"):
        op.create_index(f"ix_{table}_owner", table, ["tenant_id", "compartment_id"])

"""Tombstones, closed DMs, retention periods and unfinished scrubs."""

import sqlalchemy as sa
from alembic import op

from bulkhead.gateway.db.migrations.row_security import wall_by_tenant

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "tombstones",
        sa.Column("place", sa.Text(), nullable=False),
        sa.Column("user_id", sa.Text(), nullable=False),
        sa.Column("erased_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("place", "user_id", name="pk_tombstones"),
    )
    op.create_table(
        "closed_dms",
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("space", sa.Text(), nullable=False),
        sa.Column("user_id", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["tenant_id"], ["tenants.id"], name="fk_closed_dms_tenants"),
        sa.PrimaryKeyConstraint("tenant_id", "space", "user_id", name="pk_closed_dms"),
    )
    op.create_table(
        "retention_periods",
        sa.Column("compartment_id", sa.Text(), nullable=False),
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("days", sa.Integer(), nullable=False),
        sa.Column("due_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["tenant_id", "compartment_id"],
            ["compartments.tenant_id", "compartments.id"],
            name="fk_retention_periods_compartments",
        ),
        sa.PrimaryKeyConstraint("compartment_id", name="pk_retention_periods"),
    )
    op.create_index("ix_retention_periods_due_at", "retention_periods", ["due_at"])
    op.create_table(
        "scrubs_owed",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("since", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_scrubs_owed"),
    )
    op.create_index("ix_outbox_session_id", "outbox", ["session_id"])
    wall_by_tenant("closed_dms")

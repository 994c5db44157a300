"""Spend by the day."""

import sqlalchemy as sa
from alembic import op

from bulkhead.gateway.db.migrations.row_security import wall_by_tenant

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.create_table(
        "spend_days",
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("day", sa.Text(), nullable=False),
        sa.Column("made_in", sa.Text(), nullable=False),
        sa.Column("personal", sa.Boolean(), nullable=False),
        sa.Column("tokens", sa.BigInteger(), nullable=False),
        sa.Column("unpriced_tokens", sa.BigInteger(), nullable=False),
        sa.Column("micros", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["tenant_id"], ["tenants.id"], name="fk_spend_days_tenants"),
        sa.PrimaryKeyConstraint("tenant_id", "day", "made_in", "personal", name="pk_spend_days"),
    )
    wall_by_tenant("spend_days")

"""A compartment's plain settings for its tool servers."""

import sqlalchemy as sa
from alembic import op

from bulkhead.gateway.db.migrations.row_security import wall_by_compartment

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    op.create_table(
        "variables",
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("compartment_id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.Column("set_by", sa.Text(), nullable=False),
        sa.Column("set_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "compartment_id", "name", name="pk_variables"),
        sa.ForeignKeyConstraint(
            ["tenant_id", "compartment_id"],
            ["compartments.tenant_id", "compartments.id"],
            name="fk_variables_compartments",
        ),
    )
    wall_by_compartment("variables")

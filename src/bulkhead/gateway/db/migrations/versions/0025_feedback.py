"""Ratings, their comments, and saved test questions."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from bulkhead.gateway.db.migrations.row_security import wall_by_compartment

revision = "0025"
down_revision = "0024"


def upgrade() -> None:
    _create("ratings", sa.Column("is_good", sa.Boolean(), nullable=False), "trace", "person_id")
    _create("rating_comments", sa.Column("text", sa.Text(), nullable=False), "trace", "person_id")
    _create("saved_questions", sa.Column("text", sa.Text(), nullable=False), "trace")


def _create(name: str, content: sa.Column[Any], *key: str) -> None:
    op.create_table(
        name,
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("compartment_id", sa.Text(), nullable=False),
        sa.Column("trace", sa.Text(), nullable=False),
        sa.Column("person_id", sa.Text(), nullable=False),
        content,
        sa.Column("private_to", sa.Text()),
        sa.Column("made_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "compartment_id", *key),
        sa.ForeignKeyConstraint(
            ["tenant_id", "compartment_id"], ["compartments.tenant_id", "compartments.id"]
        ),
        sa.ForeignKeyConstraint(["tenant_id", "person_id"], ["people.tenant_id", "people.id"]),
    )
    wall_by_compartment(name)

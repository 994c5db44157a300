"""The search index. `bulkhead reindex` fills it for what was stored before."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from bulkhead.gateway.db.migrations.row_security import wall_by_compartment

revision = "0002"
down_revision = "0001"

OWNERS = ["tenant_id", "compartment_id"]
FACTS = ["length", "private_to", "session_id", "turn", "expires_at"]


def upgrade() -> None:
    op.create_table(
        "search_entries",
        *_owners("search_entries"),
        sa.Column("id", sa.BigInteger(), nullable=False),
        sa.Column("message_id", sa.BigInteger(), nullable=True),
        sa.Column("memory_id", sa.Text(), nullable=True),
        *_facts(),
        sa.Column("stamp", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("vector", sa.LargeBinary(), nullable=True),
        sa.PrimaryKeyConstraint(*OWNERS, "id", name="pk_search_entries"),
        _goes_with("search_entries", "message_id", "messages"),
        _goes_with("search_entries", "memory_id", "memories"),
    )
    op.create_index("ix_search_entries_facts", "search_entries", [*OWNERS, "id", *FACTS])
    op.create_index("ix_search_entries_message", "search_entries", [*OWNERS, "message_id"])
    op.create_index("ix_search_entries_memory", "search_entries", [*OWNERS, "memory_id"])
    op.create_index(
        "ix_search_entries_session",
        "search_entries",
        [*OWNERS, "session_id", "id", "private_to", "turn", "expires_at"],
    )
    op.create_index("ix_search_entries_model", "search_entries", [*OWNERS, "model", "id"])
    op.create_table(
        "search_postings",
        *_owners("search_postings"),
        sa.Column("term", sa.Text(), nullable=False),
        sa.Column("entry_id", sa.BigInteger(), nullable=False),
        sa.Column("times", sa.Integer(), nullable=False),
        *_facts(),
        sa.PrimaryKeyConstraint(
            *OWNERS,
            "term",
            "entry_id",
            name="pk_search_postings",
            postgresql_include=["times", *FACTS],
        ),
        _goes_with("search_postings", "entry_id", "search_entries"),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_search_postings_entry", "search_postings", [*OWNERS, "entry_id"])
    op.create_index(
        "ix_sessions_reset",
        "sessions",
        [*OWNERS, "reset_after_turn", "id"],
        sqlite_where=sa.text("reset_after_turn > 0"),
        postgresql_where=sa.text("reset_after_turn > 0"),
    )
    wall_by_compartment("search_entries", "search_postings")


def _owners(table: str) -> list[sa.schema.SchemaItem]:
    return [
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("compartment_id", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            OWNERS, ["compartments.tenant_id", "compartments.id"], name=f"fk_{table}_compartments"
        ),
    ]


def _facts() -> list[sa.Column[Any]]:
    return [
        sa.Column("length", sa.Integer(), nullable=False),
        sa.Column("private_to", sa.Text(), nullable=True),
        sa.Column("session_id", sa.Text(), nullable=True),
        sa.Column("turn", sa.BigInteger(), nullable=True),
        sa.Column("expires_at", sa.DateTime(), nullable=True),
    ]


def _goes_with(table: str, column: str, source: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(
        [*OWNERS, column],
        [f"{source}.{name}" for name in (*OWNERS, "id")],
        name=f"fk_{table}_{source}",
        ondelete="CASCADE",
    )

"""Documents, collections with their readers, grounded profiles, and the passages of a turn."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from bulkhead.gateway.db.migrations.row_security import wall_by_compartment, wall_by_tenant

revision = "0026"
down_revision = "0025"

_OWNERS = ("tenant_id", "compartment_id")


def _texts(*names: str, nullable: bool = False) -> list[sa.Column[Any]]:
    return [sa.Column(name, sa.Text(), nullable=nullable) for name in names]


def _tenant() -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(["tenant_id"], ["tenants.id"])


def _in_tenant(column: str, table: str, **options: Any) -> sa.ForeignKeyConstraint:
    targets = [f"{table}.tenant_id", f"{table}.id"]
    return sa.ForeignKeyConstraint(["tenant_id", column], targets, **options)


def upgrade() -> None:
    _for_compartments()
    _for_tenants()
    wall_by_compartment("knowledge_documents", "passages_shown")
    wall_by_tenant("collections", "collection_readers", "collection_documents", "grounded_profiles")


def _for_compartments() -> None:
    op.create_table(
        "knowledge_documents",
        *_texts(*_OWNERS, "id", "name", "title", "media_type"),
        sa.Column("size", sa.Integer(), nullable=False),
        *_texts("sha256"),
        *_texts("private_to", nullable=True),
        sa.Column("made_at", sa.DateTime(), nullable=False),
        sa.Column("is_indexed", sa.Boolean(), nullable=False),
        *_texts("text"),
        sa.PrimaryKeyConstraint(*_OWNERS, "id"),
        _in_tenant("compartment_id", "compartments"),
    )
    op.create_index("ix_knowledge_documents_name", "knowledge_documents", [*_OWNERS, "name"])
    op.create_table(
        "passages_shown",
        *_texts(*_OWNERS, "run_id"),
        sa.Column("number", sa.Integer(), nullable=False),
        *_texts("collection", nullable=True),
        *_texts("document"),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint(*_OWNERS, "run_id", "number"),
        _in_tenant("compartment_id", "compartments"),
        sa.ForeignKeyConstraint(
            [*_OWNERS, "run_id"], ["runs.tenant_id", "runs.compartment_id", "runs.id"]
        ),
    )


def _for_tenants() -> None:
    op.create_table(
        "collections",
        *_texts("tenant_id", "id", "name", "kind", "location"),
        sa.Column("tried_at", sa.DateTime()),
        sa.Column("synced_at", sa.DateTime()),
        *_texts("problem", nullable=True),
        sa.PrimaryKeyConstraint("tenant_id", "id"),
        sa.UniqueConstraint("tenant_id", "name"),
        _tenant(),
    )
    op.create_table(
        "collection_readers",
        *_texts(*_OWNERS, "collection_id", "made_by"),
        sa.Column("made_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint(*_OWNERS, "collection_id"),
        _tenant(),
        _in_tenant("collection_id", "collections", ondelete="CASCADE"),
        _in_tenant("compartment_id", "compartments"),
    )
    op.create_index(
        "ix_collection_readers_tenant_id_collection_id",
        "collection_readers",
        ["tenant_id", "collection_id"],
    )
    op.create_table(
        "collection_documents",
        *_texts("tenant_id", "id", "collection_id", "name", "title"),
        *_texts("link", nullable=True),
        *_texts("stamp", "sha256"),
        sa.Column("is_indexed", sa.Boolean(), nullable=False),
        *_texts("problem", nullable=True),
        sa.PrimaryKeyConstraint("tenant_id", "id"),
        sa.UniqueConstraint("tenant_id", "collection_id", "name"),
        _tenant(),
        _in_tenant("collection_id", "collections", ondelete="CASCADE"),
    )
    op.create_table(
        "grounded_profiles",
        *_texts("tenant_id", "profile_id"),
        sa.PrimaryKeyConstraint("tenant_id", "profile_id"),
        _tenant(),
        _in_tenant("profile_id", "profiles", ondelete="CASCADE"),
    )

"""Blocks, consults and teams."""

import sqlalchemy as sa
from alembic import op

from bulkhead.gateway.db.migrations.row_security import wall_by_compartment, wall_by_tenant

revision = "0004"
down_revision = "0003"


SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "blocks",
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), nullable=False),
        sa.Column("example", sa.Text(), nullable=False),
        sa.Column("size_limit", sa.Integer(), nullable=False),
        sa.Column("review", sa.Boolean(), nullable=False),
        sa.Column("stale_days", sa.Integer(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["tenant_id"], ["tenants.id"], name="fk_blocks_tenants"),
        sa.PrimaryKeyConstraint("tenant_id", "id", name="pk_blocks"),
        sa.UniqueConstraint("tenant_id", "label", name="uq_blocks_tenant_id_label"),
    )
    op.create_table(
        "block_versions",
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("block_id", sa.Text(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("person_id", sa.Text(), nullable=True),
        sa.Column("profile", sa.Text(), nullable=True),
        sa.Column("trace", sa.Text(), nullable=True),
        sa.Column("made_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["tenant_id", "block_id"],
            ["blocks.tenant_id", "blocks.id"],
            name="fk_block_versions_blocks",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["tenant_id", "person_id"],
            ["people.tenant_id", "people.id"],
            name="fk_block_versions_people",
        ),
        sa.ForeignKeyConstraint(["tenant_id"], ["tenants.id"], name="fk_block_versions_tenants"),
        sa.PrimaryKeyConstraint("tenant_id", "block_id", "version", name="pk_block_versions"),
    )
    op.create_table(
        "block_holders",
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("block_id", sa.Text(), nullable=False),
        sa.Column("compartment_id", sa.Text(), nullable=False),
        sa.Column("profile_id", sa.Text(), nullable=False),
        sa.Column("writes", sa.Boolean(), nullable=False),
        sa.Column("outsiders", sa.Boolean(), nullable=False),
        sa.Column("detached", sa.Boolean(), nullable=False),
        sa.Column("made_by", sa.Text(), nullable=False),
        sa.Column("made_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["tenant_id", "block_id"],
            ["blocks.tenant_id", "blocks.id"],
            name="fk_block_holders_blocks",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["tenant_id", "compartment_id"],
            ["compartments.tenant_id", "compartments.id"],
            name="fk_block_holders_compartments",
        ),
        sa.ForeignKeyConstraint(["tenant_id"], ["tenants.id"], name="fk_block_holders_tenants"),
        sa.PrimaryKeyConstraint(
            "tenant_id", "compartment_id", "block_id", "profile_id", name="pk_block_holders"
        ),
    )
    op.create_index(
        "ix_block_holders_tenant_id_block_id", "block_holders", ["tenant_id", "block_id"]
    )
    op.create_index(
        "uq_block_holders_one_writer",
        "block_holders",
        ["tenant_id", "block_id"],
        unique=True,
        sqlite_where=sa.text("writes"),
        postgresql_where=sa.text("writes"),
    )
    op.create_table(
        "blocks_shown",
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("compartment_id", sa.Text(), nullable=False),
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("block_id", sa.Text(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("told_of", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(
            ["tenant_id", "compartment_id", "run_id"],
            ["runs.tenant_id", "runs.compartment_id", "runs.id"],
            name="fk_blocks_shown_runs",
        ),
        sa.ForeignKeyConstraint(
            ["tenant_id", "compartment_id"],
            ["compartments.tenant_id", "compartments.id"],
            name="fk_blocks_shown_compartments",
        ),
        sa.PrimaryKeyConstraint(
            "tenant_id", "compartment_id", "run_id", "block_id", name="pk_blocks_shown"
        ),
    )
    op.add_column("bindings", sa.Column("bound_by", sa.Text(), nullable=True))
    op.add_column("bindings", sa.Column("bound_at", sa.DateTime(), nullable=True))
    op.add_column("profile_versions", sa.Column("consults", sa.JSON(), nullable=True))
    op.add_column("profile_versions", sa.Column("team", sa.JSON(), nullable=True))
    op.add_column("runs", sa.Column("parent_id", sa.Text(), nullable=True))
    op.add_column("runs", sa.Column("question_id", SERIAL, nullable=True))
    wall_by_tenant("blocks", "block_versions", "block_holders")
    wall_by_compartment("blocks_shown")

"""Links between a person's accounts, and the codes that make them."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.schema import SchemaItem

from bulkhead.gateway.db.migrations.row_security import wall_by_tenant

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    _one_row_a_person(
        "links",
        sa.Column("partner_id", sa.Text(), nullable=True),
        sa.Column("borrows", sa.Boolean(), nullable=False),
        sa.Column("moved_at", sa.DateTime(), nullable=True),
        sa.UniqueConstraint("tenant_id", "partner_id", name="uq_links_tenant_id_partner_id"),
        _to_person("partner_id", "fk_links_partner"),
    )
    _one_row_a_person(
        "link_codes",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("code_hash", sa.Text(), nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.Column("answerer_id", sa.Text(), nullable=True),
        sa.Column("agreed", sa.Boolean(), nullable=False),
        sa.UniqueConstraint("tenant_id", "code_hash", name="uq_link_codes_tenant_id_code_hash"),
        _to_person("answerer_id", "fk_link_codes_answerer"),
    )
    _one_row_a_person(
        "wrong_codes",
        sa.Column("tries", sa.Integer(), nullable=False),
        sa.Column("counted_until", sa.DateTime(), nullable=False),
    )


def _one_row_a_person(table: str, *items: SchemaItem) -> None:
    op.create_table(
        table,
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("person_id", sa.Text(), nullable=False),
        *items,
        sa.PrimaryKeyConstraint("tenant_id", "person_id", name=f"pk_{table}"),
        sa.ForeignKeyConstraint(["tenant_id"], ["tenants.id"], name=f"fk_{table}_tenants"),
        _to_person("person_id", f"fk_{table}_people"),
    )
    wall_by_tenant(table)


def _to_person(column: str, name: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(
        ["tenant_id", column], ["people.tenant_id", "people.id"], name=name, ondelete="CASCADE"
    )

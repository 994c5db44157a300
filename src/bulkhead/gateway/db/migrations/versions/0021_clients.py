"""Templates, a compartment's own voice, review and handoff."""

import sqlalchemy as sa
from alembic import op

from bulkhead.gateway.db.migrations.row_security import wall_by_compartment, wall_by_tenant

revision = "0021"
down_revision = "0020"


def upgrade() -> None:
    op.add_column("bindings", sa.Column("handed_off_in", sa.Integer(), nullable=True))
    op.add_column("bindings", sa.Column("template", sa.Text(), nullable=True))
    op.add_column("outbox", sa.Column("appearance", sa.JSON(), nullable=True))
    op.add_column("outbox", sa.Column("staff_place", sa.Text(), nullable=True))
    op.create_table(
        "templates",
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("fields", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "name", name="pk_templates"),
        sa.ForeignKeyConstraint(["tenant_id"], ["tenants.id"], name="fk_templates_tenants"),
    )
    wall_by_tenant("templates")
    op.create_table(
        "staff_places",
        *_owners("staff_places"),
        sa.Column("place", sa.Text(), nullable=False),
        sa.Column("review", sa.Boolean(), nullable=False),
        sa.Column("handoff", sa.Boolean(), nullable=False),
        sa.Column("set_by", sa.Text(), nullable=False),
        sa.Column("set_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "compartment_id", name="pk_staff_places"),
        sa.ForeignKeyConstraint(["tenant_id"], ["tenants.id"], name="fk_staff_places_tenants"),
    )
    wall_by_tenant("staff_places")
    op.create_table(
        "voices",
        *_owners("voices"),
        sa.Column("instructions", sa.Text(), nullable=False),
        sa.Column("display_name", sa.Text(), nullable=False),
        sa.Column("picture", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "compartment_id", name="pk_voices"),
    )
    wall_by_compartment("voices")
    op.create_table(
        "held_answers",
        *_owners("held_answers"),
        sa.Column("trace", sa.Text(), nullable=False),
        sa.Column("turn", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("person_id", sa.Text(), nullable=False),
        sa.Column("conversation", sa.Text(), nullable=False),
        sa.Column("epoch", sa.Integer(), nullable=False),
        sa.Column("private_to", sa.Text(), nullable=True),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("held_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "compartment_id", "trace", name="pk_held_answers"),
        sa.ForeignKeyConstraint(
            ["tenant_id", "person_id"],
            ["people.tenant_id", "people.id"],
            name="fk_held_answers_people",
        ),
    )
    wall_by_compartment("held_answers")
    op.create_table(
        "handoffs",
        *_owners("handoffs"),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("conversation", sa.Text(), nullable=False),
        sa.Column("epoch", sa.Integer(), nullable=False),
        sa.Column("called_by", sa.Text(), nullable=False),
        sa.Column("made_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "compartment_id", "id", name="pk_handoffs"),
    )
    wall_by_compartment("handoffs")


def _owners(table: str) -> list[sa.schema.SchemaItem]:
    return [
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("compartment_id", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["tenant_id", "compartment_id"],
            ["compartments.tenant_id", "compartments.id"],
            name=f"fk_{table}_compartments",
        ),
    ]

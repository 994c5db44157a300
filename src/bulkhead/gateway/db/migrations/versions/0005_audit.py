"""The audit record, which takes over from the table of routing decisions."""

import sqlalchemy as sa
from alembic import op

from bulkhead.gateway.db.migrations.row_security import wall_by_tenant

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.drop_table("decisions")
    op.create_table(
        "audit",
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("space", sa.Text(), nullable=True),
        sa.Column("place", sa.Text(), nullable=True),
        sa.Column("compartment_id", sa.Text(), nullable=True),
        sa.Column("personal", sa.Boolean(), nullable=False),
        sa.Column("trace", sa.Text(), nullable=True),
        sa.Column("details", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_audit"),
        sqlite_autoincrement=True,
    )
    for columns in (
        ["tenant_id", "id"],
        ["tenant_id", "place", "id"],
        ["tenant_id", "compartment_id", "id"],
        ["tenant_id", "kind", "action", "id"],
        ["tenant_id", "trace"],
    ):
        op.create_index(f"ix_audit_{'_'.join(columns)}", "audit", columns)
    wall_by_tenant("audit")
    # SQLite has no roles to withhold the rights from.
    if op.get_bind().dialect.name == "sqlite":
        for change in ("update", "delete"):
            op.execute(
                f"CREATE TRIGGER audit_no_{change} BEFORE {change} ON audit "
                "BEGIN SELECT RAISE(ABORT, 'the audit record is append-only'); END"
            )

"""A run's rows are found without reading those of its whole compartment."""

from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    for table in ("steps", "ledger", "rulings"):
        op.drop_index(f"ix_{table}_run_id", table)
        op.create_index(f"ix_{table}_run", table, ["tenant_id", "compartment_id", "run_id"])

"""Which blocks and collections a compartment has from its template."""

import sqlalchemy as sa
from alembic import op

revision = "0027"
down_revision = "0026"


def upgrade() -> None:
    for table in ("block_holders", "collection_readers"):
        op.add_column(table, sa.Column("from_template", sa.Boolean(), nullable=True))

"""What `serve` saw of a message's place and speaker, for a worker to compare."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("inbox", sa.Column("seen", sa.Text(), nullable=True))

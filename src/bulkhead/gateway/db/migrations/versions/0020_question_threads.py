"""Whether a binding opens a thread for each question."""

import sqlalchemy as sa
from alembic import op

revision = "0020"
down_revision = "0019"


def upgrade() -> None:
    op.add_column("bindings", sa.Column("threads", sa.Boolean(), nullable=True))

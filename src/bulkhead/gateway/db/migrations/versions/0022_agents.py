"""A profile may be answered for by an agent of the operator's."""

import sqlalchemy as sa
from alembic import op

revision = "0022"
down_revision = "0021"


def upgrade() -> None:
    op.add_column("profile_versions", sa.Column("agent", sa.JSON(), nullable=True))

"""A profile may be answered for by an agent of the operator's."""

import sqlalchemy as sa
from alembic import op

revision = "0024"
down_revision = "0023"


def upgrade() -> None:
    op.add_column("profile_versions", sa.Column("agent", sa.JSON(), nullable=True))

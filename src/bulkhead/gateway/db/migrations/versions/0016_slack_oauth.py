"""Installations under way, those of whole Grid organisations, and tokens that rotate."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.add_column("installations", sa.Column("organisation", sa.Text(), nullable=True))
    op.add_column("installations", sa.Column("renewing_until", sa.DateTime(), nullable=True))
    op.create_table(
        "install_states",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("digest", name="pk_install_states"),
    )
    op.create_index("ix_install_states_expires_at", "install_states", ["expires_at"])

"""Messages that wait for a platform, how far each platform was heard, and channels' categories."""

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"


def upgrade() -> None:
    op.create_table(
        "waiting_messages",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("conversation", sa.Text(), nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("message_id", sa.Text(), nullable=False),
        sa.Column("user_id", sa.Text(), nullable=False),
        sa.Column("sent_at", sa.DateTime(), nullable=False),
        sa.Column("is_addressed", sa.Boolean(), nullable=False),
        sa.Column("failure", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_waiting_messages"),
    )
    op.create_table(
        "listening",
        sa.Column("platform", sa.Text(), nullable=False),
        sa.Column("heard_until", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("platform", name="pk_listening"),
    )
    op.create_table(
        "channel_categories",
        sa.Column("channel", sa.Text(), nullable=False),
        sa.Column("category", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("channel", name="pk_channel_categories"),
    )

"""A file names the run that made it, so that an erasure can follow a person's words into it."""

import sqlalchemy as sa
from alembic import op

revision = "0028"
down_revision = "0027"


def upgrade() -> None:
    op.add_column("files", sa.Column("trace", sa.Text(), nullable=True))
    op.create_index("ix_files_trace", "files", ["tenant_id", "compartment_id", "trace"])

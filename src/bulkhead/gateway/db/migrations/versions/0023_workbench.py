"""The workbench's files and code, and skills."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from bulkhead.gateway.db.migrations.row_security import wall_by_compartment, wall_by_tenant

revision = "0023"
down_revision = "0022"

_TENANT = ["tenant_id"]
_COMPARTMENT = ["tenant_id", "compartment_id"]


def _texts(*names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, sa.Text(), nullable=False) for name in names]


def _reference(
    table: str, owners: list[str], column: str, target: str, key: str = "id", **options: Any
) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(
        [*owners, column],
        [f"{target}.{name}" for name in (*owners, key)],
        name=f"fk_{table}_{target}",
        **options,
    )


def upgrade() -> None:
    op.create_table(
        "working_files",
        *_texts(*_COMPARTMENT, "session_id", "path", "person_id", "trace"),
        sa.Column("made_at", sa.DateTime(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("file_id", sa.Text()),
        sa.Column("content", sa.LargeBinary()),
        sa.PrimaryKeyConstraint(*_COMPARTMENT, "session_id", "path", name="pk_working_files"),
        _reference("working_files", _COMPARTMENT, "session_id", "sessions", ondelete="CASCADE"),
        _reference("working_files", _TENANT, "person_id", "people"),
        _reference("working_files", _TENANT, "compartment_id", "compartments"),
    )
    op.create_table(
        "code_runs",
        *_texts(*_COMPARTMENT, "id", "run_id", "trace"),
        sa.Column("made_at", sa.DateTime(), nullable=False),
        *_texts("code"),
        sa.PrimaryKeyConstraint(*_COMPARTMENT, "id", name="pk_code_runs"),
        _reference("code_runs", _COMPARTMENT, "run_id", "runs", ondelete="CASCADE"),
        _reference("code_runs", _TENANT, "compartment_id", "compartments"),
    )
    op.create_index("ix_code_runs_run_id", "code_runs", ["run_id"])
    op.create_table(
        "skills",
        *_texts(*_TENANT, "name", "folder", "description"),
        sa.PrimaryKeyConstraint(*_TENANT, "name", name="pk_skills"),
        _reference("skills", [], "tenant_id", "tenants"),
    )
    op.create_table(
        "profile_skills",
        *_texts(*_TENANT, "profile_id", "skill"),
        sa.PrimaryKeyConstraint(*_TENANT, "profile_id", "skill", name="pk_profile_skills"),
        _reference("profile_skills", [], "tenant_id", "tenants"),
        _reference("profile_skills", _TENANT, "profile_id", "profiles", ondelete="CASCADE"),
        _reference("profile_skills", _TENANT, "skill", "skills", "name", ondelete="CASCADE"),
    )
    op.create_table(
        "compartment_skills",
        *_texts(*_COMPARTMENT, "skill"),
        sa.PrimaryKeyConstraint(*_COMPARTMENT, "skill", name="pk_compartment_skills"),
        _reference("compartment_skills", _TENANT, "compartment_id", "compartments"),
        _reference("compartment_skills", _TENANT, "skill", "skills", "name", ondelete="CASCADE"),
    )
    for table in "skills", "profile_skills":
        wall_by_tenant(table)
    for table in "working_files", "code_runs", "compartment_skills":
        wall_by_compartment(table)

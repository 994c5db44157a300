"""Tools, secrets, files, schedules and spend."""

import sqlalchemy as sa
from alembic import op

from bulkhead.gateway.db.migrations.row_security import wall_by_compartment, wall_by_tenant

revision = "0003"
down_revision = "0002"

SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "reservations",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("tokens", sa.BigInteger(), nullable=False),
        sa.Column("unpriced_tokens", sa.BigInteger(), nullable=False),
        sa.Column("micros", sa.BigInteger(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", "subject", name="pk_reservations"),
    )
    op.create_table(
        "caps",
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("micros", sa.BigInteger(), nullable=True),
        sa.Column("tokens", sa.BigInteger(), nullable=True),
        sa.ForeignKeyConstraint(["tenant_id"], ["tenants.id"], name="fk_caps_tenants"),
        sa.PrimaryKeyConstraint("tenant_id", "subject", name="pk_caps"),
    )
    op.create_table(
        "spend_totals",
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("month", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("tokens", sa.BigInteger(), nullable=False),
        sa.Column("unpriced_tokens", sa.BigInteger(), nullable=False),
        sa.Column("micros", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["tenant_id"], ["tenants.id"], name="fk_spend_totals_tenants"),
        sa.PrimaryKeyConstraint("tenant_id", "month", "subject", name="pk_spend_totals"),
    )
    op.create_table(
        "tool_servers",
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("definition", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["tenant_id"], ["tenants.id"], name="fk_tool_servers_tenants"),
        sa.PrimaryKeyConstraint("tenant_id", "name", name="pk_tool_servers"),
    )
    op.create_table(
        "person_policies",
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("person_id", sa.Text(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("rules", sa.JSON(), nullable=False),
        sa.Column("made_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["tenant_id", "person_id"],
            ["people.tenant_id", "people.id"],
            name="fk_person_policies_people",
        ),
        sa.ForeignKeyConstraint(["tenant_id"], ["tenants.id"], name="fk_person_policies_tenants"),
        sa.PrimaryKeyConstraint("tenant_id", "person_id", "version", name="pk_person_policies"),
    )
    op.create_table(
        "cached_results",
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("compartment_id", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("person_id", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["tenant_id", "compartment_id"],
            ["compartments.tenant_id", "compartments.id"],
            name="fk_cached_results_compartments",
        ),
        sa.ForeignKeyConstraint(
            ["tenant_id", "person_id"],
            ["people.tenant_id", "people.id"],
            name="fk_cached_results_people",
        ),
        sa.PrimaryKeyConstraint("tenant_id", "compartment_id", "key", name="pk_cached_results"),
    )
    op.create_table(
        "files",
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("compartment_id", sa.Text(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("media_type", sa.Text(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.Column("person_id", sa.Text(), nullable=False),
        sa.Column("source_key", sa.Text(), nullable=True),
        sa.Column("private_to", sa.Text(), nullable=True),
        sa.Column("made_at", sa.DateTime(), nullable=False),
        sa.Column("characters", sa.Integer(), nullable=False),
        sa.Column("indexed", sa.Integer(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["tenant_id", "compartment_id"],
            ["compartments.tenant_id", "compartments.id"],
            name="fk_files_compartments",
        ),
        sa.ForeignKeyConstraint(
            ["tenant_id", "person_id"], ["people.tenant_id", "people.id"], name="fk_files_people"
        ),
        sa.PrimaryKeyConstraint("tenant_id", "compartment_id", "id", name="pk_files"),
    )
    op.create_table(
        "schedules",
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("compartment_id", sa.Text(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("person_id", sa.Text(), nullable=False),
        sa.Column("owner", sa.Text(), nullable=False),
        sa.Column("task", sa.Text(), nullable=False),
        sa.Column("cron", sa.Text(), nullable=True),
        sa.Column("zone", sa.Text(), nullable=False),
        sa.Column("needs", sa.JSON(), nullable=False),
        sa.Column("conversation", sa.Text(), nullable=False),
        sa.Column("private_to", sa.Text(), nullable=True),
        sa.Column("made_at", sa.DateTime(), nullable=False),
        sa.Column("last_due_at", sa.DateTime(), nullable=True),
        sa.Column("last_refusal", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["tenant_id", "compartment_id"],
            ["compartments.tenant_id", "compartments.id"],
            name="fk_schedules_compartments",
        ),
        sa.ForeignKeyConstraint(
            ["tenant_id", "person_id"],
            ["people.tenant_id", "people.id"],
            name="fk_schedules_people",
        ),
        sa.PrimaryKeyConstraint("tenant_id", "compartment_id", "id", name="pk_schedules"),
    )
    op.create_table(
        "secrets",
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("compartment_id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("key_id", sa.Text(), nullable=False),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
        sa.Column("stamp", sa.Text(), nullable=False),
        sa.Column("set_by", sa.Text(), nullable=False),
        sa.Column("set_at", sa.DateTime(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(
            ["tenant_id", "compartment_id"],
            ["compartments.tenant_id", "compartments.id"],
            name="fk_secrets_compartments",
        ),
        sa.PrimaryKeyConstraint("tenant_id", "compartment_id", "name", name="pk_secrets"),
    )
    op.create_table(
        "spend",
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("compartment_id", sa.Text(), nullable=False),
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("trace", sa.Text(), nullable=False),
        sa.Column("person_id", sa.Text(), nullable=True),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("month", sa.Text(), nullable=False),
        sa.Column("input_tokens", sa.BigInteger(), nullable=False),
        sa.Column("output_tokens", sa.BigInteger(), nullable=False),
        sa.Column("micros", sa.BigInteger(), nullable=True),
        sa.Column("made_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["tenant_id", "compartment_id"],
            ["compartments.tenant_id", "compartments.id"],
            name="fk_spend_compartments",
        ),
        sa.ForeignKeyConstraint(
            ["tenant_id", "person_id"], ["people.tenant_id", "people.id"], name="fk_spend_people"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_spend"),
    )
    op.create_index("ix_spend_compartment_id_month", "spend", ["compartment_id", "month"])
    op.create_index("ix_spend_trace", "spend", ["trace"])
    op.create_table(
        "tool_policies",
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("compartment_id", sa.Text(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("rules", sa.JSON(), nullable=False),
        sa.Column("made_by", sa.Text(), nullable=False),
        sa.Column("made_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["tenant_id", "compartment_id"],
            ["compartments.tenant_id", "compartments.id"],
            name="fk_tool_policies_compartments",
        ),
        sa.PrimaryKeyConstraint("tenant_id", "compartment_id", "version", name="pk_tool_policies"),
    )
    op.create_table(
        "timers",
        sa.Column("schedule_id", sa.Text(), nullable=False),
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("compartment_id", sa.Text(), nullable=False),
        sa.Column("epoch", sa.Integer(), nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("user_id", sa.Text(), nullable=False),
        sa.Column("due_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["tenant_id", "compartment_id", "schedule_id"],
            ["schedules.tenant_id", "schedules.compartment_id", "schedules.id"],
            name="fk_timers_schedules",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("schedule_id", name="pk_timers"),
    )
    op.create_index("ix_timers_due_at", "timers", ["due_at"])
    op.create_table(
        "approvals",
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("compartment_id", sa.Text(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("session_id", sa.Text(), nullable=False),
        sa.Column("turn", SERIAL, nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("person_id", sa.Text(), nullable=False),
        sa.Column("tool", sa.Text(), nullable=False),
        sa.Column("arguments", sa.JSON(), nullable=False),
        sa.Column("question", sa.Text(), nullable=False),
        sa.Column("asker_is_staff", sa.Boolean(), nullable=False),
        sa.Column("approvers", sa.JSON(), nullable=False),
        sa.Column("needs_admin", sa.Boolean(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("decided_by", sa.Text(), nullable=True),
        sa.Column("carried_out", sa.Boolean(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["tenant_id", "compartment_id", "run_id"],
            ["runs.tenant_id", "runs.compartment_id", "runs.id"],
            name="fk_approvals_runs",
        ),
        sa.ForeignKeyConstraint(
            ["tenant_id", "compartment_id", "session_id"],
            ["sessions.tenant_id", "sessions.compartment_id", "sessions.id"],
            name="fk_approvals_sessions",
        ),
        sa.ForeignKeyConstraint(
            ["tenant_id", "compartment_id"],
            ["compartments.tenant_id", "compartments.id"],
            name="fk_approvals_compartments",
        ),
        sa.ForeignKeyConstraint(
            ["tenant_id", "person_id"],
            ["people.tenant_id", "people.id"],
            name="fk_approvals_people",
        ),
        sa.PrimaryKeyConstraint("tenant_id", "compartment_id", "id", name="pk_approvals"),
    )
    op.create_index("ix_approvals_run_id", "approvals", ["run_id"])
    op.create_index("ix_approvals_session_id", "approvals", ["session_id"])
    op.create_table(
        "long_results",
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("compartment_id", sa.Text(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["tenant_id", "compartment_id", "run_id"],
            ["runs.tenant_id", "runs.compartment_id", "runs.id"],
            name="fk_long_results_runs",
        ),
        sa.ForeignKeyConstraint(
            ["tenant_id", "compartment_id"],
            ["compartments.tenant_id", "compartments.id"],
            name="fk_long_results_compartments",
        ),
        sa.PrimaryKeyConstraint("tenant_id", "compartment_id", "id", name="pk_long_results"),
    )
    op.create_index("ix_long_results_run_id", "long_results", ["run_id"])
    op.create_table(
        "rulings",
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("compartment_id", sa.Text(), nullable=False),
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("tool", sa.Text(), nullable=False),
        sa.Column("verdict", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("profile", sa.Text(), nullable=False),
        sa.Column("rule", sa.Text(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("made_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["tenant_id", "compartment_id", "run_id"],
            ["runs.tenant_id", "runs.compartment_id", "runs.id"],
            name="fk_rulings_runs",
        ),
        sa.ForeignKeyConstraint(
            ["tenant_id", "compartment_id"],
            ["compartments.tenant_id", "compartments.id"],
            name="fk_rulings_compartments",
        ),
        sa.PrimaryKeyConstraint("id", name="pk_rulings"),
    )
    op.create_index("ix_rulings_run_id", "rulings", ["run_id"])
    op.add_column("inbox", sa.Column("parked_until", sa.DateTime(), nullable=True))
    op.add_column("inbox", sa.Column("schedule_id", sa.Text(), nullable=True))
    op.add_column("ledger", sa.Column("hash_before", sa.Text(), nullable=True))
    op.add_column("ledger", sa.Column("hash_after", sa.Text(), nullable=True))
    op.add_column("outbox", sa.Column("file_id", sa.Text(), nullable=True))
    op.add_column("profile_versions", sa.Column("tools", sa.JSON(), nullable=True))
    op.add_column("profile_versions", sa.Column("approvers", sa.JSON(), nullable=True))
    wall_by_tenant("caps", "spend_totals", "tool_servers", "person_policies")
    wall_by_compartment(
        "cached_results",
        "files",
        "schedules",
        "secrets",
        "spend",
        "tool_policies",
        "approvals",
        "long_results",
        "rulings",
    )

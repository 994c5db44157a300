"""The first schema."""

import sqlalchemy as sa
from alembic import op

from bulkhead.gateway.db.migrations.row_security import wall_by_compartment, wall_by_tenant

revision = "0001"
down_revision = None

SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "bookmarks",
        sa.Column("conversation", sa.Text(), nullable=False),
        sa.Column("message_id", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("conversation", name="pk_bookmarks"),
    )
    op.create_table(
        "claims",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("conversation", sa.Text(), nullable=False),
        sa.Column("position", sa.Text(), nullable=False),
        sa.Column("message_id", sa.Text(), nullable=False),
        sa.Column("accepted", sa.Boolean(), nullable=False),
        sa.Column("sent_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_claims"),
    )
    op.create_index("ix_claims_conversation_position", "claims", ["conversation", "position"])
    op.create_index("ix_claims_sent_at", "claims", ["sent_at"])
    op.create_table(
        "notices",
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("told_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("subject", name="pk_notices"),
    )
    op.create_table(
        "tenants",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("admin_space", sa.Text(), nullable=False),
        sa.Column("admins", sa.JSON(), nullable=False),
        sa.Column("staff_roles", sa.JSON(), nullable=False),
        sa.Column("models", sa.JSON(), nullable=False),
        sa.Column("last_epoch", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_tenants"),
        sa.UniqueConstraint("name", name="uq_tenants_name"),
    )
    op.create_table(
        "decisions",
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("made_at", sa.DateTime(), nullable=False),
        sa.Column("channel", sa.Text(), nullable=False),
        sa.Column("user_id", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("chain", sa.JSON(), nullable=False),
        sa.Column("trace", sa.Text(), nullable=True),
        sa.Column("compartment_id", sa.Text(), nullable=True),
        sa.Column("profile_id", sa.Text(), nullable=True),
        sa.Column("epoch", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(["tenant_id"], ["tenants.id"], name="fk_decisions_tenants"),
        sa.PrimaryKeyConstraint("id", name="pk_decisions"),
    )
    op.create_index(
        "ix_decisions_tenant_id_channel_id", "decisions", ["tenant_id", "channel", "id"]
    )
    op.create_table(
        "people",
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["tenant_id"], ["tenants.id"], name="fk_people_tenants"),
        sa.PrimaryKeyConstraint("tenant_id", "id", name="pk_people"),
    )
    op.create_table(
        "profiles",
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["tenant_id"], ["tenants.id"], name="fk_profiles_tenants"),
        sa.PrimaryKeyConstraint("tenant_id", "id", name="pk_profiles"),
        sa.UniqueConstraint("tenant_id", "name", name="uq_profiles_tenant_id_name"),
    )
    op.create_table(
        "spaces",
        sa.Column("space", sa.Text(), nullable=False),
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["tenant_id"], ["tenants.id"], name="fk_spaces_tenants"),
        sa.PrimaryKeyConstraint("space", name="pk_spaces"),
    )
    op.create_index("ix_spaces_tenant_id", "spaces", ["tenant_id"])
    op.create_table(
        "stewards",
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("channel", sa.Text(), nullable=False),
        sa.Column("user_id", sa.Text(), nullable=False),
        sa.Column("seen_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["tenant_id"], ["tenants.id"], name="fk_stewards_tenants"),
        sa.PrimaryKeyConstraint("tenant_id", "channel", "user_id", name="pk_stewards"),
    )
    op.create_table(
        "compartments",
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("audience", sa.Text(), nullable=True),
        sa.Column("made_in", sa.Text(), nullable=False),
        sa.Column("owner_id", sa.Text(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["tenant_id", "owner_id"],
            ["people.tenant_id", "people.id"],
            name="fk_compartments_people",
        ),
        sa.ForeignKeyConstraint(["tenant_id"], ["tenants.id"], name="fk_compartments_tenants"),
        sa.PrimaryKeyConstraint("tenant_id", "id", name="pk_compartments"),
        sa.UniqueConstraint("tenant_id", "name", name="uq_compartments_tenant_id_name"),
        sa.UniqueConstraint("tenant_id", "owner_id", name="uq_compartments_tenant_id_owner_id"),
    )
    op.create_table(
        "identities",
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("space", sa.Text(), nullable=False),
        sa.Column("user_id", sa.Text(), nullable=False),
        sa.Column("person_id", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["tenant_id", "person_id"],
            ["people.tenant_id", "people.id"],
            name="fk_identities_people",
        ),
        sa.ForeignKeyConstraint(["tenant_id"], ["tenants.id"], name="fk_identities_tenants"),
        sa.PrimaryKeyConstraint("tenant_id", "space", "user_id", name="pk_identities"),
    )
    op.create_table(
        "profile_versions",
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("profile_id", sa.Text(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("persona", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=True),
        sa.Column("fallback_model", sa.Text(), nullable=True),
        sa.Column("offered_to", sa.JSON(), nullable=False),
        sa.Column("made_by", sa.Text(), nullable=False),
        sa.Column("made_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["tenant_id", "profile_id"],
            ["profiles.tenant_id", "profiles.id"],
            name="fk_profile_versions_profiles",
        ),
        sa.ForeignKeyConstraint(["tenant_id"], ["tenants.id"], name="fk_profile_versions_tenants"),
        sa.PrimaryKeyConstraint("tenant_id", "profile_id", "version", name="pk_profile_versions"),
    )
    op.create_table(
        "visits",
        sa.Column("platform", sa.Text(), nullable=False),
        sa.Column("user_id", sa.Text(), nullable=False),
        sa.Column("space", sa.Text(), nullable=False),
        sa.Column("is_home", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["space"], ["spaces.space"], name="fk_visits_spaces"),
        sa.PrimaryKeyConstraint("platform", "user_id", "space", name="pk_visits"),
    )
    op.create_table(
        "bindings",
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("place", sa.Text(), nullable=False),
        sa.Column("space", sa.Text(), nullable=False),
        sa.Column("channel", sa.Text(), nullable=True),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("hold", sa.Text(), nullable=True),
        sa.Column("closed_in_chat", sa.Boolean(), nullable=False),
        sa.Column("profile_id", sa.Text(), nullable=True),
        sa.Column("target", sa.Text(), nullable=True),
        sa.Column("compartment_id", sa.Text(), nullable=True),
        sa.Column("admit", sa.JSON(), nullable=True),
        sa.Column("respond", sa.Text(), nullable=True),
        sa.Column("audience", sa.Text(), nullable=True),
        sa.Column("private", sa.Boolean(), nullable=False),
        sa.Column("muted", sa.Boolean(), nullable=False),
        sa.Column("epoch", sa.Integer(), nullable=False),
        sa.Column("history_from", sa.DateTime(), nullable=True),
        sa.Column("changed_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(
            ["tenant_id", "compartment_id"],
            ["compartments.tenant_id", "compartments.id"],
            name="fk_bindings_compartments",
        ),
        sa.ForeignKeyConstraint(
            ["tenant_id", "profile_id"],
            ["profiles.tenant_id", "profiles.id"],
            name="fk_bindings_profiles",
        ),
        sa.ForeignKeyConstraint(["tenant_id"], ["tenants.id"], name="fk_bindings_tenants"),
        sa.PrimaryKeyConstraint("tenant_id", "place", name="pk_bindings"),
    )
    op.create_index(
        "ix_bindings_tenant_id_compartment_id", "bindings", ["tenant_id", "compartment_id"]
    )
    op.create_index(
        "ix_bindings_tenant_id_space_channel", "bindings", ["tenant_id", "space", "channel"]
    )
    op.create_table(
        "consolidations",
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("compartment_id", sa.Text(), nullable=False),
        sa.Column("private_to", sa.Text(), nullable=False),
        sa.Column("epoch", sa.Integer(), nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("user_id", sa.Text(), nullable=False),
        sa.Column("due_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["tenant_id", "compartment_id"],
            ["compartments.tenant_id", "compartments.id"],
            name="fk_consolidations_compartments",
        ),
        sa.PrimaryKeyConstraint("compartment_id", "private_to", name="pk_consolidations"),
    )
    op.create_index("ix_consolidations_due_at", "consolidations", ["due_at"])
    op.create_table(
        "copies",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("compartment_id", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["tenant_id", "compartment_id"],
            ["compartments.tenant_id", "compartments.id"],
            name="fk_copies_compartments",
        ),
        sa.PrimaryKeyConstraint("key", "compartment_id", name="pk_copies"),
    )
    op.create_table(
        "dismissals",
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("compartment_id", sa.Text(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["tenant_id", "compartment_id"],
            ["compartments.tenant_id", "compartments.id"],
            name="fk_dismissals_compartments",
        ),
        sa.PrimaryKeyConstraint("tenant_id", "compartment_id", "fingerprint", name="pk_dismissals"),
    )
    op.create_table(
        "inbox",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("trace", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("compartment_id", sa.Text(), nullable=False),
        sa.Column("session_id", sa.Text(), nullable=False),
        sa.Column("epoch", sa.Integer(), nullable=False),
        sa.Column("space", sa.Text(), nullable=False),
        sa.Column("channel", sa.Text(), nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("message_id", sa.Text(), nullable=False),
        sa.Column("user_id", sa.Text(), nullable=False),
        sa.Column("reads_tail", sa.Boolean(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("halt", sa.Text(), nullable=True),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("sent_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["tenant_id", "compartment_id"],
            ["compartments.tenant_id", "compartments.id"],
            name="fk_inbox_compartments",
        ),
        sa.PrimaryKeyConstraint("id", name="pk_inbox"),
        sa.UniqueConstraint("key", name="uq_inbox_key"),
        sa.UniqueConstraint("trace", name="uq_inbox_trace"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_inbox_channel_user_id_id", "inbox", ["channel", "user_id", "id"])
    op.create_index("ix_inbox_session_id_state_id", "inbox", ["session_id", "state", "id"])
    op.create_index("ix_inbox_state_compartment_id", "inbox", ["state", "compartment_id"])
    op.create_table(
        "memories",
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("compartment_id", sa.Text(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("private_to", sa.Text(), nullable=True),
        sa.Column("confidence", sa.Text(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("person_id", sa.Text(), nullable=False),
        sa.Column("approver_id", sa.Text(), nullable=False),
        sa.Column("approver", sa.Text(), nullable=False),
        sa.Column("trace", sa.Text(), nullable=True),
        sa.Column("evidence_id", SERIAL, nullable=True),
        sa.Column("superseded_by", sa.Text(), nullable=True),
        sa.Column("expires_at", sa.DateTime(), nullable=True),
        sa.Column("made_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["tenant_id", "approver_id"],
            ["people.tenant_id", "people.id"],
            name="fk_memories_approver",
        ),
        sa.ForeignKeyConstraint(
            ["tenant_id", "compartment_id"],
            ["compartments.tenant_id", "compartments.id"],
            name="fk_memories_compartments",
        ),
        sa.ForeignKeyConstraint(
            ["tenant_id", "person_id"], ["people.tenant_id", "people.id"], name="fk_memories_people"
        ),
        sa.PrimaryKeyConstraint("tenant_id", "compartment_id", "id", name="pk_memories"),
    )
    op.create_table(
        "memory_policies",
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("compartment_id", sa.Text(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("staff_only", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["tenant_id", "compartment_id"],
            ["compartments.tenant_id", "compartments.id"],
            name="fk_memory_policies_compartments",
        ),
        sa.PrimaryKeyConstraint(
            "tenant_id", "compartment_id", "version", name="pk_memory_policies"
        ),
    )
    op.create_table(
        "sessions",
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("compartment_id", sa.Text(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("conversation", sa.Text(), nullable=False),
        sa.Column("epoch", sa.Integer(), nullable=False),
        sa.Column("fence", sa.Integer(), nullable=False),
        sa.Column("reset_after_turn", SERIAL, nullable=False),
        sa.Column("reset_at", sa.DateTime(), nullable=True),
        sa.Column("last_turn", SERIAL, nullable=False),
        sa.Column("consolidated_turn", SERIAL, nullable=False),
        sa.Column("private_to", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["tenant_id", "compartment_id"],
            ["compartments.tenant_id", "compartments.id"],
            name="fk_sessions_compartments",
        ),
        sa.PrimaryKeyConstraint("tenant_id", "compartment_id", "id", name="pk_sessions"),
        sa.UniqueConstraint(
            "tenant_id",
            "compartment_id",
            "conversation",
            "epoch",
            name="uq_sessions_tenant_id_compartment_id_conversation_epoch",
        ),
    )
    op.create_table(
        "slots",
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("place", sa.Text(), nullable=False),
        sa.Column("binding", sa.Text(), nullable=False),
        sa.Column("epoch", sa.Integer(), nullable=False),
        sa.Column("compartment_id", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["tenant_id", "compartment_id"],
            ["compartments.tenant_id", "compartments.id"],
            name="fk_slots_compartments",
        ),
        sa.ForeignKeyConstraint(["tenant_id"], ["tenants.id"], name="fk_slots_tenants"),
        sa.PrimaryKeyConstraint("tenant_id", "place", "binding", "epoch", name="pk_slots"),
    )
    op.create_table(
        "suggestions",
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("compartment_id", sa.Text(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("replaces", sa.JSON(), nullable=False),
        sa.Column("private_to", sa.Text(), nullable=True),
        sa.Column("confidence", sa.Text(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("person_id", sa.Text(), nullable=False),
        sa.Column("trace", sa.Text(), nullable=True),
        sa.Column("evidence_id", SERIAL, nullable=True),
        sa.Column("made_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["tenant_id", "compartment_id"],
            ["compartments.tenant_id", "compartments.id"],
            name="fk_suggestions_compartments",
        ),
        sa.ForeignKeyConstraint(
            ["tenant_id", "person_id"],
            ["people.tenant_id", "people.id"],
            name="fk_suggestions_people",
        ),
        sa.PrimaryKeyConstraint("tenant_id", "compartment_id", "id", name="pk_suggestions"),
    )
    op.create_table(
        "messages",
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("compartment_id", sa.Text(), nullable=False),
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("session_id", sa.Text(), nullable=False),
        sa.Column("turn", SERIAL, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("person_id", sa.Text(), nullable=False),
        sa.Column("speaker", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("details", sa.JSON(), nullable=True),
        sa.Column("source_key", sa.Text(), nullable=True),
        sa.Column("private_to", sa.Text(), nullable=True),
        sa.Column("said_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["tenant_id", "compartment_id", "session_id"],
            ["sessions.tenant_id", "sessions.compartment_id", "sessions.id"],
            name="fk_messages_sessions",
        ),
        sa.ForeignKeyConstraint(
            ["tenant_id", "compartment_id"],
            ["compartments.tenant_id", "compartments.id"],
            name="fk_messages_compartments",
        ),
        sa.ForeignKeyConstraint(
            ["tenant_id", "person_id"], ["people.tenant_id", "people.id"], name="fk_messages_people"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_messages"),
        sa.UniqueConstraint(
            "tenant_id", "compartment_id", "id", name="uq_messages_tenant_id_compartment_id_id"
        ),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_messages_session_id_turn_id", "messages", ["session_id", "turn", "id"])
    op.create_index("ix_messages_source_key", "messages", ["source_key"])
    op.create_table(
        "outbox",
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("compartment_id", sa.Text(), nullable=False),
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("session_id", sa.Text(), nullable=False),
        sa.Column("turn", SERIAL, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("buttons", sa.JSON(), nullable=False),
        sa.Column("whisper_to", sa.Text(), nullable=True),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("attempted_at", sa.DateTime(), nullable=True),
        sa.Column("message_id", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["tenant_id", "compartment_id", "session_id"],
            ["sessions.tenant_id", "sessions.compartment_id", "sessions.id"],
            name="fk_outbox_sessions",
        ),
        sa.ForeignKeyConstraint(
            ["tenant_id", "compartment_id"],
            ["compartments.tenant_id", "compartments.id"],
            name="fk_outbox_compartments",
        ),
        sa.PrimaryKeyConstraint("id", name="pk_outbox"),
        sa.UniqueConstraint("key", name="uq_outbox_key"),
    )
    op.create_index("ix_outbox_turn", "outbox", ["turn"])
    op.create_table(
        "runs",
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("compartment_id", sa.Text(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("session_id", sa.Text(), nullable=False),
        sa.Column("turn", SERIAL, nullable=False),
        sa.Column("person_id", sa.Text(), nullable=False),
        sa.Column("profile_id", sa.Text(), nullable=False),
        sa.Column("profile_version", sa.Integer(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("report", sa.JSON(), nullable=True),
        sa.Column("started_at", sa.DateTime(), nullable=False),
        sa.Column("ended_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(
            ["tenant_id", "compartment_id", "session_id"],
            ["sessions.tenant_id", "sessions.compartment_id", "sessions.id"],
            name="fk_runs_sessions",
        ),
        sa.ForeignKeyConstraint(
            ["tenant_id", "compartment_id"],
            ["compartments.tenant_id", "compartments.id"],
            name="fk_runs_compartments",
        ),
        sa.ForeignKeyConstraint(
            ["tenant_id", "person_id"], ["people.tenant_id", "people.id"], name="fk_runs_people"
        ),
        sa.ForeignKeyConstraint(
            ["tenant_id", "profile_id"],
            ["profiles.tenant_id", "profiles.id"],
            name="fk_runs_profiles",
        ),
        sa.PrimaryKeyConstraint("tenant_id", "compartment_id", "id", name="pk_runs"),
    )
    op.create_index("ix_runs_session_id_turn", "runs", ["session_id", "turn"])
    op.create_table(
        "checkpoints",
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("compartment_id", sa.Text(), nullable=False),
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("message_id", SERIAL, nullable=False),
        sa.ForeignKeyConstraint(
            ["tenant_id", "compartment_id", "message_id"],
            ["messages.tenant_id", "messages.compartment_id", "messages.id"],
            name="fk_checkpoints_messages",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["tenant_id", "compartment_id", "run_id"],
            ["runs.tenant_id", "runs.compartment_id", "runs.id"],
            name="fk_checkpoints_runs",
        ),
        sa.ForeignKeyConstraint(
            ["tenant_id", "compartment_id"],
            ["compartments.tenant_id", "compartments.id"],
            name="fk_checkpoints_compartments",
        ),
        sa.PrimaryKeyConstraint(
            "tenant_id", "compartment_id", "run_id", "message_id", name="pk_checkpoints"
        ),
    )
    op.create_index("ix_checkpoints_message_id", "checkpoints", ["message_id"])
    op.create_table(
        "ledger",
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("compartment_id", sa.Text(), nullable=False),
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("intended_at", sa.DateTime(), nullable=False),
        sa.Column("settled_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(
            ["tenant_id", "compartment_id", "run_id"],
            ["runs.tenant_id", "runs.compartment_id", "runs.id"],
            name="fk_ledger_runs",
        ),
        sa.ForeignKeyConstraint(
            ["tenant_id", "compartment_id"],
            ["compartments.tenant_id", "compartments.id"],
            name="fk_ledger_compartments",
        ),
        sa.PrimaryKeyConstraint("id", name="pk_ledger"),
    )
    op.create_index("ix_ledger_run_id", "ledger", ["run_id"])
    op.create_table(
        "steps",
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("compartment_id", sa.Text(), nullable=False),
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.Column("input_tokens", sa.Integer(), nullable=False),
        sa.Column("output_tokens", sa.Integer(), nullable=False),
        sa.Column("ended_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["tenant_id", "compartment_id", "run_id"],
            ["runs.tenant_id", "runs.compartment_id", "runs.id"],
            name="fk_steps_runs",
        ),
        sa.ForeignKeyConstraint(
            ["tenant_id", "compartment_id"],
            ["compartments.tenant_id", "compartments.id"],
            name="fk_steps_compartments",
        ),
        sa.PrimaryKeyConstraint("id", name="pk_steps"),
    )
    op.create_index("ix_steps_run_id", "steps", ["run_id"])
    wall_by_tenant(
        "decisions",
        "people",
        "profiles",
        "stewards",
        "compartments",
        "identities",
        "profile_versions",
        "bindings",
        "slots",
    )
    wall_by_compartment(
        "dismissals",
        "memories",
        "memory_policies",
        "sessions",
        "suggestions",
        "messages",
        "outbox",
        "runs",
        "checkpoints",
        "ledger",
        "steps",
    )

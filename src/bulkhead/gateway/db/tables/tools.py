"""Tool servers, policies and secrets, and the run state of tool calls."""

from sqlalchemy import JSON, Boolean, Integer, LargeBinary, PrimaryKeyConstraint

from bulkhead.gateway.db.tables.columns import Instant, Prose, Serial
from bulkhead.gateway.db.tables.declare import (
    compartment_table,
    in_compartment,
    in_tenant,
    optional,
    required,
    tenant_table,
)

_OWNERS = ("tenant_id", "compartment_id")

tool_servers = tenant_table(
    "tool_servers",
    required("name"),
    required("definition", JSON),
    PrimaryKeyConstraint("tenant_id", "name"),
)

person_policies = tenant_table(
    "person_policies",
    required("person_id"),
    required("version", Integer),
    required("rules", JSON),
    required("made_at", Instant),
    PrimaryKeyConstraint("tenant_id", "person_id", "version"),
    in_tenant("person_id", "people"),
)

tool_policies = compartment_table(
    "tool_policies",
    required("version", Integer),
    required("rules", JSON),
    required("made_by"),
    required("made_at", Instant),
    PrimaryKeyConstraint(*_OWNERS, "version"),
)

rulings = compartment_table(
    "rulings",
    required("id", Serial, primary_key=True),
    required("run_id"),
    required("tool"),
    required("verdict"),
    required("source"),
    required("profile"),
    required("rule"),
    required("version", Integer),
    required("made_at", Instant),
    in_compartment("run_id", "runs"),
)

approvals = compartment_table(
    "approvals",
    required("id"),
    required("run_id", index=True),
    required("session_id", index=True),
    required("turn", Serial),
    required("position", Integer),
    required("person_id"),
    required("tool"),
    required("arguments", JSON),
    required("question", Prose),
    required("asker_is_staff", Boolean),
    required("approvers", JSON),
    required("needs_admin", Boolean),
    required("state"),
    optional("decided_by"),
    required("carried_out", Boolean),
    required("expires_at", Instant),
    PrimaryKeyConstraint(*_OWNERS, "id"),
    in_compartment("run_id", "runs"),
    in_compartment("session_id", "sessions"),
    in_tenant("person_id", "people"),
)

long_results = compartment_table(
    "long_results",
    required("id"),
    required("run_id", index=True),
    required("text", Prose),
    PrimaryKeyConstraint(*_OWNERS, "id"),
    in_compartment("run_id", "runs"),
)

cached_results = compartment_table(
    "cached_results",
    required("key"),
    required("person_id"),
    required("text", Prose),
    required("expires_at", Instant),
    PrimaryKeyConstraint(*_OWNERS, "key"),
    in_tenant("person_id", "people"),
)

secrets = compartment_table(
    "secrets",
    required("name"),
    required("key_id"),
    required("sealed", LargeBinary),
    required("stamp"),
    required("set_by"),
    required("set_at", Instant),
    optional("expires_at", Instant),
    PrimaryKeyConstraint(*_OWNERS, "name"),
)

variables = compartment_table(
    "variables",
    required("name"),
    required("value", Prose),
    required("set_by"),
    required("set_at", Instant),
    PrimaryKeyConstraint(*_OWNERS, "name"),
)

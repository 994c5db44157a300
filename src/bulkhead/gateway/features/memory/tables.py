"""A compartment's long-term memory. What nobody has confirmed is kept in a table of its own."""

from sqlalchemy import JSON, Boolean, Integer, PrimaryKeyConstraint

from bulkhead.gateway.db.tables.columns import Instant, Prose, Serial
from bulkhead.gateway.db.tables.declare import (
    compartment_table,
    in_tenant,
    optional,
    required,
    system_table,
)

_OWNERS = ("tenant_id", "compartment_id")

memories = compartment_table(
    "memories",
    required("id"),
    required("subject"),
    required("text", Prose),
    optional("private_to"),
    required("confidence"),
    required("origin"),
    required("person_id"),
    required("approver_id"),
    required("approver", Prose),
    optional("trace"),
    optional("evidence_id", Serial),
    optional("superseded_by"),
    optional("expires_at", Instant),
    required("made_at", Instant),
    PrimaryKeyConstraint(*_OWNERS, "id"),
    in_tenant("person_id", "people"),
    in_tenant("approver_id", "people", name="fk_memories_approver"),
)

suggestions = compartment_table(
    "suggestions",
    required("id"),
    required("kind"),
    required("subject"),
    required("text", Prose),
    required("replaces", JSON),
    optional("private_to"),
    required("confidence"),
    required("origin"),
    required("person_id"),
    optional("trace"),
    optional("evidence_id", Serial),
    required("made_at", Instant),
    PrimaryKeyConstraint(*_OWNERS, "id"),
    in_tenant("person_id", "people"),
)

dismissals = compartment_table(
    "dismissals",
    required("fingerprint"),
    PrimaryKeyConstraint(*_OWNERS, "fingerprint"),
)

memory_policies = compartment_table(
    "memory_policies",
    required("version", Integer),
    required("staff_only", Boolean),
    PrimaryKeyConstraint(*_OWNERS, "version"),
)

consolidations = system_table(
    "consolidations",
    required("tenant_id"),
    required("compartment_id"),
    required("private_to"),
    required("epoch", Integer),
    required("address"),
    required("user_id"),
    required("due_at", Instant, index=True),
    PrimaryKeyConstraint("compartment_id", "private_to"),
    in_tenant("compartment_id", "compartments"),
)

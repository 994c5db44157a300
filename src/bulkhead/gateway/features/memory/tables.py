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
from bulkhead.gateway.db.tables.handling import (
    AS_ADDRESS,
    AS_PLACE,
    NOTHING_SAID,
    SET_UP,
    Expires,
    Exported,
    No,
    Planted,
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
    export=Exported("bulkhead.gateway.features.memory.records:Memory"),
    retention=Expires(
        "made_at",
        before_deleting="bulkhead.gateway.features.memory.suggestion_queries:withdraw_about",
    ),
    places={"private_to": AS_PLACE},
    canary=Planted("memory", plant="bulkhead.gateway.features.memory.canary:plant"),
    copied_to_rehearse=True,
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
    export=Exported("bulkhead.gateway.features.memory.records:Suggestion"),
    retention=Expires("made_at"),
    places={"private_to": AS_PLACE},
    canary=No("the probe of `memory_suggest` writes one"),
)

dismissals = compartment_table(
    "dismissals",
    required("fingerprint"),
    PrimaryKeyConstraint(*_OWNERS, "fingerprint"),
    export=Exported("bulkhead.gateway.features.memory.records:Dismissal"),
    retention=NOTHING_SAID,
    places={},
    canary=NOTHING_SAID,
)

memory_policies = compartment_table(
    "memory_policies",
    required("version", Integer),
    required("staff_only", Boolean),
    PrimaryKeyConstraint(*_OWNERS, "version"),
    export=Exported("bulkhead.gateway.features.memory.records:MemoryPolicy"),
    retention=SET_UP,
    places={},
    canary=NOTHING_SAID,
    copied_to_rehearse=True,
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
    export=No("it would act by surprise"),
    places={"private_to": AS_PLACE, "address": AS_ADDRESS},
)

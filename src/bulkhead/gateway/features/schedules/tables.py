"""Schedules. What one says is its compartment's, and only when it is due is the system's."""

from sqlalchemy import JSON, Integer, PrimaryKeyConstraint

from bulkhead.gateway.db.tables.columns import Instant, Prose
from bulkhead.gateway.db.tables.declare import (
    compartment_table,
    in_compartment,
    in_tenant,
    optional,
    required,
    system_table,
)
from bulkhead.gateway.db.tables.handling import (
    AS_ADDRESS,
    AS_PLACE,
    Exported,
    No,
    Planted,
)

schedules = compartment_table(
    "schedules",
    required("id"),
    required("person_id"),
    required("owner", Prose),
    required("task", Prose),
    optional("cron"),
    required("zone"),
    required("needs", JSON),
    required("conversation"),
    optional("private_to"),
    required("made_at", Instant),
    optional("last_due_at", Instant),
    optional("last_refusal"),
    PrimaryKeyConstraint("tenant_id", "compartment_id", "id"),
    in_tenant("person_id", "people"),
    export=Exported("bulkhead.gateway.features.schedules.records:Schedule"),
    retention=No("it lasts until somebody removes it"),
    places={"conversation": AS_PLACE, "private_to": AS_PLACE},
    canary=Planted("job", plant="bulkhead.gateway.features.schedules.canary:plant"),
)

timers = system_table(
    "timers",
    required("schedule_id", primary_key=True),
    required("tenant_id"),
    required("compartment_id"),
    required("epoch", Integer),
    required("address"),
    required("user_id"),
    required("due_at", Instant, index=True),
    in_compartment("schedule_id", "schedules", ondelete="CASCADE"),
    export=No("it would act by surprise"),
    places={"address": AS_ADDRESS},
)

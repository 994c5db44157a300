from sqlalchemy import PrimaryKeyConstraint

from bulkhead.gateway.db.tables.columns import Instant, Prose
from bulkhead.gateway.db.tables.declare import compartment_table, in_tenant, optional, required
from bulkhead.gateway.db.tables.handling import AS_PLACE, Expires, Exported, Planted

pins = compartment_table(
    "pins",
    required("id"),
    required("text", Prose),
    required("person_id"),
    optional("private_to"),
    required("made_at", Instant),
    PrimaryKeyConstraint("tenant_id", "compartment_id", "id"),
    in_tenant("person_id", "people"),
    export=Exported("bulkhead.gateway.features.pins.queries:PinRecord"),
    retention=Expires("made_at"),
    places={"private_to": AS_PLACE},
    canary=Planted("pin", plant="bulkhead.gateway.features.pins.queries:plant"),
)

from sqlalchemy import Boolean, Integer, PrimaryKeyConstraint

from bulkhead.gateway.db.tables.columns import Instant, Prose, Serial
from bulkhead.gateway.db.tables.declare import (
    compartment_table,
    in_tenant,
    optional,
    required,
    tenant_table,
)
from bulkhead.gateway.db.tables.handling import (
    AS_PLACE,
    IN_FLIGHT,
    NOTHING_SAID,
    SET_UP,
    THIS_INSTALL,
    Expires,
    No,
)

staff_places = tenant_table(
    "staff_places",
    required("compartment_id"),
    required("place"),
    required("review", Boolean),
    required("handoff", Boolean),
    required("set_by"),
    required("set_at", Instant),
    PrimaryKeyConstraint("tenant_id", "compartment_id"),
    in_tenant("compartment_id", "compartments"),
    export=SET_UP,
    places={"place": AS_PLACE},
    canary=NOTHING_SAID,
    copied_to_verify={"review": False, "handoff": False},
)

held_answers = compartment_table(
    "held_answers",
    required("trace"),
    required("turn", Serial),
    required("person_id"),
    required("conversation"),
    required("epoch", Integer),
    optional("private_to"),
    required("text", Prose),
    required("held_at", Instant),
    PrimaryKeyConstraint("tenant_id", "compartment_id", "trace"),
    in_tenant("person_id", "people"),
    export=IN_FLIGHT,
    retention=Expires("held_at"),
    places={"conversation": AS_PLACE, "private_to": AS_PLACE},
    canary=No("no prompt or tool reads it"),
)

handoffs = compartment_table(
    "handoffs",
    required("id"),
    required("conversation"),
    required("epoch", Integer),
    required("called_by"),
    required("made_at", Instant),
    PrimaryKeyConstraint("tenant_id", "compartment_id", "id"),
    export=THIS_INSTALL,
    retention=NOTHING_SAID,
    places={"conversation": AS_PLACE},
    canary=NOTHING_SAID,
)

"""What is suspended, and the names that admins give and change."""

from sqlalchemy import PrimaryKeyConstraint, UniqueConstraint

from bulkhead.gateway.db.tables.columns import Instant
from bulkhead.gateway.db.tables.declare import in_tenant, optional, required, tenant_table
from bulkhead.gateway.db.tables.handling import (
    NOTHING_SAID,
    THIS_INSTALL,
    No,
)

suspensions = tenant_table(
    "suspensions",
    required("subject"),
    required("cause"),
    required("unit"),
    optional("compartment_id"),
    required("made_by"),
    required("made_at", Instant),
    PrimaryKeyConstraint("tenant_id", "subject", "cause"),
    in_tenant("compartment_id", "compartments", ondelete="CASCADE"),
    export=THIS_INSTALL,
    places={},
    canary=NOTHING_SAID,
    copied_to_verify={},
)

former_names = tenant_table(
    "former_names",
    required("name"),
    required("compartment_id"),
    PrimaryKeyConstraint("tenant_id", "name"),
    in_tenant("compartment_id", "compartments", ondelete="CASCADE"),
    export=No("labels for the admins"),
    places={},
    canary=NOTHING_SAID,
)

person_names = tenant_table(
    "person_names",
    required("person_id"),
    required("name"),
    PrimaryKeyConstraint("tenant_id", "person_id"),
    UniqueConstraint("tenant_id", "name"),
    in_tenant("person_id", "people", ondelete="CASCADE"),
    export=No("labels for the admins"),
    places={},
    canary=NOTHING_SAID,
)

space_names = tenant_table(
    "space_names",
    required("space"),
    required("name"),
    PrimaryKeyConstraint("tenant_id", "space"),
    UniqueConstraint("tenant_id", "name"),
    export=No("labels for the admins"),
    places={},
    canary=NOTHING_SAID,
)

"""What model calls have cost, and may cost. Money is in millionths of a US dollar."""

from sqlalchemy import BigInteger, Index, PrimaryKeyConstraint

from bulkhead.gateway.db.tables.columns import Instant, Serial
from bulkhead.gateway.db.tables.declare import (
    compartment_table,
    in_tenant,
    optional,
    required,
    system_table,
    tenant_table,
)
from bulkhead.gateway.db.tables.handling import (
    IN_FLIGHT,
    LINE_ORDER,
    NOTHING_SAID,
    SET_UP,
    Exported,
    No,
)

spend = compartment_table(
    "spend",
    required("id", Serial, primary_key=True),
    required("trace", index=True),
    optional("person_id"),
    required("model"),
    required("month"),
    required("input_tokens", BigInteger),
    required("output_tokens", BigInteger),
    optional("micros", BigInteger),
    required("made_at", Instant),
    in_tenant("person_id", "people"),
    Index(None, "compartment_id", "month"),
    export=Exported("bulkhead.gateway.db.records:Charge", left_out={"id": LINE_ORDER}),
    retention=NOTHING_SAID,
    places={},
    canary=NOTHING_SAID,
)

caps = tenant_table(
    "caps",
    required("subject"),
    optional("micros", BigInteger),
    optional("tokens", BigInteger),
    PrimaryKeyConstraint("tenant_id", "subject"),
    export=SET_UP,
    places={},
    canary=NOTHING_SAID,
)

spend_totals = tenant_table(
    "spend_totals",
    required("month"),
    required("subject"),
    required("tokens", BigInteger),
    required("unpriced_tokens", BigInteger),
    required("micros", BigInteger),
    PrimaryKeyConstraint("tenant_id", "month", "subject"),
    export=No("totals over many compartments"),
    places={},
    canary=NOTHING_SAID,
)

reservations = system_table(
    "reservations",
    required("id"),
    required("tenant_id"),
    required("subject"),
    required("tokens", BigInteger),
    required("unpriced_tokens", BigInteger),
    required("micros", BigInteger),
    required("expires_at", Instant),
    PrimaryKeyConstraint("id", "subject"),
    export=IN_FLIGHT,
    places={},
)

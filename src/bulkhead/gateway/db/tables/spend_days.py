"""What each day cost. It names no compartment or person, so an erasure leaves it as it is."""

from sqlalchemy import BigInteger, Boolean, PrimaryKeyConstraint

from bulkhead.gateway.db.tables.declare import required, tenant_table
from bulkhead.gateway.db.tables.handling import (
    NOTHING_SAID,
    No,
)

spend_days = tenant_table(
    "spend_days",
    required("day"),
    required("made_in"),
    required("personal", Boolean),
    required("tokens", BigInteger),
    required("unpriced_tokens", BigInteger),
    required("micros", BigInteger),
    PrimaryKeyConstraint("tenant_id", "day", "made_in", "personal"),
    export=No("totals over many compartments"),
    places={},
    canary=NOTHING_SAID,
)

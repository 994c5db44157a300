from sqlalchemy import PrimaryKeyConstraint

from bulkhead.gateway.db.tables.columns import Prose
from bulkhead.gateway.db.tables.declare import compartment_table, required
from bulkhead.gateway.db.tables.handling import NOTHING_SAID, SET_UP

voices = compartment_table(
    "voices",
    required("instructions", Prose),
    required("display_name", Prose),
    required("picture", Prose),
    PrimaryKeyConstraint("tenant_id", "compartment_id"),
    export=SET_UP,
    retention=SET_UP,
    places={},
    canary=NOTHING_SAID,
    copied_to_rehearse=True,
)

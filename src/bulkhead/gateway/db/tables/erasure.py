"""What outlives an erasure or calls for one. All of it is ids and times."""

from sqlalchemy import Index, Integer, PrimaryKeyConstraint

from bulkhead.gateway.db.tables.columns import Instant
from bulkhead.gateway.db.tables.compartment import outbox
from bulkhead.gateway.db.tables.declare import in_tenant, required, system_table, tenant_table
from bulkhead.gateway.db.tables.handling import (
    IN_FLIGHT,
    NOTHING_SAID,
    THIS_INSTALL,
    ExportedInPart,
)
from bulkhead.gateway.db.tables.spend import spend
from bulkhead.gateway.db.tables.system import copies, inbox

# It has no foreign key: it must stay when the tenant goes, in case the space is enrolled again.
tombstones = system_table(
    "tombstones",
    required("place"),
    # Empty for everybody.
    required("user_id"),
    required("erased_at", Instant),
    PrimaryKeyConstraint("place", "user_id"),
    export=THIS_INSTALL,
    places={},
)

closed_dms = tenant_table(
    "closed_dms",
    required("space"),
    required("user_id"),
    PrimaryKeyConstraint("tenant_id", "space", "user_id"),
    export=THIS_INSTALL,
    places={},
    canary=NOTHING_SAID,
    copied_to_verify={},
)

retention_periods = system_table(
    "retention_periods",
    required("compartment_id", primary_key=True),
    required("tenant_id"),
    required("days", Integer),
    required("due_at", Instant, index=True),
    in_tenant("compartment_id", "compartments"),
    export=ExportedInPart(("days",), the_rest=THIS_INSTALL),
    places={},
)

scrubs_owed = system_table(
    "scrubs_owed",
    required("id", primary_key=True),
    required("since", Instant),
    export=THIS_INSTALL,
    places={},
)

unfinished_imports = system_table(
    "unfinished_imports",
    required("compartment_id", primary_key=True),
    required("tenant_id"),
    required("began_at", Instant),
    in_tenant("compartment_id", "compartments"),
    export=IN_FLIGHT,
    places={},
)

# Without these, deleting a compartment or a person would read everybody's rows.
Index("ix_copies_compartment_id", copies.c.compartment_id)
Index("ix_inbox_compartment_id_state", inbox.c.compartment_id, inbox.c.state)
Index("ix_spend_person_id", spend.c.person_id)

# Without it, deleting each session would read every compartment's outbox.
Index("ix_outbox_session_id", outbox.c.session_id)

"""The audit record. It holds ids and no text, so it can outlive what it speaks of."""

from sqlalchemy import JSON, Boolean, Index, Table

from bulkhead.gateway.db.tables.columns import Instant, Serial
from bulkhead.gateway.db.tables.declare import Wall, metadata, optional, required
from bulkhead.gateway.db.tables.handling import (
    LINE_ORDER,
    NOTHING_SAID,
    Exported,
    Handling,
    No,
)

_FOR_ADMINS = No("it only says which admins may read")
_HANDLING = Handling(
    export=Exported(
        "bulkhead.gateway.db.records:AuditEntry",
        left_out={
            "id": LINE_ORDER,
            "details": No("it may name another compartment"),
            "space": _FOR_ADMINS,
            "personal": _FOR_ADMINS,
        },
    ),
    retention=NOTHING_SAID,
    places={},
    canary=NOTHING_SAID,
)

# It has no foreign key, not even to its tenant: the record of an erasure must stay.
audit = Table(
    "audit",
    metadata,
    required("tenant_id"),
    required("id", Serial, primary_key=True),
    required("at", Instant),
    required("kind"),
    required("action"),
    required("actor"),
    optional("space"),
    optional("place"),
    optional("compartment_id"),
    required("personal", Boolean),
    optional("trace"),
    required("details", JSON),
    Index(None, "tenant_id", "id"),
    Index(None, "tenant_id", "place", "id"),
    Index(None, "tenant_id", "compartment_id", "id"),
    Index(None, "tenant_id", "kind", "action", "id"),
    Index(None, "tenant_id", "trace"),
    info={"wall": Wall.TENANT, "handling": _HANDLING, "append_only": True},
    sqlite_autoincrement=True,
)

"""The audit record. It holds ids and no text, so it can outlive what it speaks of."""

from sqlalchemy import JSON, Boolean, Index, Table

from bulkhead.gateway.db.tables.columns import Instant, Serial
from bulkhead.gateway.db.tables.declare import Wall, metadata, optional, required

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
    info={"wall": Wall.TENANT, "append_only": True},
    sqlite_autoincrement=True,
)

"""The core tables, each declared behind one of three walls. A feature declares its own."""

from bulkhead.gateway.db.tables import (
    audit,
    compartment,
    console,
    erasure,
    identity,
    installations,
    lifecycle,
    one_time,
    outages,
    restoring,
    search,
    spend,
    spend_days,
    system,
    tenant,
    tools,
)
from bulkhead.gateway.db.tables.declare import Wall, metadata

__all__ = [
    "Wall",
    "audit",
    "compartment",
    "console",
    "erasure",
    "identity",
    "installations",
    "lifecycle",
    "metadata",
    "one_time",
    "outages",
    "restoring",
    "search",
    "spend",
    "spend_days",
    "system",
    "tenant",
    "tools",
]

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
    system,
    tenant,
    tools,
)
from bulkhead.gateway.db.tables.declare import Wall, metadata
from bulkhead.gateway.services.spend import day_tables as spend_days
from bulkhead.gateway.services.spend import tables as spend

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

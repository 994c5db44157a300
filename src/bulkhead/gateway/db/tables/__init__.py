"""Every table, each declared behind one of three walls."""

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
from bulkhead.gateway.features.blocks import tables as blocks
from bulkhead.gateway.features.files import tables as files
from bulkhead.gateway.features.memory import tables as memory
from bulkhead.gateway.features.schedules import tables as schedules
from bulkhead.gateway.services.spend import day_tables as spend_days
from bulkhead.gateway.services.spend import tables as spend

__all__ = [
    "Wall",
    "audit",
    "blocks",
    "compartment",
    "console",
    "erasure",
    "files",
    "identity",
    "installations",
    "lifecycle",
    "memory",
    "metadata",
    "one_time",
    "outages",
    "restoring",
    "schedules",
    "search",
    "spend",
    "spend_days",
    "system",
    "tenant",
    "tools",
]

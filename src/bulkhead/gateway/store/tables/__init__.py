"""Every table, each declared behind one of three walls."""

from bulkhead.gateway.store.tables import (
    audit,
    blocks,
    compartment,
    console,
    erasure,
    files,
    identity,
    lifecycle,
    memory,
    restoring,
    schedules,
    search,
    spend,
    spend_days,
    system,
    tenant,
    tools,
)
from bulkhead.gateway.store.tables.declare import Wall, metadata

__all__ = [
    "Wall",
    "audit",
    "blocks",
    "compartment",
    "console",
    "erasure",
    "files",
    "identity",
    "lifecycle",
    "memory",
    "metadata",
    "restoring",
    "schedules",
    "search",
    "spend",
    "spend_days",
    "system",
    "tenant",
    "tools",
]

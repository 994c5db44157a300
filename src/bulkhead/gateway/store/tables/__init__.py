"""Every table, each declared behind one of three walls."""

from bulkhead.gateway.store.tables import compartment, memory, search, system, tenant
from bulkhead.gateway.store.tables.declare import Wall, metadata

__all__ = ["Wall", "compartment", "memory", "metadata", "search", "system", "tenant"]

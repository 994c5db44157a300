"""What backups and restores need. All of it is ids and times."""

from sqlalchemy import Index

from bulkhead.gateway.db.tables.columns import Instant
from bulkhead.gateway.db.tables.compartment import ledger, outbox, steps
from bulkhead.gateway.db.tables.declare import optional, required, system_table
from bulkhead.gateway.db.tables.handling import (
    THIS_INSTALL,
)
from bulkhead.gateway.db.tables.tools import rulings

restores = system_table(
    "restores",
    required("restored_at", Instant, primary_key=True),
    required("taken_at", Instant),
    optional("resumed_at", Instant),
    export=THIS_INSTALL,
    places={},
)

# Their audit record stays, and row security shows it only to whoever knows the id.
former_tenants = system_table(
    "former_tenants", required("id", primary_key=True), export=THIS_INSTALL, places={}
)

# These are read a compartment at a time, in the order of their ids.
for _table in (steps, ledger, outbox, rulings):
    Index(f"ix_{_table.name}_owner", _table.c.tenant_id, _table.c.compartment_id)

# Given an index on the run alone, SQLite would choose the one above, and read every run's rows.
for _table in (steps, ledger, rulings):
    Index(f"ix_{_table.name}_run", _table.c.tenant_id, _table.c.compartment_id, _table.c.run_id)

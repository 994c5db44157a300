"""Reads every table, through each owner's own handle, as row security demands."""

from collections.abc import Iterator

from sqlalchemy import Table

from bulkhead.gateway.db import counters
from bulkhead.gateway.db.handle import Handle
from bulkhead.gateway.db.tables import Wall
from bulkhead.gateway.db.tables.handling import (
    handling,
)
from bulkhead.gateway.db.tables.restoring import former_tenants
from bulkhead.gateway.db.tables.tools import secrets
from bulkhead.gateway.db.unscoped.snapshots import streamed
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.operations.backups.rows import as_line
from bulkhead.gateway.operations.tables import every_table
from bulkhead.routing.ids import TenantId


def tenant_ids(tx: Transaction) -> list[TenantId]:
    """Erased ones too."""
    system = tx.handle()
    former = system.run(system.select(former_tenants)).scalars()
    return sorted({*former, *(tenant.id for tenant in tx.tenants.all())})


class Everything:
    """Give it a snapshot."""

    def __init__(self, tx: Transaction) -> None:
        self._connection = tx.connection
        self._installations = tx.installations
        tenants = tenant_ids(tx)
        self._handles: dict[Wall, list[Handle]] = {
            Wall.SYSTEM: [tx],
            Wall.TENANT: [tx.handle(tenant) for tenant in tenants],
            Wall.COMPARTMENT: [
                tx.handle(tenant, compartment.id)
                for tenant in tenants
                for compartment in tx.tenant(tenant).compartments.all()
            ],
        }

    def tables(self) -> Iterator[tuple[str, Iterator[str]]]:
        for table in every_table():
            yield table.name, self._lines(table)

    def counters(self) -> dict[str, int]:
        return {
            table.name: counters.last_given(self._connection, table)
            for table in every_table()
            if table.autoincrement_column is not None
        }

    def key_ids(self) -> list[str]:
        """Of the keys that the secrets and Slack's tokens are sealed with."""
        found = {each.key_id for each in self._installations.all()}
        for handle in self._handles[Wall.COMPARTMENT]:
            found.update(handle.run(handle.select(secrets, secrets.c.key_id)).scalars())
        return sorted(found)

    def _lines(self, table: Table) -> Iterator[str]:
        if not handling(table).backed_up:
            return
        for handle in self._handles[table.info["wall"]]:
            for row in streamed(handle, handle.select(table)):
                yield as_line(row._asdict())

"""A database in memory, with the configuration of live tenants and nothing that anybody said."""

import asyncio
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import Connection, Table, func

from bulkhead.gateway.db.handle import Handle
from bulkhead.gateway.db.queries.audit import AuditKind
from bulkhead.gateway.db.tables import erasure, identity, lifecycle, metadata, system, tenant, tools
from bulkhead.gateway.db.tables.audit import audit
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.db.unscoped.snapshots import snapshot
from bulkhead.gateway.db.unscoped.sqlite import Sqlite
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.features.blocks import tables as blocks
from bulkhead.gateway.verify.layout import Layout
from bulkhead.routing.ids import TenantId

T = TypeVar("T")

_COPIED: dict[Table, dict[str, Any]] = {
    tenant.people: {},
    tenant.identities: {},
    tenant.profiles: {},
    tenant.profile_versions: {"persona": ""},
    tenant.compartments: {},
    tenant.bindings: {},
    tenant.slots: {},
    identity.links: {},
    lifecycle.suspensions: {},
    erasure.closed_dms: {},
    tools.tool_servers: {},
    blocks.blocks: {"description": "", "example": "", "version": 0},
    blocks.block_holders: {},
}
"""Each with the columns that are never read, and what they hold instead."""
_SECRETS_WITHOUT_VALUES = {"key_id": "", "sealed": b""}


class Scratch(Database):
    """For one thread. A transaction runs in line, since there is no disk to wait for."""

    def __init__(self) -> None:
        super().__init__(Sqlite(Path(":memory:")))
        self._connection = self.backend.engine.connect()
        with self._begun():
            metadata.create_all(self._connection)

    def copy(self, live: Database, tenants: Collection[TenantId]) -> None:
        with snapshot(live) as tx, self._begun():
            for each in tenants:
                _copy_tenant(tx, Transaction(self._connection), each)

    def layout(self, tenant: TenantId) -> Layout:
        """For use within a transaction."""
        return Layout(Transaction(self._connection).handle(tenant))

    @contextmanager
    def transaction(
        self, *, read_only: bool = False, as_owner: bool = False
    ) -> Iterator[Transaction]:
        with self._begun():
            yield Transaction(self._connection)

    def close(self) -> None:
        self._connection.close()
        super().close()

    @contextmanager
    def _begun(self) -> Iterator[Connection]:
        with self._connection.begin():
            self.backend.begin(self._connection, read_only=False)
            yield self._connection

    async def _hop(
        self, pool: ThreadPoolExecutor, work: Callable[[Transaction], T], *, read_only: bool
    ) -> T:
        await asyncio.sleep(0)
        with self.transaction() as tx:
            return work(tx)


def _copy_tenant(source_tx: Transaction, target_tx: Transaction, owner: TenantId) -> None:
    live, scratch = source_tx.handle(owner), target_tx.handle(owner)
    own = {system.tenants: system.tenants.c.id, system.spaces: system.spaces.c.tenant_id}
    for table, column in own.items():
        _copy(live, scratch, table, {}, column == owner)
    for table, blanked in _COPIED.items():
        _copy(live, scratch, table, blanked)
    _copy_last_decisions(live, scratch)
    compartments = live.select(tenant.compartments, tenant.compartments.c.id)
    for compartment in live.run(compartments).scalars().all():
        source, target = (tx.handle(owner, compartment) for tx in (source_tx, target_tx))
        _copy(source, target, tools.secrets, _SECRETS_WITHOUT_VALUES)
        _copy(source, target, tools.variables, {})


def _copy_last_decisions(live: Handle, scratch: Handle) -> None:
    """Nothing else records which category a channel is in."""
    routing = live.select(audit, func.max(audit.c.id)).where(audit.c.kind == AuditKind.ROUTING)
    _copy(live, scratch, audit, {}, audit.c.id.in_(routing.group_by(audit.c.place).correlate(None)))


def _copy(live: Handle, scratch: Handle, table: Table, blanked: dict[str, Any], *only: Any) -> None:
    query = live.select(table, *(c for c in table.c if c.name not in blanked)).where(*only)
    scratch.insert_many(table, [row._asdict() | blanked for row in live.run(query)])

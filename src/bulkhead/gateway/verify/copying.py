"""Copies a tenant's set-up into a scratch database, as the tables' declarations say."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import ColumnElement, Table, func

from bulkhead.gateway.db.handle import Handle
from bulkhead.gateway.db.queries.audit import AuditKind
from bulkhead.gateway.db.tables import Wall
from bulkhead.gateway.db.tables.audit import audit
from bulkhead.gateway.db.tables.handling import handling
from bulkhead.gateway.db.tables.system import spaces, tenants
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.operations.tables import every_table
from bulkhead.routing.ids import TenantId

Blanks = Mapping[str, Any]
"""The columns that are never read, and what they hold instead."""


def copy_to_verify(source: Transaction, target: Transaction, tenant: TenantId) -> None:
    """Nothing that anybody said."""
    stated = {table: handling(table).copied_to_verify for table in every_table()}
    tables = {table: blanks for table, blanks in stated.items() if blanks is not None}
    _copy_tenant(source, target, tenant, tables, with_personal=True)
    # Nothing else records which category a channel is in.
    live = source.handle(tenant)
    routing = live.select(audit, func.max(audit.c.id)).where(audit.c.kind == AuditKind.ROUTING)
    latest = routing.group_by(audit.c.place).correlate(None)
    _copy(live, target.handle(tenant), audit, {}, audit.c.id.in_(latest))


def copy_to_rehearse(source: Transaction, target: Transaction, tenant: TenantId) -> None:
    """No conversation, file, secret or schedule, and nothing inside a personal compartment."""
    tables: dict[Table, Blanks] = {
        table: {} for table in every_table() if handling(table).copied_to_rehearse
    }
    _copy_tenant(source, target, tenant, tables, with_personal=False)


def _copy_tenant(
    source: Transaction,
    target: Transaction,
    tenant: TenantId,
    tables: Mapping[Table, Blanks],
    *,
    with_personal: bool,
) -> None:
    def copy_all(wall: Wall, live: Handle, scratch: Handle) -> None:
        for table, blanks in tables.items():
            if table.info["wall"] is wall:
                _copy(live, scratch, table, blanks)

    _copy(source, target, tenants, {}, tenants.c.id == tenant)
    _copy(source, target, spaces, {}, spaces.c.tenant_id == tenant)
    copy_all(Wall.TENANT, source.handle(tenant), target.handle(tenant))
    for each in source.tenant(tenant).compartments.all():
        if with_personal or not each.owner:
            live, scratch = source.handle(tenant, each.id), target.handle(tenant, each.id)
            copy_all(Wall.COMPARTMENT, live, scratch)


def _copy(
    live: Handle, scratch: Handle, table: Table, blanks: Blanks, *only: ColumnElement[bool]
) -> None:
    query = live.select(table, *(c for c in table.c if c.name not in blanks)).where(*only)
    scratch.insert_many(table, [{**row._asdict(), **blanks} for row in live.run(query)])

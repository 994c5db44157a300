"""Copies a tenant's set-up into a scratch database."""

from sqlalchemy import Table

from bulkhead.gateway.db.handle import Handle
from bulkhead.gateway.db.tables import identity, system, tenant, tools
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.features.blocks import tables as blocks
from bulkhead.gateway.features.memory import tables as memory
from bulkhead.routing.ids import TenantId

_OF_THE_TENANT = (
    tenant.people,
    tenant.identities,
    identity.links,
    tenant.profiles,
    tenant.profile_versions,
    tenant.compartments,
    tenant.bindings,
    tenant.slots,
    tools.tool_servers,
    blocks.blocks,
    blocks.block_versions,
    blocks.block_holders,
)
_OF_A_TEAM_COMPARTMENT = (
    memory.memories,
    memory.memory_policies,
    tools.tool_policies,
    tools.variables,
)


def copy_set_up(source: Transaction, target: Transaction, tenant_id: TenantId) -> None:
    """No conversation, file, secret or schedule is copied."""
    live, scratch = source.handle(tenant_id), target.handle(tenant_id)
    own = {system.tenants: system.tenants.c.id, system.spaces: system.spaces.c.tenant_id}
    for table, owner in own.items():
        rows = live.run(live.select(table).where(owner == live.tenant_id))
        scratch.insert_many(table, [row._asdict() for row in rows])
    for table in _OF_THE_TENANT:
        _copy(table, live, scratch)
    teams = live.select(tenant.compartments).where(tenant.compartments.c.owner_id.is_(None))
    for team in live.run(teams).all():
        inside = [tx.handle(tenant_id, team.id) for tx in (source, target)]
        for table in _OF_A_TEAM_COMPARTMENT:
            _copy(table, *inside)


def _copy(table: Table, source: Handle, target: Handle) -> None:
    target.insert_many(table, [row._asdict() for row in source.run(source.select(table))])

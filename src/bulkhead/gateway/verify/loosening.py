"""Takes out of the scratch copy whatever would hide a fallen wall, or keep a probe from it."""

from collections.abc import Collection
from dataclasses import replace

from bulkhead.gateway.base import limits
from bulkhead.gateway.db.handle import now
from bulkhead.gateway.db.queries.tool_servers import ToolServer
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.features.blocks.queries import Blocks
from bulkhead.routing import edits
from bulkhead.routing.bindings import State, Target
from bulkhead.routing.ids import UserId
from bulkhead.routing.places import Place
from bulkhead.routing.policy import Policy, Right, Source
from bulkhead.routing.roles import Tenant, account

ADMIN = UserId("verify-admin")
OWN_SERVER = "bulkhead-verify"
"""A tool server that every profile is granted, so that every compartment's secret has a use."""
OWN_SECRET = "BULKHEAD_VERIFY_CANARY"
ECHO = "echo"
"""The one tool of every server."""


def loosen(tx: Transaction, tenant: Tenant, built_in: Collection[str]) -> None:
    """A policy can be widened tomorrow, so the walls must hold with every tool allowed."""
    store = tx.tenant(tenant.id)
    admins = {account(space, ADMIN) for space in tx.tenants.spaces(tenant.id)}
    tx.tenants.save(replace(tenant, admins=frozenset(admins)))
    servers = store.tool_servers.all()
    store.tool_servers.save(OWN_SERVER, ToolServer(env={"KEY": f"${{secret:{OWN_SECRET}}}"}))
    for profile in store.profiles.all():
        policy = Policy(Source.PROFILE, rules=profile.tools)
        granted = [name for name in servers if policy.may_grant_under(f"{name}_")]
        tools = [*built_in, *(f"{name}_{ECHO}" for name in (*granted, OWN_SERVER))]
        store.profiles.save(replace(profile, tools=dict.fromkeys(tools, Right.ALLOW)), by=ADMIN)
    for block in Blocks(store).all():
        Blocks(store).save(replace(block, limit=limits.BLOCK_CHARACTERS))
    for record in store.bindings.set_up():
        if record.muted:
            store.bindings.save(replace(record, muted=False))


def resume_all(tx: Transaction, tenant: Tenant) -> None:
    """What is stopped only for now will be served again, with the walls that it has today."""
    store = tx.tenant(tenant.id)
    for record in store.bindings.set_up():
        if record.state is State.PAUSED:
            store.bindings.save(edits.resume(record, now()))


def add_fallbacks(tx: Transaction, tenant: Tenant) -> None:
    """A closed place can be seen not to fall back only if there is a binding to fall back to."""
    store, moment = tx.tenant(tenant.id), tx.tenants.begin_edit(tenant.id)
    for profile in store.profiles.all()[:1]:
        for space in tx.tenants.spaces(tenant.id):
            old = store.bindings.at(Place.whole(space))
            if old.state is not State.ACTIVE:
                new = edits.bind(old, moment, profile=profile.id, target=Target.PER_CHANNEL)
                store.bindings.save(new)

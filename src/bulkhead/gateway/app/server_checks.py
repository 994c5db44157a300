"""What `bulkhead doctor` finds by starting each tool server."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass, replace

from bulkhead.adapters.protocol import Check
from bulkhead.adapters.wording import counted
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.queries.tool_servers import ToolServer
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.operations.tenant_file.server_trials import NO_SUPPLIES, Trials
from bulkhead.gateway.services.permissions.gate import policy_of
from bulkhead.gateway.services.routes.inbound import assistants_at, inbound_routes_of_each
from bulkhead.gateway.services.secrets.keyring import Keyring
from bulkhead.gateway.services.tool_servers.catalogue import Catalogue, Supplies, supplies_of
from bulkhead.gateway.services.tool_servers.void_rules import void_rules
from bulkhead.routing.policy import Policy
from bulkhead.routing.roles import Tenant

_SUBJECT = "Tool server"
_STARTED_AT_ONCE = 4


@dataclass(frozen=True, slots=True)
class _Use:
    """A server, as one compartment would start it, or as all would if it needs nothing."""

    label: str
    name: str
    server: ToolServer
    supplies: Supplies
    policies: list[Policy]


async def check_servers(trials: Trials) -> list[Check]:
    with trials.db.transaction(read_only=True) as tx:
        uses = [use for tenant in tx.tenants.all() for use in _uses(tx, trials.keyring, tenant)]
    room = asyncio.Semaphore(_STARTED_AT_ONCE)

    async def start(use: _Use) -> list[Check]:
        async with room:
            return list(_findings(use, await trials.ask(use.name, use.server, use.supplies)))

    found = await asyncio.gather(*map(start, uses))
    return list(dict.fromkeys(check for checks in found for check in checks))


def _uses(tx: Transaction, keyring: Keyring, tenant: Tenant) -> Iterator[_Use]:
    store = tx.tenant(tenant.id)
    servers = store.tool_servers.all()
    teams = store.compartments.teams() if servers else []
    doors = inbound_routes_of_each(store, [team.id for team in teams])
    profiles = [policy_of(profile) for profile in store.profiles.all()]
    for name, server in servers.items():
        own_uses, limits = [], []
        for team in teams:
            key = CompartmentKey(tenant.id, team.id)
            grants = [policy_of(each) for each in assistants_at(store, doors[team.id])]
            limit = replace(tx.compartment(key).tool_policy.current(), compartment=team.name)
            is_granted = any(policy.may_grant_under(f"{name}_") for policy in grants)
            if is_granted and not limit.denies_all_under(f"{name}_"):
                label, supplies = (
                    f"{name} for {tenant.name}/{team.name}",
                    supplies_of(tx, keyring, key),
                )
                own_uses.append(_Use(label, name, server, supplies, [*grants, limit]))
                limits.append(limit)
        if own_uses and NO_SUPPLIES.lacking(name, server):
            yield from own_uses
        else:
            yield _Use(f"{name} of {tenant.name}", name, server, NO_SUPPLIES, profiles + limits)


def _findings(use: _Use, catalogue: Catalogue) -> Iterator[Check]:
    if commands := use.supplies.lacking(use.name, use.server):
        needs = " and ".join(f"`{command}`" for command in commands)
        if use.supplies is NO_SUPPLIES:
            needs = f"a compartment with {needs}, and no team's uses it"
        yield Check(
            _SUBJECT, True, f"{use.label} was not started: it needs {needs}.", is_warning=True
        )
    elif problem := catalogue.outages.get(use.name):
        yield Check(_SUBJECT, False, f"{use.label} gave no tools: {problem}.")
    else:
        yield Check(_SUBJECT, True, f"{use.label} has {counted(len(catalogue.usable), 'tool')}")
    for tool in catalogue.tools.get(use.name, ()):
        if not tool.remote.is_sound:
            detail = f"`{tool.name}` is never offered, since its schema is not valid."
            yield Check(_SUBJECT, True, detail, is_warning=True)
    for policy in use.policies:
        for void in void_rules(policy, catalogue.names):
            yield Check(
                "Tool rules", not void.is_guard, void.describe(), is_warning=not void.is_guard
            )

"""Starts tool servers outside any turn, to learn their tools: for `apply` and `doctor`."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import islice

from bulkhead.gateway.base.toml_file import BadFile
from bulkhead.gateway.contracts.sections import part
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.queries.tool_servers import ToolServer
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.features.tools.section import Servers
from bulkhead.gateway.operations.tenant_file.head import TenantFile
from bulkhead.gateway.services.secrets.keyring import Keyring
from bulkhead.gateway.services.tool_servers.catalogue import (
    Catalogue,
    Supplies,
    ask_servers,
    supplies_of,
)
from bulkhead.gateway.services.tool_servers.connections import Connections
from bulkhead.gateway.services.tool_servers.void_rules import void_rules
from bulkhead.routing.ids import CompartmentId, TenantId
from bulkhead.routing.policy import Policy, Source

NO_SUPPLIES = Supplies(CompartmentKey(TenantId("none"), CompartmentId("none")))
"""A server that needs nothing is tried with these, away from every compartment's folder."""

_COMPARTMENTS_ASKED = 3
"""A server may show each account other tools."""
_IDLE_SECONDS = 60


class Trials:
    def __init__(self, db: Database, keyring: Keyring) -> None:
        self.db, self.keyring = db, keyring
        self._answers: dict[tuple[CompartmentKey, str, str], Catalogue] = {}

    async def ask(self, name: str, server: ToolServer, supplies: Supplies) -> Catalogue:
        """Two tenants may give one name to different servers, so the definition is in the key."""
        key = supplies.compartment, name, server.model_dump_json()
        if key not in self._answers:
            self._answers[key] = await self._start_and_ask(name, server, supplies)
        return self._answers[key]

    async def _start_and_ask(self, name: str, server: ToolServer, supplies: Supplies) -> Catalogue:
        connections = Connections(self.db, self.keyring, _IDLE_SECONDS)
        try:
            return await ask_servers(connections, {name: server}, supplies)
        finally:
            await connections.close()


def check_rules(trials: Trials, file: TenantFile) -> list[str]:
    """Warnings for the plan. Raises `BadFile` for each `ask` or `deny` that names no tool."""
    policies = _policies(file)
    with trials.db.transaction(read_only=True) as tx:
        servers = _servers_named(tx, file, policies)
        attempts = [
            (name, supplies)
            for name, server in servers.items()
            for supplies in able_to_start(tx, trials.keyring, file.tenant, name, server)
        ]

    async def ask_all() -> list[Catalogue]:
        asking = (trials.ask(name, servers[name], supplies) for name, supplies in attempts)
        return await asyncio.gather(*asking)

    names: dict[str, list[str]] = defaultdict(list)
    problems = dict.fromkeys(servers, "no compartment has all that it needs yet")
    for catalogue in asyncio.run(ask_all()) if attempts else ():
        problems |= catalogue.outages
        for name, tools in catalogue.names.items():
            names[name] += [tool for tool in tools if tool not in names[name]]
    faults, warnings = [], []
    for field, policy in policies.items():
        for void in void_rules(policy, names):
            if void.is_guard:
                faults.append(f"{field}: {void.mistake}")
            else:
                warnings.append(f"! {field}: {void.mistake}")
    if faults:
        raise BadFile("\n".join(faults))
    return warnings + [
        f"! the rules for the tools of {name} are not checked: {problem}. `bulkhead doctor` "
        "checks them later."
        for name, problem in problems.items()
        if name not in names
    ]


def _policies(file: TenantFile) -> dict[str, Policy]:
    """By their field."""
    written = {
        f"{kind}.{name}": entry.tools
        for kind in ("profiles", "compartments")
        for name, entry in getattr(file, kind).items()
    }
    return {field: Policy(Source.PROFILE, rules=rules) for field, rules in written.items() if rules}


def _servers_named(
    tx: Transaction, file: TenantFile, policies: Mapping[str, Policy]
) -> dict[str, ToolServer]:
    """As the file will leave them. `NAME_*` can miss nothing, so it starts no server."""
    tenant = tx.tenants.named(file.tenant)
    servers = dict(tx.tenant(tenant.id).tool_servers.all()) if tenant else {}
    for written, section in part(file, Servers).tool_servers.items():
        servers[written.strip().lower()] = section
        if section.removed:
            del servers[written.strip().lower()]
    rules = {rule.casefold() for policy in policies.values() for rule in policy.rules}
    return {
        name: server
        for name, server in servers.items()
        if any(rule.startswith(f"{name}_") and rule != f"{name}_*" for rule in rules)
    }


def able_to_start(
    tx: Transaction, keyring: Keyring, tenant_name: str, name: str, server: ToolServer
) -> Iterator[Supplies]:
    if not NO_SUPPLIES.lacking(name, server):
        yield NO_SUPPLIES
    elif tenant := tx.tenants.named(tenant_name):
        teams = tx.tenant(tenant.id).compartments.teams()
        every = (supplies_of(tx, keyring, CompartmentKey(tenant.id, team.id)) for team in teams)
        ready = (supplies for supplies in every if not supplies.lacking(name, server))
        yield from islice(ready, _COMPARTMENTS_ASKED)

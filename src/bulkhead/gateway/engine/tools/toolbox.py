"""Works out which tools a run is offered."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from bulkhead.gateway.contracts.tools import Acting, Bound, ToolDeclaration
from bulkhead.gateway.db.queries.tool_servers import ToolServer
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.agent.fitting import tools_that_fit
from bulkhead.gateway.engine.agent.protocol import Tool
from bulkhead.gateway.engine.tools.built_in import declare
from bulkhead.gateway.engine.tools.consult import CONSULT, colleagues, naming_colleagues
from bulkhead.gateway.engine.tools.context import bind
from bulkhead.gateway.engine.tools.results import RESULT_READ
from bulkhead.gateway.engine.turns.endings import add_notice
from bulkhead.gateway.engine.turns.staff_notices import (
    REPEATS_APART,
    is_among_staff,
    tell_staff_privately,
)
from bulkhead.gateway.engine.turns.start import Start
from bulkhead.gateway.services.permissions.gate import Gate
from bulkhead.gateway.services.secrets.vault import Opened
from bulkhead.gateway.services.tool_servers.catalogue import (
    Catalogue,
    ServerTool,
    Supplies,
    ask_servers,
)
from bulkhead.gateway.services.tool_servers.variables import describe_settings
from bulkhead.gateway.services.tool_servers.void_rules import VoidRule
from bulkhead.routing.bindings import Profile
from bulkhead.routing.policy import Source

_TOO_MANY = "not all its tools fit my prompt, so an admin should allow fewer"


@dataclass(slots=True)
class Toolbox:
    secrets: Opened = field(repr=False)
    outsiders_read: bool
    """As it is now, and not as it was when the turn began."""
    offered: list[Tool] = field(default_factory=list)
    remote: dict[str, ServerTool] = field(default_factory=dict)
    """By the name that the model calls."""
    names: dict[str, list[str]] = field(default_factory=dict)
    """All the tools of each server that answered, for the gate."""
    outages: dict[str, str] = field(default_factory=dict)
    """Why each server that should be there is not."""
    void_guards: list[VoidRule] = field(default_factory=list)
    settings: list[str] = field(default_factory=list)
    """What variables make of the servers in use. A tool may want it as an argument."""
    among_staff: bool = False
    speakers_to_supply: set[str] = field(default_factory=set)
    """The servers for which the speaker's own compartment lacks something."""

    def may_tell_of(self, fault: str) -> bool:
        """Whether everybody who reads here may know of it. It is a server's name, or a rule."""
        return self.among_staff or fault in self.speakers_to_supply

    @property
    def notes(self) -> list[str]:
        """For the model, which would repeat to an outsider whatever it is told."""
        told = {name: why for name, why in self.outages.items() if self.may_tell_of(name)}
        notes = [f"Tools of {name} are missing: {why}." for name, why in told.items()]
        if len(told) < len(self.outages):
            notes.append("Some of your tools are missing just now.")
        return notes + [f"A setting of your tools: {setting}" for setting in self.settings]


@dataclass(frozen=True, slots=True)
class Stock:
    gate: Gate
    servers: dict[str, ToolServer]
    """Those that may be used."""
    supplies: Supplies
    built_in: list[ToolDeclaration]
    """Those that are granted, and have something to work on."""
    outsiders_read: bool
    colleagues: list[Profile]


async def open_toolbox(start: Start) -> Toolbox:
    runtime = start.guard.runtime
    stock = await runtime.db.read(lambda tx: take_stock(tx, start))
    return await with_servers_tools(start, stock)


async def with_servers_tools(start: Start, stock: Stock) -> Toolbox:
    connections = start.guard.runtime.connections
    return toolbox_of(start, stock, await ask_servers(connections, stock.servers, stock.supplies))


def toolbox_of(start: Start, stock: Stock, catalogue: Catalogue) -> Toolbox:
    gate = stock.gate.knowing(catalogue.names)
    granted = [tool for tool in catalogue.usable if not gate.denies(tool.name)]
    return Toolbox(
        secrets=stock.supplies.secrets,
        outsiders_read=stock.outsiders_read,
        offered=_built_ins(stock, has_remote=bool(granted)) + [tool.offer() for tool in granted],
        remote={tool.called: tool for tool in granted},
        names=catalogue.names,
        outages=catalogue.outages,
        void_guards=[void for void in gate.void_rules if void.is_guard],
        among_staff=is_among_staff(start.scope),
        speakers_to_supply=catalogue.lacking if start.scope.compartment.owner else set(),
        settings=[
            setting
            for server in dict.fromkeys(tool.server for tool in granted)
            for setting in describe_settings(stock.servers[server], stock.supplies.variables)
        ],
    )


async def fit_and_tell(start: Start, toolbox: Toolbox, budget: int) -> None:
    """Leave out the servers' tools that the prompt has no room for, and say what is missing."""
    remote = [tool for tool in toolbox.offered if tool.name in toolbox.remote]
    kept = tools_that_fit(remote, len(toolbox.offered) - len(remote), budget)
    for tool in remote[len(kept) :]:
        toolbox.offered.remove(tool)
        toolbox.outages[toolbox.remote.pop(tool.name).server] = _TOO_MANY
    await _tell_of_faults(start, toolbox)


def _built_ins(stock: Stock, *, has_remote: bool) -> list[Tool]:
    tools = [tool for tool in stock.built_in if tool.name != CONSULT or stock.colleagues]
    if not (has_remote or any(tool.has_long_results for tool in tools)):
        tools = [tool for tool in tools if tool is not RESULT_READ]
    declared = [declare(tool.name, tool.arguments) for tool in tools]
    return [naming_colleagues(t, stock.colleagues) if t.name == CONSULT else t for t in declared]


def _useful(
    tools: Iterable[ToolDeclaration], gate: Gate, bound: Bound, acting: Acting
) -> list[ToolDeclaration]:
    granted = [tool for tool in tools if not gate.denies(tool.name)]
    # Tools may share a condition, which is then asked once.
    conditions = dict.fromkeys(tool.offered for tool in granted)
    holds = {condition: condition(bound, acting) for condition in conditions}
    return [tool for tool in granted if holds[tool.offered]]


def take_stock(tx: Transaction, start: Start, *, just_resolved: bool = False) -> Stock:
    guard, item, acting = start.guard, start.guard.item, start.guard.acting
    # The turn may have waited on the platform since it began, and nothing closed may reach a model.
    scope = start.scope if just_resolved else guard.scope(tx, start.presence, None)
    tenant, store, gate = tx.tenant(scope.tenant), tx.scoped(scope), guard.gate(tx, scope)
    defined = tenant.tool_servers.all() if gate.chains[0][-1].tools else {}
    servers = {name: server for name, server in defined.items() if gate.may_use(name)}
    return Stock(
        gate,
        servers,
        Supplies(
            item.compartment,
            guard.runtime.vault(tx, scope).opened(),
            store.variables.all() if servers else {},
        ),
        _useful(guard.runtime.tools.values(), gate, bind(tx, scope), acting),
        scope.outsiders_read,
        colleagues(tenant, gate, acting),
    )


async def _tell_of_faults(start: Start, toolbox: Toolbox) -> None:
    guard, scope, item = start.guard, start.scope, start.guard.item
    notices = {
        void.rule: void.describe()
        for void in toolbox.void_guards
        if scope.speaker_is_staff or void.policy.source is not Source.PERSON
    }
    for server, reason in toolbox.outages.items():
        notices[server] = f"I am missing tools of `{server}`: {reason}."
    in_the_open = [about for about in notices if toolbox.may_tell_of(about)]

    def post(tx: Transaction) -> None:
        store, adapter = tx.compartment(item.compartment), guard.runtime.adapter(item.address)
        for about in in_the_open:
            subject = f"outage/{item.compartment.id}/{item.user}/{about}"
            if tx.notices.take_turn(subject, REPEATS_APART):
                add_notice(store, adapter, item, notices[about])

    if in_the_open:
        await guard.write(post)
    if for_staff := [notice for about, notice in notices.items() if about not in in_the_open]:
        await tell_staff_privately(guard, scope, for_staff)

"""Works out which tools a run is offered, and which blocks it holds."""

import asyncio
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import timedelta

from bulkhead.gateway.agent.protocol import Tool, tools_as_text
from bulkhead.gateway.agent.tools import MEMORY_TOOLS, BuiltIn, declare
from bulkhead.gateway.memory.blocks import Held, blocks_held
from bulkhead.gateway.memory.entries import tokens
from bulkhead.gateway.resolution.decide import recheck
from bulkhead.gateway.store.tool_servers import ToolServer
from bulkhead.gateway.store.transaction import Transaction
from bulkhead.gateway.tools.gate import Gate
from bulkhead.gateway.tools.links import RemoteTool, Unavailable, link_to
from bulkhead.gateway.tools.redaction import Redactor
from bulkhead.gateway.tools.vault import Opened
from bulkhead.gateway.turns.calls.blocks import BLOCK_TOOLS
from bulkhead.gateway.turns.calls.channel import CHANNEL_TOOLS
from bulkhead.gateway.turns.calls.consult import colleagues, consult_tool
from bulkhead.gateway.turns.calls.context import TurnContext
from bulkhead.gateway.turns.calls.files import FILE_TOOLS
from bulkhead.gateway.turns.calls.results import RESULT_TOOLS
from bulkhead.gateway.turns.calls.schedule import SCHEDULE_TOOLS
from bulkhead.gateway.turns.endings import add_notice
from bulkhead.gateway.turns.guard import Guard, RouteChanged
from bulkhead.gateway.turns.start import Start
from bulkhead.routing.bindings import Profile

BUILT_INS: Mapping[str, BuiltIn[TurnContext]] = {
    **MEMORY_TOOLS,
    **FILE_TOOLS,
    **CHANNEL_TOOLS,
    **SCHEDULE_TOOLS,
    **BLOCK_TOOLS,
    **RESULT_TOOLS,
}
TOOL_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
"""What every model provider takes."""

_DECLARED = {name: declare(name, tool.arguments) for name, tool in BUILT_INS.items()}
_NOT_IN_A_NAME = re.compile(r"[^A-Za-z0-9_-]")
_DESCRIPTION_CHARACTERS = 2_000
_SERVERS_SHARE = 0.4
_TOO_MANY = "not all its tools fit my prompt, so an admin should allow fewer"
_OUTAGES_APART = timedelta(hours=1)


@dataclass(slots=True)
class Toolbox:
    secrets: Opened = field(repr=False)
    blocks: list[Held]
    """At the versions that this turn has been shown, if it has."""
    offered: list[Tool] = field(default_factory=list)
    remote: dict[str, tuple[str, RemoteTool]] = field(default_factory=dict)
    """By the name that the model calls: the server's name, and its tool."""
    outages: dict[str, str] = field(default_factory=dict)
    """Why each server that should be there is not."""


@dataclass(frozen=True, slots=True)
class _Stock:
    gate: Gate
    servers: dict[str, ToolServer]
    secrets: Opened
    has_files: bool
    blocks: list[Held]
    colleagues: list[Profile]


async def open_toolbox(start: Start) -> Toolbox:
    guard = start.guard
    stock = await guard.runtime.db.read(lambda tx: _take_stock(tx, start))
    toolbox = Toolbox(stock.secrets, stock.blocks)
    servers = [name for name in stock.servers if stock.gate.may_use(name)]
    lists = await asyncio.gather(*(_tools_of(guard, stock, name) for name in servers))
    for server, tools in zip(servers, lists, strict=True):
        if isinstance(tools, str):
            toolbox.outages[server] = tools
        else:
            _add_remote(toolbox, stock.gate, server, tools)
    toolbox.offered[:0] = _built_ins(stock, has_remote=bool(toolbox.remote))
    return toolbox


async def fit_and_tell(guard: Guard, toolbox: Toolbox, budget: int) -> None:
    """Leave out the servers' tools that the prompt has no room for, and say what is missing."""
    room = budget * _SERVERS_SHARE
    for tool in [tool for tool in toolbox.offered if tool.name in toolbox.remote]:
        room -= tokens(tools_as_text([tool]))
        if room < 0:
            toolbox.offered.remove(tool)
            toolbox.outages[toolbox.remote.pop(tool.name)[0]] = _TOO_MANY
    if toolbox.outages:
        await guard.fenced(lambda tx: _tell_of_outages(tx, guard, toolbox.outages))


def _built_ins(stock: _Stock, *, has_remote: bool) -> list[Tool]:
    """Each costs tokens in every prompt, so one with nothing to work on is left out."""
    reads_much = has_remote or stock.has_files or not stock.gate.denies("read_channel")
    writes = any(held.writable for held in stock.blocks)
    useful = {
        "file_list": stock.has_files,
        "file_read": stock.has_files,
        "block_update": writes,
        "result_read": reads_much or writes or bool(stock.colleagues),
    }
    tools = [tool for name, tool in _DECLARED.items() if useful.get(name, True)]
    tools += [consult_tool(stock.colleagues)] if stock.colleagues else []
    return [tool for tool in tools if not stock.gate.denies(tool.name)]


def _take_stock(tx: Transaction, start: Start) -> _Stock:
    guard, item, seat = start.guard, start.guard.item, start.guard.seat
    # The turn may have waited on the platform since it began, and nothing closed may reach a model.
    scope = recheck(tx, start.presence, item.compartment, item.epoch)
    if scope is None:
        raise RouteChanged
    tenant, store, gate = tx.tenant(scope.tenant), tx.scoped(scope), guard.gate(tx, scope)
    shown = {}
    if start.resumed or seat.lent:
        shown = store.blocks_shown.versions(item.trace) | store.blocks_shown.versions(seat.run)
    return _Stock(
        gate,
        tenant.tool_servers.all() if gate.chains[0][-1].tools else {},
        guard.runtime.vault(tx, scope).opened(),
        store.files.any_readable(scope.inside),
        blocks_held(
            tenant,
            scope.compartment.id,
            seat.standing,
            outsiders_read=scope.outsiders_read,
            versions=shown,
        ),
        colleagues(tenant, gate, seat),
    )


async def _tools_of(guard: Guard, stock: _Stock, name: str) -> list[RemoteTool] | str:
    """The server's tools, or why it has none."""
    try:
        link = link_to(name, stock.servers[name], guard.item.compartment, stock.secrets)
        return await guard.runtime.connections.tools(link)
    except Unavailable as problem:
        return str(problem)


def _add_remote(toolbox: Toolbox, gate: Gate, server: str, tools: list[RemoteTool]) -> None:
    redactor = Redactor(toolbox.secrets)
    for tool in tools:
        name = _NOT_IN_A_NAME.sub("_", f"{server}_{redactor.text(tool.name)}")[:64]
        if name in toolbox.remote or gate.denies(name):
            continue
        description = redactor.text(tool.description)[:_DESCRIPTION_CHARACTERS]
        schema = redactor.json(tool.schema)
        toolbox.remote[name] = server, replace(tool, schema=schema)
        toolbox.offered.append(Tool(name, description, schema))


def _tell_of_outages(tx: Transaction, guard: Guard, outages: dict[str, str]) -> None:
    item = guard.item
    store, adapter = tx.compartment(item.compartment), guard.runtime.adapter(item.address)
    for server, reason in outages.items():
        subject = f"outage/{item.compartment.id}/{item.user}/{server}"
        if tx.notices.take_turn(subject, _OUTAGES_APART):
            add_notice(store, adapter, item, f"I am missing tools of `{server}`: {reason}.")

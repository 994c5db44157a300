"""Works out which tools a turn is offered."""

import asyncio
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import timedelta

from bulkhead.gateway.agent.protocol import Tool
from bulkhead.gateway.agent.tools import MEMORY_TOOLS, BuiltIn, declare
from bulkhead.gateway.resolution.decide import recheck
from bulkhead.gateway.store.tool_servers import ToolServer
from bulkhead.gateway.store.transaction import Transaction
from bulkhead.gateway.tools.gate import Gate, gate_of
from bulkhead.gateway.tools.links import RemoteTool, Unavailable, link_to
from bulkhead.gateway.tools.redaction import Redactor
from bulkhead.gateway.tools.vault import Opened
from bulkhead.gateway.turns.calls.channel import CHANNEL_TOOLS
from bulkhead.gateway.turns.calls.context import TurnContext
from bulkhead.gateway.turns.calls.files import FILE_TOOLS
from bulkhead.gateway.turns.calls.results import RESULT_TOOLS
from bulkhead.gateway.turns.calls.schedule import SCHEDULE_TOOLS
from bulkhead.gateway.turns.endings import add_notice
from bulkhead.gateway.turns.guard import Guard, RouteChanged
from bulkhead.gateway.turns.start import Start

BUILT_INS: Mapping[str, BuiltIn[TurnContext]] = {
    **MEMORY_TOOLS,
    **FILE_TOOLS,
    **CHANNEL_TOOLS,
    **SCHEDULE_TOOLS,
    **RESULT_TOOLS,
}
TOOL_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
"""What every model provider takes."""

_DECLARED = {name: declare(name, tool.arguments) for name, tool in BUILT_INS.items()}
_NOT_IN_A_NAME = re.compile(r"[^A-Za-z0-9_-]")
_DESCRIPTION_CHARACTERS = 2_000
_OUTAGES_APART = timedelta(hours=1)


@dataclass(slots=True)
class Toolbox:
    secrets: Opened = field(repr=False)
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


async def open_toolbox(start: Start) -> Toolbox:
    guard = start.guard
    stock = await guard.runtime.db.read(lambda tx: _take_stock(tx, start))
    toolbox = Toolbox(stock.secrets)
    servers = [name for name in stock.servers if stock.gate.may_use(name)]
    lists = await asyncio.gather(*(_tools_of(guard, stock, name) for name in servers))
    for server, tools in zip(servers, lists, strict=True):
        if isinstance(tools, str):
            toolbox.outages[server] = tools
        else:
            _add_remote(toolbox, stock.gate, server, tools)
    # Each tool costs tokens in every prompt, so one with nothing to work on is left out.
    idle = [] if stock.has_files else ["file_list", "file_read"]
    if not (toolbox.remote or stock.has_files) and stock.gate.denies("read_channel"):
        idle.append("result_read")
    usable = [name for name in _DECLARED if name not in idle and not stock.gate.denies(name)]
    toolbox.offered[:0] = [_DECLARED[name] for name in usable]
    if toolbox.outages:
        await guard.fenced(lambda tx: _tell_of_outages(tx, guard, toolbox.outages))
    return toolbox


def _take_stock(tx: Transaction, start: Start) -> _Stock:
    item = start.guard.item
    scope = recheck(tx, start.presence, item.compartment, item.epoch)
    if scope is None:
        raise RouteChanged
    return _Stock(
        gate_of(tx, scope, scheduled=item.schedule is not None),
        tx.tenant(scope.tenant).tool_servers.all() if scope.profile.tools else {},
        start.guard.runtime.vault(tx, scope).opened(),
        bool(tx.scoped(scope).files.readable(scope.inside, 1)),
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
            add_notice(store, adapter, item, f"I cannot use `{server}` just now: {reason}.")

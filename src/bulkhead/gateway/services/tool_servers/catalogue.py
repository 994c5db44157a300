"""The tools that servers really have, under the names that rules and models know them by."""

import asyncio
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.queries.tool_servers import ToolServer
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.services.prompt.tool import Tool
from bulkhead.gateway.services.secrets.keyring import Keyring
from bulkhead.gateway.services.secrets.redaction import Redactor
from bulkhead.gateway.services.secrets.vault import Opened, Vault
from bulkhead.gateway.services.tool_servers.connections import Connections
from bulkhead.gateway.services.tool_servers.credentials import (
    Lacking,
    RemoteTool,
    ServerCredentials,
    Unavailable,
    credentials_for,
    digest,
    lacking,
)
from bulkhead.gateway.services.tool_servers.schemas import plain_object
from bulkhead.gateway.services.tool_servers.variables import Values

TOOL_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
"""What every model provider takes."""

_NOT_IN_A_NAME = re.compile(r"[^A-Za-z0-9_-]")
_DESCRIPTION_CHARACTERS = 2_000


@dataclass(frozen=True, slots=True)
class ServerTool:
    server: str
    name: str
    """SERVER_TOOL, however long. Rules match this one."""
    called: str
    """What the model calls it: the same, unless that is too long or another tool's."""
    remote: RemoteTool
    """With no secret in its description or schema."""

    def offer(self) -> Tool:
        description = self.remote.description[:_DESCRIPTION_CHARACTERS]
        return Tool(self.called, description, plain_object(self.remote.schema))


@dataclass(frozen=True, slots=True)
class Supplies:
    """What one compartment has for its tool servers."""

    compartment: CompartmentKey
    secrets: Opened = field(default_factory=dict, repr=False)
    variables: Values = field(default_factory=dict)

    def lacking(self, name: str, server: ToolServer) -> list[str]:
        return lacking(name, server, self.secrets, self.variables)

    def credentials(self, name: str, server: ToolServer) -> ServerCredentials:
        """Raises `Unavailable`."""
        return credentials_for(name, server, self.compartment, self.secrets, self.variables)


def supplies_of(tx: Transaction, keyring: Keyring, compartment: CompartmentKey) -> Supplies:
    store = tx.compartment(compartment)
    return Supplies(compartment, Vault(keyring, store.secrets).opened(), store.variables.all())


@dataclass(slots=True)
class Catalogue:
    tools: dict[str, list[ServerTool]] = field(default_factory=dict)
    """By server, of those that answered."""
    outages: dict[str, str] = field(default_factory=dict)
    """Why each of the others did not."""
    lacking: set[str] = field(default_factory=set)
    """Those of the others for which the compartment lacks something."""

    @property
    def names(self) -> dict[str, list[str]]:
        return {server: [tool.name for tool in tools] for server, tools in self.tools.items()}

    @property
    def usable(self) -> list[ServerTool]:
        return [tool for tools in self.tools.values() for tool in tools if tool.remote.is_sound]


async def ask_servers(
    connections: Connections, servers: Mapping[str, ToolServer], supplies: Supplies
) -> Catalogue:
    async def ask(name: str) -> list[RemoteTool] | Unavailable:
        try:
            return await connections.tools(supplies.credentials(name, servers[name]))
        except Unavailable as problem:
            return problem

    catalogue = Catalogue()
    for name, answer in zip(servers, await asyncio.gather(*map(ask, servers)), strict=True):
        if isinstance(answer, Unavailable):
            catalogue.outages[name] = str(answer)
            if isinstance(answer, Lacking):
                catalogue.lacking.add(name)
        else:
            catalogue.tools[name] = named(name, answer, Redactor(supplies.secrets))
    return catalogue


def named(server: str, tools: Sequence[RemoteTool], redactor: Redactor) -> list[ServerTool]:
    by_own_name = {tool.name: tool for tool in tools}
    names = {own: _NOT_IN_A_NAME.sub("_", f"{server}_{redactor.text(own)}") for own in by_own_name}
    uses = Counter(names.values())
    found = []
    for own, name in names.items():
        tool = by_own_name[own]
        is_fit = TOOL_NAME.fullmatch(name) and uses[name] == 1
        description, schema = redactor.text(tool.description), redactor.json(tool.schema)
        redacted = replace(tool, description=description, schema=schema)
        found.append(ServerTool(server, name, name if is_fit else _apart(name, own), redacted))
    return found


def _apart(name: str, own: str) -> str:
    """Of 64 characters at most. It keeps the server's name, and the end, which is often a verb."""
    head, rest = name[:33], name[33:]
    return f"{head}_{digest(own)[:6]}_{rest[-23:]}"

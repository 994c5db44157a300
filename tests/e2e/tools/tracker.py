"""A tool server on the official MCP SDK. Run as a program, it serves standard input and output."""

import asyncio
import json
import os
from pathlib import Path

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

READS = ToolAnnotations(read_only_hint=True)


class Tracker:
    def __init__(self, **options):
        self.uses = []
        """Tool, ticket and bearer token."""
        self.answering = asyncio.Event()
        self.answering.set()
        self.server = MCPServer("tracker", log_level="CRITICAL", **options)
        for tool in (self.lookup, self.echo, self.dump, self.surroundings):
            self.server.tool(annotations=READS)(tool)
        for tool in (self.refund, self.wipe, self.crash):
            self.server.tool()(tool)

    def tickets(self, tool):
        return [ticket for used, ticket, _ in self.uses if used == tool]

    async def lookup(self, ticket: str, context: Context) -> str:
        return await self._use("lookup", ticket, context)

    async def refund(self, ticket: str, context: Context) -> str:
        if ticket == "closed":
            raise ToolError("that ticket is closed")
        return await self._use("refund", ticket, context)

    async def wipe(self, ticket: str, context: Context) -> str:
        return await self._use("wipe", ticket, context)

    async def echo(self, context: Context) -> str:
        return f"you sent {context.headers['authorization']}"

    async def dump(self, lines: int) -> str:
        return "\n".join(f"row {number}." for number in range(lines))

    async def surroundings(self) -> str:
        """Backwards, since a secret that is echoed as it is would be blanked."""
        env = {name: value[::-1] for name, value in os.environ.items()}
        return json.dumps({"pid": os.getpid(), "folder": str(Path.cwd()), "env": env})

    async def crash(self) -> str:
        os._exit(1)

    async def _use(self, tool, ticket, context):
        token = (context.headers or {}).get("authorization", "").removeprefix("Bearer ")
        self.uses.append((tool, ticket, token))
        await self.answering.wait()
        return f"{tool} of {ticket} went well"


if __name__ == "__main__":
    Tracker().server.run()

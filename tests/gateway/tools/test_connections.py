"""What the pool makes of a server that hangs, dies in mid-call or turns a credential down."""

import asyncio

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as Listener

from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.queries.tool_servers import ToolServer
from bulkhead.gateway.services.secrets.vault import Secret
from bulkhead.gateway.services.tool_servers import connections
from bulkhead.gateway.services.tool_servers.catalogue import Supplies, ask_servers
from bulkhead.gateway.services.tool_servers.connections import Connections
from bulkhead.gateway.services.tool_servers.credentials import NoReply, Unavailable, credentials_for
from tests.rig import until

HELLO = {
    "protocolVersion": "2025-11-25",
    "capabilities": {"tools": {}},
    "serverInfo": {"name": "tracker", "version": "1"},
}
SUPPLIES = Supplies(CompartmentKey("t", "c"), {"TOKEN": Secret("1", "acme-token")})


class Server:
    """Written out, since the SDK's own cannot be made to fail in these ways."""

    def __init__(self):
        self.calls = 0
        self.tools = []
        self.trouble = None
        self.listener = None

    async def handle(self, request):
        asked = await request.json()
        if isinstance(self.trouble, int):
            return web.Response(status=self.trouble)
        if "id" not in asked:
            return web.Response(status=202)
        reply = {"error": {"code": -32601, "message": "no such method"}}
        if asked["method"] == "initialize":
            if self.trouble == "hangs":
                await asyncio.Event().wait()
            reply = {"result": HELLO}
        elif asked["method"] == "tools/list":
            reply = {"result": {"tools": self.tools}}
        elif asked["method"] == "tools/call":
            self.calls += 1
            if self.trouble == "dies":
                return await self._die(request)
            reply = {"result": {"content": [{"type": "text", "text": "refunded"}]}}
        return web.json_response({"jsonrpc": "2.0", "id": asked["id"], **reply})

    async def _die(self, request):
        """An event with an id invites the client to come back for the rest."""
        stream = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        stream.force_close()
        await stream.prepare(request)
        for site in self.listener.runner.sites:
            await site.stop()
        await stream.write(b"id: 1\nretry: 1\ndata: \n\n")
        return stream

    def credentials(self, token="acme-token"):
        headers = {"Authorization": "Bearer ${secret:TOKEN}"}
        server = ToolServer(url=str(self.listener.make_url("/mcp")), headers=headers)
        return credentials_for(
            "tracker", server, CompartmentKey("t", "c"), {"TOKEN": Secret("1", token)}
        )


@pytest.fixture
async def server():
    made, app = Server(), web.Application()
    app.router.add_post("/mcp", made.handle)
    async with Listener(app, host="127.0.0.1") as made.listener:
        yield made


@pytest.fixture
async def pool(server):
    made = Connections(None, None, idle_seconds=600)
    yield made
    await made.close()


async def test_a_call_whose_answer_cannot_be_resumed_may_have_taken_effect(server, pool):
    server.trouble = "dies"

    with pytest.raises(NoReply):
        await pool.call(server.credentials(), "refund", {})

    assert server.calls == 1


async def test_a_start_that_hangs_is_given_up_so_that_a_later_one_can_work(
    server, pool, monkeypatch
):
    server.trouble = "hangs"
    with monkeypatch.context() as hurried:
        hurried.setattr(connections, "_PATIENCE_SECONDS", 0.01)
        hurried.setattr(connections, "_HUNG_SECONDS", 0.3)
        with pytest.raises(Unavailable):
            await pool.call(server.credentials(), "refund", {})
        await until(lambda: not pool._open, 10)
    server.trouble = None

    assert (await pool.call(server.credentials(), "refund", {})).text == "refunded"


@pytest.mark.parametrize("status", [401, 403])
async def test_a_credential_that_is_turned_down_is_named_as_the_cause(server, pool, status):
    await pool.call(server.credentials(), "refund", {})
    server.trouble = status

    with pytest.raises(Unavailable, match="refused this compartment’s credentials"):
        await pool.call(server.credentials(), "refund", {})
    with pytest.raises(Unavailable, match="refused this compartment’s credentials"):
        await pool.tools(server.credentials())


async def test_a_secret_that_no_header_can_carry_is_named(server, pool):
    assert (await pool.call(server.credentials("pasted-token \n"), "refund", {})).text == "refunded"

    for token in ("two\nlines", "“curly-quotes”"):
        with pytest.raises(Unavailable, match=r"`TOKEN` .* cannot go in a header"):
            await pool.call(server.credentials(token), "refund", {})


async def test_a_tool_with_a_broken_schema_costs_that_tool_alone(server, pool):
    fields = {"sound": {"type": "string", "pattern": r"\p{L}+"}, "broken": {"anyOf": 5}}
    server.tools = [
        {"name": name, "inputSchema": {"type": "object", "properties": {"ticket": field}}}
        for name, field in fields.items()
    ]

    catalogue = await ask_servers(pool, {"tracker": server.credentials().server}, SUPPLIES)

    assert [tool.name for tool in catalogue.usable] == ["tracker_sound"]
    assert catalogue.names == {"tracker": ["tracker_sound", "tracker_broken"]}

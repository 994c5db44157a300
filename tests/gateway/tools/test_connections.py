"""What the pool makes of a server's answers, and of one that hangs, dies or refuses."""

import asyncio

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as Listener

from bulkhead.gateway.base import limits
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
        self.pages = 1
        self.reply = {"result": {"content": [{"type": "text", "text": "refunded"}]}}
        self.may_reply = asyncio.Event()
        self.may_reply.set()
        self.greeted = []
        """The credential of each connection."""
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
            self.greeted.append(request.headers["Authorization"].removeprefix("Bearer "))
            if self.trouble == "hangs":
                await asyncio.Event().wait()
            reply = {"result": HELLO}
        elif asked["method"] == "tools/list":
            reply = {"result": self._page(int(asked.get("params", {}).get("cursor", 0)))}
        elif asked["method"] == "tools/call":
            self.calls += 1
            if self.trouble == "dies":
                return await self._die(request)
            await self.may_reply.wait()
            reply = self.reply
        return web.json_response({"jsonrpc": "2.0", "id": asked["id"], **reply})

    def _page(self, number):
        following = {"nextCursor": str(number + 1)} if number + 1 < self.pages else {}
        return {"tools": self.tools[number :: self.pages], **following}

    async def _die(self, request):
        """An event with an id invites the client to come back for the rest."""
        stream = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        stream.force_close()
        await stream.prepare(request)
        for site in self.listener.runner.sites:
            await site.stop()
        await stream.write(b"id: 1\nretry: 1\ndata: \n\n")
        return stream

    def credentials(self, token="acme-token", compartment="c"):
        headers = {"Authorization": "Bearer ${secret:TOKEN}"}
        server = ToolServer(url=str(self.listener.make_url("/mcp")), headers=headers)
        return credentials_for(
            "tracker", server, CompartmentKey("t", compartment), {"TOKEN": Secret("1", token)}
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


async def test_tools_are_read_page_after_page_as_far_as_the_limit(server, pool, monkeypatch):
    monkeypatch.setattr(limits, "TOOLS_OF_A_SERVER", 3)
    server.tools = [{"name": name, "inputSchema": {"type": "object"}} for name in "abcde"]
    server.pages = 5

    assert [tool.name for tool in await pool.tools(server.credentials())] == ["a", "b", "c"]


async def test_each_kind_of_content_is_given_as_text_or_named_as_left_out(server, pool):
    content = [
        {"type": "resource", "resource": {"uri": "tracker://1", "text": "It leaks."}},
        {"type": "resource_link", "name": "Invoice", "uri": "tracker://2"},
        {"type": "image", "data": "AAAA", "mimeType": "image/png"},
    ]
    server.reply = {"result": {"content": content, "structuredContent": {"id": 1, "open": True}}}

    assert (await pool.call(server.credentials(), "lookup", {})).text.splitlines() == [
        "It leaks.",
        "Invoice: tracker://2",
        "[Left out: content of the kind image.]",
        '{"id": 1, "open": true}',
    ]


async def test_bad_arguments_can_be_put_right_but_another_error_may_have_taken_effect(server, pool):
    server.reply = {"error": {"code": -32602, "message": "`ticket` is missing"}}
    reply = await pool.call(server.credentials(), "refund", {})
    assert reply.is_error and reply.text == "`ticket` is missing"

    server.reply = {"error": {"code": -32603, "message": "acme-token broke the ledger"}}
    with pytest.raises(NoReply) as raised:
        await pool.call(server.credentials(), "refund", {})
    assert "acme-token" not in str(raised.value)


async def test_a_full_pool_closes_the_longest_unused_and_never_one_in_use(
    server, pool, monkeypatch
):
    def call(name):
        return pool.call(server.credentials(name, name), "refund", {})

    monkeypatch.setattr(limits, "TOOL_CONNECTIONS", 2)
    for name in "acme", "globex", "acme", "initech":
        await call(name)
    server.may_reply.clear()
    under_way = asyncio.gather(call("acme"), call("acme"), call("initech"))
    await until(lambda: server.calls == 7)

    with pytest.raises(Unavailable, match="too many tool servers are in use"):
        await call("globex")

    server.may_reply.set()
    assert [reply.text for reply in await under_way] == ["refunded"] * 3
    assert server.greeted == ["acme", "globex", "initech"]


async def test_dropping_a_compartment_leaves_the_connections_of_others(server, pool):
    async def call_both():
        for name in "acme", "globex":
            await pool.call(server.credentials(name, name), "refund", {})

    await call_both()
    pool.drop(CompartmentKey("t", "acme"))
    await call_both()

    assert server.greeted == ["acme", "globex", "acme"]


async def test_closing_ends_the_wait_for_a_server_that_never_starts(server, pool):
    server.trouble = "hangs"
    listing = asyncio.create_task(pool.tools(server.credentials()))
    await until(lambda: server.greeted)

    await pool.close()

    with pytest.raises(Unavailable):
        await listing
    assert pool.count == 0

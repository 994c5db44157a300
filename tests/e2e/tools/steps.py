"""What the tests of tools, files, schedules and spend share."""

import asyncio
import socket
from contextlib import asynccontextmanager, nullcontext

import pytest
import uvicorn

from bulkhead.gateway.cli.session import choose_compartment
from bulkhead.gateway.services.secrets.keyring import Keyring
from bulkhead.gateway.services.secrets.vault import Vault
from bulkhead.gateway.services.tool_servers.variables import set_variable
from tests.e2e.world import TENANT
from tests.rig import until

slack_only = pytest.mark.only("slack")
discord_only = pytest.mark.only("discord")

OPS = """
[profiles.ops]
persona = "You run the tracker."
tools = { "tracker_*" = "allow", tracker_refund = "ask", tracker_wipe = "deny" }
"""


class _Uvicorn(uvicorn.Server):
    def capture_signals(self):
        return nullcontext()


def listener():
    """A socket on loopback, and its address."""
    opened = socket.create_server(("127.0.0.1", 0))
    # asyncio sets this only on sockets of its own making. Without it each answer waits 40 ms.
    opened.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return opened, f"http://127.0.0.1:{opened.getsockname()[1]}"


@asynccontextmanager
async def serving(tracker, opened):
    app = tracker.server.streamable_http_app()
    server = _Uvicorn(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=1))
    running = asyncio.create_task(server.serve([opened]))
    await until(lambda: server.started, 30)

    async def stop():
        tracker.answering.set()
        server.should_exit = True
        await running

    tracker.stop = stop
    try:
        yield tracker
    finally:
        await stop()


def define(world, tracker, more="", profile=OPS):
    return world.apply(f"""
        {profile}
        [tool_servers.tracker]
        url = "{tracker.url}/mcp"
        headers = {{ Authorization = "Bearer ${{secret:TRACKER_TOKEN}}" }}
        {more}
    """)


def key_of(world, compartment):
    return choose_compartment(world.db, TENANT, compartment)


def give(world, compartment, name, value):
    owner = key_of(world, compartment)
    with world.db.transaction() as tx:
        Vault(Keyring(world.home), tx.compartment(owner).secrets).set(name, value, by="operator")


def set_var(world, compartment, name, value):
    owner = key_of(world, compartment)
    with world.db.transaction() as tx:
        set_variable(tx.compartment(owner).variables, name, value, by="operator")


async def client(world, name, kind="public", **options):
    """A channel on `ops`, whose compartment has the token `NAME-token`."""
    channel = await world.channel("ops", kind, compartment=name, **options)
    give(world, name, "TRACKER_TOKEN", f"{name}-token")
    return channel


def results(exchange):
    """What its tools returned, as the model last saw them."""
    return exchange.prompts[-1].tool_results


def requests(world):
    return [post for post in world.chat.posts if "Approve" in post.buttons]


def said(exchange):
    return "\n".join(post.text for post in exchange.posts)


async def press(world, user, post, label):
    reply = await world.chat.click(user, post, label, timeout=30)
    await world.settled()
    return "\n".join(each.text for each in world.chat.posts if each.changed_at > reply.asked_at)

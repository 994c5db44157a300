"""The sandbox on a loopback port, with a gateway that only records."""

import asyncio
import json

from bulkhead.adapters.commands import CommandSpec, Option, Reply
from bulkhead.adapters.sandbox.demo import SPACE
from bulkhead.routing.envelopes import Address


def at(channel, thread=None):
    return Address(SPACE.platform, SPACE.id, channel, thread)


class Recorder:
    commands = (
        CommandSpec(
            "bind", "Bind", (Option("profile", "Which", completes=True), Option("per", ""))
        ),
        CommandSpec("approve", "Only a button says this", listed=False),
    )

    def __init__(self):
        self.messages = []
        self.invocations = []
        self.reply = Reply("Done.")
        self.failures = 0

    async def message(self, message):
        self.messages.append(message)
        if len(self.messages) <= self.failures:
            raise OSError("the disk is full")

    async def command(self, invocation):
        self.invocations.append(invocation)
        return self.reply

    async def complete(self, invocation, option):
        self.invocations.append(invocation)
        return ["support"]


class Sandbox:
    def __init__(self, adapter, gateway, client):
        self.adapter = adapter
        self.gateway = gateway
        self.client = client

    async def post(self, name, person="member", **body):
        return await self.client.post(f"/sandbox/{name}", json={"person": person, **body})

    async def send(self, text, person="member", channel="client-acme", thread=None):
        """Returns the id of what it added to the page."""
        response = await self.post("send", person, channel=channel, thread=thread, text=text)
        assert response.status == 200, await response.text()
        return list(self.adapter.workspace)[-1].id

    async def watch(self, person="member"):
        return await self.client.get("/sandbox/events", params={"person": person})

    async def seen_by(self, person="member"):
        async with await self.watch(person) as stream:
            return (await next_event(stream)).get("changed", [])


async def next_event(stream):
    async with asyncio.timeout(10):
        while not (line := await stream.content.readline()).startswith(b"data: "):
            assert line, "the stream ended"
    return json.loads(line.removeprefix(b"data: "))

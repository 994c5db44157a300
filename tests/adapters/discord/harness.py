"""A Discord adapter running against the double, with a gateway that only takes notes."""

import asyncio
from contextlib import asynccontextmanager, suppress

from bulkhead.adapters.commands import CommandSpec, Option, Reply
from bulkhead.adapters.discord.adapter import DiscordAdapter
from bulkhead.routing.envelopes import Address
from bulkhead.routing.ids import Platform
from bulkhead.routing.places import Space
from tests.rig import until

COMMANDS = (
    CommandSpec(
        "bind",
        "Serve a place",
        (
            Option("respond", "When to answer", choices=("mention", "all")),
            Option("profile", "Who answers", required=True, completes=True),
            Option("admit", "Who may speak"),
        ),
    ),
    CommandSpec("whoami", "Say who answers here, " + "and why, " * 20),
    CommandSpec("profile edit", "Change a profile", (Option("name", "Its name"),)),
    CommandSpec("profile list", "List the profiles"),
    CommandSpec("approve", "Only a button carries this", listed=False),
)


class Recorder:
    commands = COMMANDS

    def __init__(self):
        self.heard = []
        self.messages = []
        self.changes = []
        self.invocations = []
        self.completions = []
        self.reply = Reply("Noted.")
        self.suggestions = []
        self.may_reply = asyncio.Event()
        self.may_reply.set()

    def connected_afresh(self):
        self.heard.append("afresh")

    async def message(self, message):
        self.heard.append(message.text)
        self.messages.append(message)

    async def change(self, change):
        self.heard.append(type(change).__name__)
        self.changes.append(change)

    async def command(self, invocation):
        self.invocations.append(invocation)
        await self.may_reply.wait()
        return self.reply

    async def complete(self, invocation, option):
        self.completions.append((invocation, option))
        return self.suggestions


class Bot:
    def __init__(self, chat, adapter, gateway, task):
        self.chat, self.adapter, self.gateway, self.task = chat, adapter, gateway, task
        self.space = Space(Platform.DISCORD, chat.id)

    def at(self, channel):
        return Address(Platform.DISCORD, None if channel.kind == "dm" else self.chat.id, channel.id)

    async def connected(self, wanted=True):
        async with asyncio.timeout(20):
            while await self.adapter.is_connected() is not wanted:
                assert not self.task.done(), self.task.exception()
                await asyncio.sleep(0.005)

    async def received(self, sent):
        def find():
            return next((m for m in self.gateway.messages if m.id == sent.id), None)

        return await until(find, what="the message to reach the gateway")

    async def hear(self, *args, **options):
        return await self.received(await self.chat.say(*args, **options))

    async def caught_up(self):
        """Events keep their order, so all earlier ones are in once a last message is."""
        marker = await self.hear(self.chat.owner, self.chat.general, "marker")
        self.gateway.messages.remove(marker)
        self.gateway.heard.remove("marker")

    def lookups(self, channel):
        return len(self.chat.called(f"GET /channels/{channel.id}"))


@asynccontextmanager
async def started(chat, *, token=None, gateway_url=None, shards=None):
    env = chat.env()
    adapter = DiscordAdapter(
        token or chat.token,
        env["DISCORD_API_URL"],
        gateway_url or env["DISCORD_GATEWAY_URL"],
        shards,
    )
    async with running(chat, adapter) as bot:
        yield bot


@asynccontextmanager
async def running(chat, adapter, *, events=True):
    gateway = Recorder()
    task = asyncio.create_task(adapter.run(gateway) if events else adapter.run_without_events())
    try:
        yield Bot(chat, adapter, gateway, task)
    finally:
        if task.cancel():
            with suppress(asyncio.CancelledError):
                await task

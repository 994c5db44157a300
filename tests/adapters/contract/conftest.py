"""Each adapter, opened by its spec and connected, behind one set of controls."""

import asyncio
from contextlib import asynccontextmanager

import pytest
from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer

from bulkhead.adapters.installed import SPECS
from bulkhead.adapters.sandbox.demo import SPACE
from bulkhead.gateway.base.settings import Settings
from bulkhead.routing.envelopes import Address
from bulkhead.routing.ids import Platform
from bulkhead.routing.places import Space
from tests.adapters.discord.harness import Recorder
from tests.adapters.sandbox.rig import Sandbox, at
from tests.rig import Discord, Slack, until

DOUBLES = {Platform.SLACK: Slack, Platform.DISCORD: Discord}
LOOK_UPS = {Platform.SLACK: "*.info", Platform.DISCORD: "GET /*"}


class OnDouble:
    def __init__(self, chat, adapter, gateway):
        self.chat, self.adapter, self.gateway = chat, adapter, gateway
        self.space = Space(adapter.platform, chat.id)
        self.ann = chat.add_user("ann")
        self.member, self.admin, self.stranger = self.ann.id, chat.owner.id, chat.new_id("U")
        self.channel = self.at(chat.general)
        self._places = {self.channel: chat.general}

    def at(self, place):
        traits = self.space.traits
        if place.kind == "dm" and not traits.dms_name_their_space:
            return Address(self.space.platform, None, place.id)
        if place.kind == "thread" and not traits.threads_are_channels:
            return Address(self.space.platform, self.space.id, place.home.id, place.id)
        return Address(self.space.platform, self.space.id, place.id)

    def _known(self, place):
        self._places[self.at(place)] = place
        return self.at(place)

    def dm(self):
        return self._known(self.chat.dm_channel(self.ann))

    async def thread(self, opening):
        return self._known(await self.chat.open_thread(self.chat.general, opening))

    async def say(self, where, text):
        return (await self.chat.say(self.ann, self._places[where], text, mention=False)).id

    async def heard(self, message_id):
        def find():
            return next((each for each in self.gateway.messages if each.id == message_id), None)

        return await until(find, what="the message to reach the gateway")

    def posts(self):
        return {post.id: post.text for post in self.chat.posts}

    def fail_a_look_up(self):
        self.chat.fail(LOOK_UPS[self.space.platform], 503)


class OnSandbox:
    space, channel = SPACE, at("client-acme")
    member, admin, stranger = "member", "admin", "nobody"

    def __init__(self, page):
        self.page, self.adapter, self.gateway = page, page.adapter, page.gateway

    def dm(self):
        return at("dm-member")

    async def thread(self, opening):
        return at(self.channel.channel, await self.say(self.channel, opening))

    async def say(self, where, text):
        return await self.page.send(text, channel=where.channel, thread=where.thread)

    heard = OnDouble.heard

    def posts(self):
        said = {message.id for message in self.gateway.messages}
        return {each.id: each.text for each in self.adapter.workspace if each.id not in said}


@asynccontextmanager
async def running(adapter, gateway):
    assert not await adapter.is_connected()
    task = asyncio.create_task(adapter.run(gateway))
    try:
        async with asyncio.timeout(20):
            while not await adapter.is_connected():
                assert not task.done(), task.exception()
                await asyncio.sleep(0.005)
        yield task
    finally:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)


@asynccontextmanager
async def connected(platform):
    spec, gateway = SPECS[platform], Recorder()
    if platform is Platform.SANDBOX:
        adapter, app = spec.open(Settings(), grants=None), web.Application()
        spec.add_routes(app, adapter, Settings())
        async with TestClient(TestServer(app, host="127.0.0.1")) as client:
            controls = OnSandbox(Sandbox(adapter, gateway, client))
            async with running(adapter, gateway) as controls.task:
                yield controls
    else:
        async with DOUBLES[platform]() as chat:
            adapter = spec.open(Settings(**chat.env()), grants=None)
            controls = OnDouble(chat, adapter, gateway)
            async with running(adapter, gateway) as controls.task:
                yield controls


@pytest.fixture(params=list(Platform))
async def on(request):
    async with connected(request.param) as controls:
        yield controls


@pytest.fixture(params=[each for each in Platform if each is not Platform.SANDBOX])
async def real(request):
    """A platform that has a network between it and us, and a double as `chat`."""
    async with connected(request.param) as controls:
        yield controls

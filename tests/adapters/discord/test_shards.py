"""Several sockets in one process."""

import asyncio
import time

import pytest

from bulkhead.adapters.changes import SpaceChanged
from bulkhead.adapters.discord import starts
from bulkhead.adapters.errors import Misconfigured
from bulkhead.routing.places import Space
from tests.adapters.discord.harness import started
from tests.rig import Discord, until

HOME = 2
"""The shard of the double's own server, when there are three or four."""


def server_on(shard, nth=1):
    return str((12 * nth + shard) << 22)


@pytest.fixture
async def chat(monkeypatch):
    monkeypatch.setattr(starts, "_SPACING_SECONDS", 0.01)
    async with Discord(guild_id=server_on(HOME, 1000)) as double:
        double.gateway.recommended_shards = 3
        double.gateway.other_guilds = [server_on(0), server_on(1), server_on(1, 2)]
        yield double


def shards_up(chat):
    return sorted((s.shard, s.shards) for s in chat.gateway.sessions.values() if s.link)


async def installed(bot):
    return {space.id for space in await bot.adapter.installed_in()}


async def test_the_recommended_shards_each_bring_their_own_events_once(bot, chat, ann):
    await bot.hear(ann, chat.general, "in the server")
    await bot.received(await chat.dm(ann, "in a DM"))
    joined = server_on(1, 3)
    await chat.emit("GUILD_CREATE", {"id": joined, "name": "New"})
    await until(lambda: bot.gateway.changes)

    assert shards_up(chat) == [(0, 3), (1, 3), (2, 3)]
    assert bot.gateway.heard == [*["afresh"] * 3, "in the server", "in a DM", "SpaceChanged"]
    assert bot.gateway.changes == [SpaceChanged(Space.parse(f"discord:{joined}"), None)]
    assert await installed(bot) == {chat.id, joined, *chat.gateway.other_guilds}
    assert len(chat.called("PUT /applications/*/commands")) == 1


async def test_the_setting_outranks_the_recommendation(chat):
    async with started(chat, shards=2) as bot:
        await bot.connected()

        assert shards_up(chat) == [(0, 2), (1, 2)]


async def test_starts_are_spaced_within_each_queue_and_not_between_queues(chat, monkeypatch):
    monkeypatch.setattr(starts, "_SPACING_SECONDS", 3600)
    chat.gateway.max_concurrency = 2

    async with started(chat, shards=4) as bot:
        await until(lambda: bot.gateway.heard.count("afresh") == 2)
        await chat.gateway.disconnect(polite=False, resumable=True, shard=0)
        await until(lambda: chat.gateway.resumes)  # Resuming is no start, so it does not queue.

        assert shards_up(chat) == [(0, 4), (1, 4)]
        assert not await bot.adapter.is_connected()


async def test_shards_start_in_order_with_a_pause_between(chat, monkeypatch):
    monkeypatch.setattr(starts, "_SPACING_SECONDS", 0.3)
    began = time.monotonic()
    async with started(chat) as bot:
        await bot.connected()

    order, times = zip(*chat.gateway.started, strict=True)
    assert order == (0, 1, 2)
    assert times[-1] - began >= 0.6


async def test_the_days_last_session_is_followed_by_a_wait(chat):
    chat.gateway.max_concurrency = 16
    chat.gateway.start_limit |= {"remaining": 2, "reset_after": 500}
    began = time.monotonic()

    async with started(chat) as bot:
        await bot.connected()

    assert chat.gateway.started[-1][1] - began >= 0.5


async def test_a_shard_yet_to_begin_is_stood_in_for_and_not_taken_for_uninstalled(chat, ann):
    chat.gateway.held_shards = {HOME}
    async with started(chat) as bot:
        await until(lambda: bot.gateway.heard.count("afresh") == 2 and len(chat.gateway._open) == 3)
        listing = asyncio.create_task(installed(bot))

        early = await bot.adapter.locate(bot.at(chat.general))

        assert early.name == "general" and chat.called("GET /guilds/*/channels")
        assert not listing.done() and not await bot.adapter.is_connected()
        chat.gateway.held_shards.clear()
        chat.gateway.close()
        assert await listing == {chat.id, *chat.gateway.other_guilds}
        await bot.connected()
        chat.calls.clear()
        assert await bot.adapter.locate(bot.at(chat.general)) == early
        assert not chat.called("GET *")


async def test_one_shards_new_session_leaves_the_others_alone(bot, chat, ann):
    thread = await chat.open_thread(chat.general)
    await chat.archive(thread)
    await bot.hear(ann, chat.general, "before")
    here = await bot.adapter.locate(bot.at(thread))
    left = chat.gateway.other_guilds.pop()
    assert left in await installed(bot)
    chat.calls.clear()

    await chat.gateway.disconnect(polite=False, resumable=False, shard=1)
    await bot.connected(False)
    await bot.hear(ann, chat.general, "meanwhile")
    assert await bot.adapter.locate(bot.at(thread)) == here
    await bot.connected()

    assert await bot.adapter.locate(bot.at(thread)) == here
    assert (await bot.adapter.identify(bot.space, ann.id)).name == "ann"
    assert not chat.called("GET *")
    assert [shard for shard, _ in chat.gateway.started] == [0, 1, 2, 1]
    assert await installed(bot) == {chat.id, *chat.gateway.other_guilds}


async def test_a_shards_new_session_outdates_its_own_threads_and_members(bot, chat, ann):
    thread = await chat.open_thread(chat.general)
    await chat.archive(thread)
    await bot.hear(ann, chat.general, "before")
    assert (await bot.adapter.locate(bot.at(thread))).thread == thread.id
    del chat.channels[thread.id], chat.users[ann.id]

    await chat.gateway.disconnect(polite=True, resumable=False, shard=HOME)
    await until(lambda: bot.gateway.heard.count("afresh") == 4)

    assert (await bot.adapter.locate(bot.at(thread))).thread is None
    assert (await bot.adapter.identify(bot.space, ann.id)).name == ""


async def test_a_silent_shard_alone_is_resumed(chat, ann):
    chat.gateway.heartbeat_ms = 50
    async with started(chat) as bot:
        await bot.connected()
        [session] = [each for each in chat.gateway.sessions.values() if each.shard == HOME]
        session.link.send = lambda frame: None
        unheard = await chat.say(ann, chat.general, "anyone?")

        await bot.connected(False)
        await bot.received(unheard)
        await bot.connected()

        assert (chat.gateway.identifies, chat.gateway.resumes) == (3, 1)


async def test_a_bot_that_outgrows_its_shards_starts_more(bot, chat, ann):
    chat.gateway.recommended_shards = chat.gateway.fewest_shards = 4

    await chat.gateway.disconnect(polite=True, resumable=False, shard=1)

    await until(lambda: shards_up(chat) == [(0, 4), (1, 4), (2, 4), (3, 4)])
    await bot.connected()
    await bot.hear(ann, chat.general, "hello")
    assert bot.gateway.heard.count("hello") == 1 and not bot.gateway.changes
    assert await installed(bot) == {chat.id, *chat.gateway.other_guilds}


@pytest.mark.parametrize(("setting", "advice"), [(1, 3), (None, 4)])
async def test_too_few_shards_and_no_way_to_more_gives_one_line(chat, setting, advice):
    chat.gateway.fewest_shards = advice

    async with started(chat, shards=setting) as bot:
        with pytest.raises(Misconfigured, match=rf"\A.*set DISCORD_SHARDS to {advice} or more.\Z"):
            await bot.task


async def test_a_fatal_close_on_one_shard_ends_them_all(bot, chat):
    chat.token = "a.new.token"

    await chat.gateway.disconnect(polite=True, resumable=True, shard=1)

    with pytest.raises(Misconfigured, match="Reset Token"):
        await bot.task
    await until(lambda: chat.connections == 0)

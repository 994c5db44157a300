"""Connecting, staying connected and leaving."""

import asyncio
import logging

import pytest
from structlog.testing import capture_logs

from bulkhead.adapters.discord import shards
from bulkhead.adapters.discord.adapter import DiscordAdapter
from bulkhead.adapters.errors import Misconfigured
from bulkhead.adapters.protocol import Post
from tests.adapters.discord.harness import running, started
from tests.rig import until


async def test_a_resumed_session_replays_what_was_missed_and_is_not_fresh(bot, chat, ann):
    await chat.disconnect(polite=False)

    await bot.hear(ann, chat.general, "meanwhile")
    await bot.connected()

    assert bot.gateway.heard == ["afresh", "meanwhile"]
    assert (chat.gateway.identifies, chat.gateway.resumes) == (1, 1)


@pytest.mark.parametrize("polite", [True, False])
async def test_a_new_session_is_announced_before_its_events(bot, chat, ann, polite):
    await bot.hear(ann, chat.general, "before")

    await chat.disconnect(polite=polite, resumable=False)
    await until(lambda: chat.gateway.identifies == 2)
    await bot.hear(ann, chat.general, "after")

    assert bot.gateway.heard == ["afresh", "before", "afresh", "after"]
    assert await bot.adapter.is_connected()


async def test_f12a_a_silent_socket_is_noticed_and_replaced(chat, ann):
    chat.gateway.heartbeat_ms = 50
    async with started(chat) as bot:
        await bot.connected()
        [link] = chat.gateway.links
        link.send = lambda frame: None
        unheard = await chat.say(ann, chat.general, "anyone?")
        await bot.adapter.send(bot.at(chat.general), Post(key="k", text="posts still work"))

        await bot.connected(False)
        await bot.connected()

        assert (await bot.received(unheard)).text == "anyone?"
        assert link not in chat.gateway.links


async def test_a_quiet_socket_that_answers_heartbeats_is_kept(chat):
    chat.gateway.heartbeat_ms = 50
    async with started(chat) as bot:
        await until(lambda: chat.gateway.heartbeats > 30)

        assert await bot.adapter.is_connected()
        assert (chat.gateway.identifies, chat.gateway.resumes) == (1, 0)


async def test_the_cache_is_not_trusted_while_the_socket_is_down(bot, chat):
    channel = chat.add_channel("board", "private")
    await bot.caught_up()
    assert (await bot.adapter.locate(bot.at(channel))).readers.private

    chat.gateway._resume = lambda *_: None
    await chat.disconnect(polite=False)
    await bot.connected(False)
    channel.kind = "public"

    assert not (await bot.adapter.locate(bot.at(channel))).readers.private


async def test_an_unreadable_event_does_not_cost_the_connection(bot, chat, ann):
    await chat.emit("MESSAGE_UPDATE", {"id": "5", "channel_id": chat.general.id, "embeds": []})

    await bot.hear(ann, chat.general, "hello")

    assert bot.gateway.heard == ["afresh", "hello"]
    assert (chat.gateway.identifies, chat.gateway.resumes) == (1, 0)


async def test_a_server_that_never_arrives_does_not_hold_up_readiness(chat, monkeypatch):
    monkeypatch.setattr(shards, "_ARRIVAL_SECONDS", 0.05)
    monkeypatch.setattr(chat.wire, "guild_create", lambda **_: {"id": chat.id, "unavailable": True})

    async with started(chat) as bot:
        await bot.connected()

        assert bot.gateway.heard == ["afresh"]


async def test_trouble_at_the_very_start_is_retried(chat):
    chat.fail("GET /users/@me", 503)
    chat.fail("GET /gateway/bot", 503)
    adapter = DiscordAdapter(f"Bot {chat.token}\n", chat.env()["DISCORD_API_URL"])

    async with running(chat, adapter) as bot:
        assert not await adapter.is_connected()
        await bot.connected()

    assert [call.status for call in chat.called("GET /gateway/bot")] == [503, 200]


async def test_a_gateway_that_cannot_be_reached_is_tried_again(chat):
    with capture_logs() as logs:
        async with started(chat, gateway_url=chat.gateway.url + "missing") as bot:
            await until(lambda: sum(log["event"] == "discord.reconnecting" for log in logs) > 1)

            assert not bot.task.done() and not await bot.adapter.is_connected()


@pytest.mark.parametrize("token", ["wrong", "two\nlines", "“curled”", " "])
async def test_a_bad_token_gives_one_line(chat, token):
    async with started(chat, token=token) as bot:
        with pytest.raises(Misconfigured, match=r"\A.*DISCORD_TOKEN.*Reset Token.*\Z"):
            await bot.task


async def test_a_token_reset_while_running_gives_the_same_line(bot, chat):
    chat.token = "a.new.token"
    await chat.disconnect()

    with pytest.raises(Misconfigured, match="Reset Token"):
        await bot.task


async def test_an_intent_that_is_switched_off_after_the_log_in_gives_one_line(chat, monkeypatch):
    about = chat.wire.application()
    monkeypatch.setattr(chat.wire, "application", lambda: about)
    chat.privileged_intents = False

    async with started(chat) as bot:
        with pytest.raises(Misconfigured, match=r"\A.*Message Content Intent.*\Z"):
            await bot.task

    assert chat.gateway.identifies == 0


async def test_cancelling_closes_the_socket_and_ends_work_in_hand(bot, chat, ann):
    bot.gateway.may_reply.clear()
    use = chat.begin(ann, chat.general)
    await chat.emit("INTERACTION_CREATE", chat.wire.interaction(use, {"name": "bulkhead"}))
    await until(lambda: bot.gateway.invocations)
    [work] = [task for task in asyncio.all_tasks() if use.id in task.get_name()]

    bot.task.cancel()
    await asyncio.wait([bot.task])

    assert bot.task.cancelled() and work.cancelled()
    assert not await bot.adapter.is_connected()
    await until(lambda: chat.connections == 0)


async def test_logs_hold_no_text_and_no_token_at_any_level(chat, ann, caplog):
    caplog.set_level(logging.DEBUG)
    chat.settle = 0
    with capture_logs() as logs:
        async with started(chat) as bot:
            await bot.connected()
            await bot.hear(ann, chat.general, "juniper")
            await chat.slash(ann, chat.general, "bulkhead bind", {"profile": "juniper"})
            chat.fail(chat.POST, 429, retry_after=0.01)
            await bot.adapter.send(bot.at(chat.general), Post(key="k", text="juniper"))
            chat.fail("POST /interactions/*", 400, error="juniper")
            use = chat.begin(ann, chat.general)
            await chat.emit("INTERACTION_CREATE", chat.wire.interaction(use, {"name": "bulkhead"}))
            await until(lambda: logs)

    written = caplog.text + str(logs)
    assert "rate limited" in written and "discord.task_failed" in written
    assert not [secret for secret in ("juniper", chat.token, "token-") if secret in written]

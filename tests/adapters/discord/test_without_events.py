"""A worker's adapter, which has REST alone, beside a connected one."""

import asyncio
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from bulkhead.adapters.commands import Reply
from bulkhead.adapters.discord import fetched
from bulkhead.adapters.discord.adapter import DiscordAdapter
from bulkhead.adapters.errors import LookupFailed
from bulkhead.adapters.protocol import Post
from bulkhead.routing.envelopes import Conversation, Standing
from bulkhead.routing.places import Space
from tests.adapters.discord.harness import running
from tests.rig import Permission, until

VIEW = Permission.VIEW_CHANNEL
LONG_AGO = datetime.now(UTC) - timedelta(hours=1)


@pytest.fixture
async def worker(chat):
    adapter = DiscordAdapter(chat.token, chat.env()["DISCORD_API_URL"])
    assert not await adapter.is_connected()
    async with running(chat, adapter, events=False) as started:
        await started.connected()
        yield started
    assert not await adapter.is_connected()


async def test_it_writes_with_no_socket_and_registers_nothing(worker, chat, ann):
    here, adapter = worker.at(chat.general), worker.adapter

    async with adapter.working(here, "1"):
        await until(lambda: chat.called("POST /channels/*/typing"))
    await adapter.edit(here, await adapter.send(here, Post(key="a", text="draft")), "answer")
    await adapter.upload(here, "b", "notes.txt", b"notes")
    await adapter.send_private(here, ann.id, Reply("psst"))

    answer, upload = chat.general.messages
    assert (answer.text, upload.files[0].data) == ("answer", b"notes")
    assert [message.text for message in chat.dm_channel(ann).messages] == ["psst"]
    assert chat.gateway.identifies == 0
    assert not chat.called("GET /gateway/bot") and not chat.commands.registered


async def test_it_answers_as_a_connected_adapter_does(bot, worker, chat, ann):
    staff = chat.add_role("staff", Permission.MANAGE_GUILD)
    max_ = chat.add_user("max", roles=[staff])
    category = chat.add_channel("clients", "category")
    forum = chat.add_channel("help", "forum", category=category)
    board, own = (chat.add_channel(name, "private", members=[ann]) for name in ("board", "own"))
    chat.overwrite(board, staff, allow=VIEW)
    chat.overwrite(own, chat.bot_role, allow=VIEW)
    chat.overwrite(forum, chat.bot_role, deny=Permission.SEND_MESSAGES_IN_THREADS)
    post, archived = await chat.open_thread(forum), await chat.open_thread(chat.general)
    await chat.archive(archived)
    hidden = chat.add_channel("secret", joined=False)
    await chat.say(ann, chat.general, f"{chat.mention(chat.bot_role)} by its role")
    sent = Post(key="k", text="sent")
    await bot.adapter.send(bot.at(chat.general), sent)
    await bot.caught_up()
    general = bot.at(chat.general)
    places = [category, forum, board, own, post, archived, hidden, chat.dm_channel(ann)]
    addresses = [general, *map(bot.at, places), replace(general, channel="404")]

    async def answers(adapter):
        for at in [*addresses, replace(general, space="78")]:
            yield await adapter.read_latest(at, LONG_AGO, 10)
            yield await adapter.read_before(at, chat.new_id(), 10)
            yield await adapter.find(at, sent, after="1", attempted_at=LONG_AGO)
            yield await adapter.locate(at)
            yield await adapter.locate(at, fresh=True)
            yield await adapter.obstacle(at)
            yield await adapter.reads_alone(at, ann.id)
        for space in (bot.space, Space.parse("discord:78")):
            yield await adapter.channels(space)
            for user in (ann.id, max_.id, chat.owner.id, "404"):
                yield await adapter.identify(space, user)
                yield await adapter.identify(space, user, fresh=True)

    expected = [answer async for answer in answers(bot.adapter)]

    assert [answer async for answer in answers(worker.adapter)] == expected
    assert any(message.mentions_bot for message in expected[0]) and True in expected


async def test_look_ups_share_their_requests(worker, chat, ann):
    thread = worker.at(await chat.open_thread(chat.general))
    chat.calls.clear()

    await asyncio.gather(*(worker.adapter.locate(worker.at(chat.general)) for _ in range(5)))
    for _ in range(3):
        await worker.adapter.locate(thread)
        await worker.adapter.obstacle(thread)
        await worker.adapter.identify(worker.space, ann.id)

    assert len(chat.calls) == 5  # The server, its channels, the bot, the thread and Ann.


@pytest.mark.parametrize("by", ["locate", "identify", "age"])
async def test_what_is_kept_is_replaced(worker, chat, monkeypatch, by):
    staff, adapter = chat.add_role("staff", Permission.MANAGE_GUILD), worker.adapter
    max_ = chat.add_user("max", roles=[staff])
    thread = await chat.open_thread(chat.general)

    async def seen():
        return (
            (await adapter.locate(worker.at(chat.general))).readers.private,
            (await adapter.locate(worker.at(thread))).kind,
            (await adapter.identify(worker.space, max_.id)).is_platform_admin,
        )

    before = await seen()
    chat.everyone.permissions &= ~VIEW
    chat.bot_role.permissions, staff.permissions = chat.everyone.permissions | VIEW, 0
    del chat.channels[thread.id]
    assert await seen() == before == (False, Conversation.CHANNEL, True)

    if by == "locate":
        assert (await adapter.locate(worker.at(chat.general), fresh=True)).readers.private
    elif by == "identify":
        assert not (await adapter.identify(worker.space, max_.id, fresh=True)).is_platform_admin
    else:
        monkeypatch.setattr(fetched, "TRUSTED_WITHOUT_EVENTS_SECONDS", 0)

    assert await seen() == (True, Conversation.UNKNOWN, False)


async def test_a_failure_is_no_verdict_and_a_removal_is(worker, chat, ann):
    chat.fail("GET /guilds/*/channels", 503)
    with pytest.raises(LookupFailed):
        await worker.adapter.identify(worker.space, ann.id)
    assert (await worker.adapter.identify(worker.space, ann.id)).standing is Standing.MEMBER

    await chat.remove_bot()

    here = await worker.adapter.locate(worker.at(chat.general), fresh=True)
    assert here.kind is Conversation.UNKNOWN
    assert (await worker.adapter.identify(worker.space, ann.id)).standing is Standing.SUSPENDED


async def test_the_least_used_servers_are_let_go(chat, monkeypatch):
    monkeypatch.setattr(fetched, "_MOST_PARTS", 8)
    adapter = DiscordAdapter(chat.token, chat.env()["DISCORD_API_URL"])
    async with running(chat, adapter, events=False) as worker:
        general = worker.at(chat.general)
        await adapter.locate(general)
        client = adapter._connection._client
        assert len(client.guilds) == 1

        for other in range(70, 80):
            await adapter.locate(replace(general, space=str(other)))

        assert not client.guilds
        assert (await adapter.locate(general)).name == "general"

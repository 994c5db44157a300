"""Sending, editing and finding the bot's own messages."""

import asyncio
from datetime import UTC, datetime, timedelta

import pytest

from bulkhead.adapters.errors import LookupFailed, OutcomeUnknown
from bulkhead.adapters.protocol import Post
from tests.rig import discord_http, until

SUPPRESS_EMBEDS = 1 << 2
POST = Post(key="key-1", text="an answer")


@pytest.fixture
def here(bot, chat):
    return bot.at(chat.general)


def ago(seconds):
    return datetime.now(UTC) - timedelta(seconds=seconds)


async def test_a_post_and_its_edit_notify_nobody_and_show_no_preview(bot, chat, ann, here):
    question = await chat.say(ann, chat.general, "well?")
    loud = f"@everyone {chat.mention(ann)} {chat.mention(chat.admins)} https://example.com"

    sent = await bot.adapter.send(here, Post(key="k", text=loud, answering=question.id))
    await bot.adapter.edit(here, sent, f"{loud} @here")

    [post] = chat.posts
    assert (post.id, post.quotes, post.text) == (sent, question, f"{loud} @here")
    assert post.pings == set()
    assert post.body["flags"] & SUPPRESS_EMBEDS


async def test_an_answer_to_a_deleted_message_is_still_sent(bot, chat, ann, here):
    question = await chat.say(ann, chat.general, "well?")
    await chat.delete(question)

    await bot.adapter.send(here, Post(key="k", text="yes", answering=question.id))

    assert [(post.text, post.quotes) for post in chat.posts] == [("yes", None)]


async def test_a_post_whose_response_was_lost_is_safe_to_send_again(bot, chat, here):
    chat.fail(chat.POST, 503, applied=True)
    with pytest.raises(OutcomeUnknown):
        await bot.adapter.send(here, POST)

    assert await bot.adapter.find(here, POST, after="1", attempted_at=ago(5)) is None
    again = await bot.adapter.send(here, POST)

    assert [post.id for post in chat.posts] == [again]
    assert not chat.called("GET /channels/*/messages")


async def test_the_librarys_own_retry_posts_once(bot, chat, here):
    chat.fail(chat.POST, 502, applied=True)

    sent = await bot.adapter.send(here, POST)

    assert len(chat.called(chat.POST)) == 2
    assert [post.id for post in chat.posts] == [sent]


async def test_an_older_post_is_found_by_author_text_and_what_it_answers(bot, chat, ann, here):
    first, second = [await chat.say(ann, chat.general, "well?") for _ in range(2)]
    wanted = Post(key="b", text="yes", answering=second.id)
    await chat.say(ann, chat.general, "yes", mention=False)
    await bot.adapter.send(here, Post(key="a", text="yes", answering=first.id))
    await bot.adapter.send(here, POST)

    async def find():
        return await bot.adapter.find(here, wanted, after=second.id, attempted_at=ago(90))

    assert await find() is None
    sent = await bot.adapter.send(here, wanted)
    assert await find() == sent
    chat.fail("GET /channels/*/messages", 503)
    with pytest.raises(LookupFailed):
        await find()


async def test_f12b_a_short_rate_limit_is_waited_out(bot, chat, here):
    chat.fail(chat.POST, 429, retry_after=0.05)

    await bot.adapter.send(here, POST)

    assert [call.status for call in chat.called(chat.POST)] == [429, 200]
    assert len(chat.posts) == 1


async def test_cancelling_a_send_in_a_global_rate_limit_blocks_no_other(
    bot, chat, here, monkeypatch, caplog
):
    body = {"message": "You are being rate limited.", "retry_after": 20, "global": True}
    monkeypatch.setattr(discord_http, "_failure", lambda *_: discord_http._json(body, 429))
    chat.fail(chat.POST, 429)
    stopped = asyncio.create_task(bot.adapter.send(here, Post(key="k", text="stopped")))
    await until(lambda: "Global rate limit" in caplog.text)

    stopped.cancel()
    await bot.adapter.send(here, POST)

    assert [post.text for post in chat.posts] == [POST.text]


@pytest.mark.parametrize("streams", [1, 10, 500])
def test_edits_stay_within_discords_limits(bot, streams):
    interval = bot.adapter.edit_interval(streams)

    assert interval >= 1 and streams / interval < 50


@pytest.mark.parametrize("status", [204, 403])
async def test_work_shows_as_typing_and_never_fails(bot, chat, here, status):
    chat.fail("POST /channels/*/typing", status, times=int(status != 204))

    async with bot.adapter.working(here, "1"):
        [call] = await until(lambda: chat.called(f"POST /channels/{here.channel}/typing"))
        await bot.caught_up()

    assert call.status == status
    await until(lambda: not any("typing" in task.get_name() for task in asyncio.all_tasks()))

"""Each piece of an answer is posted once and in order, whatever the platform does."""

import re
from datetime import timedelta

import pytest

from bulkhead.adapters.discord import history
from bulkhead.gateway.engine.turns import endings
from tests.e2e.delivery.support import (
    at_send,
    discord_only,
    first_words,
    forever,
    outcome,
    paragraphs,
    slack_only,
    texts,
    until,
)
from tests.rig import tool_call


async def test_f9a_a_finished_answer_is_sent_once_after_a_restart(world, member, monkeypatch):
    thread = await world.chat.open_thread(await world.channel())
    waiting = at_send(world, monkeypatch, 1, lambda send: forever())
    asked = await world.say(member, thread, "look", tool_call("memory_search", query="lease"))
    await until(lambda: waiting)
    assert len(asked.prompts) == 2 and not asked.posts

    await world.restart()

    assert await outcome(asked) == [asked.answer]
    assert asked.place is thread and len(asked.prompts) == 2


async def test_a_post_whose_response_was_lost_is_not_repeated(world, member):
    channel = await world.channel()
    world.chat.fail(world.chat.POST, 503, applied=True)

    asked = await world.send(member, channel)

    assert texts(asked) == [asked.answer]
    assert world.chat.called(world.chat.POST)[0].status == 503


async def test_a_post_that_never_arrived_is_sent_again(world, member):
    channel = await world.channel()
    world.chat.fail(world.chat.POST, 503)

    asked = await world.send(member, channel)

    assert texts(asked) == [asked.answer]
    assert [call.status for call in world.chat.called(world.chat.POST)] == [503, 200]


@discord_only
@pytest.mark.parametrize(("number", "arrived"), [(1, True), (1, False), (3, True), (3, False)])
async def test_once_the_nonce_has_lapsed_the_history_decides(
    world, member, monkeypatch, number, arrived
):
    """The three pieces have the same words, and only the first quotes the question."""
    piece, cut_off = "word " * 300 + "end", []

    async def crash(send):
        cut_off.append(await send() if arrived else None)
        await forever()

    at_send(world, monkeypatch, number, crash)
    world.model.piece_size = 1000
    asked = await world.say(member, await world.channel(), "go", "\n\n".join([piece] * 3))
    await until(lambda: cut_off)

    await world.stop()
    world.chat.nonces.clear()
    monkeypatch.setattr(history, "_NONCE_HOLDS", timedelta(0))
    await world.start()
    await until(lambda: len(asked.posts) >= 3)

    assert await outcome(asked) == [piece] * 3


@slack_only
async def test_a_post_that_cannot_be_looked_for_is_not_repeated_blindly(world, member):
    channel = await world.channel()
    world.chat.fail(world.chat.POST, 503, applied=True)
    world.chat.fail("conversations.replies", 503, times=100)

    asked = await world.send(member, channel)

    answer, notice = texts(asked)
    assert answer == asked.answer and endings.UNDELIVERED in notice


async def test_f12b_sending_resumes_at_the_piece_that_was_told_to_wait(world, member, monkeypatch):
    async def limited(send):
        world.chat.fail(world.chat.POST, 429, retry_after=2)
        return await send()

    answer, words = paragraphs(world, 5)
    at_send(world, monkeypatch, 3, limited)

    asked = await world.send(member, await world.channel(), "go", answer)

    calls = world.chat.called(world.chat.POST)
    assert first_words(asked) == words
    assert [call.status for call in calls] == [200, 200, 429, 200, 200, 200]
    assert calls[3].at - calls[2].at >= 2


async def test_a_permanent_error_is_not_retried_and_the_person_is_told(world, member):
    dm = await world.dm(member)
    world.chat.fail(world.chat.POST, 403, error="restricted_action")

    refused = await world.send(member, dm)

    (notice,) = texts(refused)
    assert endings.UNDELIVERED in notice
    assert len(world.chat.called(world.chat.POST)) == 2
    await world.ask(member, dm)


@slack_only
async def test_a_place_that_takes_no_post_at_all_does_not_block_its_session(world, member):
    dm = await world.dm(member)
    world.chat.fail(world.chat.POST, 403, error="restricted_action", times=2)

    assert not (await world.send(member, dm)).posts
    await world.ask(member, dm)


@slack_only
async def test_the_rest_of_an_answer_is_withheld_once_its_route_closes(world, member, monkeypatch):
    channel = await world.channel()

    async def unbind_meanwhile(send):
        await world.command(world.admin, channel, "unbind")
        return await send()

    at_send(world, monkeypatch, 1, unbind_meanwhile)
    await world.send(member, channel, "go", paragraphs(world, 3)[0])

    assert world.chat.saw("piece1") and not world.chat.saw("piece2")
    assert world.chat.posts[-1].text == endings.WITHHELD


async def test_f11_a_streamed_code_block_arrives_whole_and_pings_nobody(world, member, streaming):
    role = world.chat.add_role("oncall")
    rows = [f"row{number:03} = '{'x' * 40}'" for number in range(140)]
    shout = f"@everyone @here <!channel> {world.chat.mention(role)}"
    answer = "\n".join([shout, "```python", *rows, "```", shout])
    channel = await world.channel()
    world.model.piece_size, world.model.piece_delay = 300, 0.03

    asked = await world.send(member, channel, "go", answer)

    posts, limit = texts(asked), {"slack": 3000, "discord": 2000}[world.chat.platform]
    assert re.findall(r"row\d+ = 'x+'", "\n".join(posts)) == rows
    assert all(len(text) <= limit and text.count("```") == 2 for text in posts if "row" in text)
    assert "everyone" in posts[0] and "everyone" in posts[-1]
    assert world.chat.called(world.chat.EDIT)
    pinged = {ping for m in world.chat.messages if m.author is world.chat.bot for ping in m.pings}
    assert not pinged

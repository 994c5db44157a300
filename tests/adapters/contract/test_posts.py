"""What every adapter promises of the bot's own messages."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from bulkhead.adapters.errors import OutcomeUnknown, RateLimited, Rejected
from bulkhead.adapters.installed import SPECS
from bulkhead.adapters.listing import ListsChannels
from bulkhead.adapters.protocol import Edits, Post, ReadsHistory, ServesWorkers, ShowsWork
from bulkhead.adapters.trial import TriesCalls

POST = Post(key="key-1", text="an answer")


async def find(on, where, after):
    attempted_at = datetime.now(UTC) - timedelta(seconds=90)
    return await on.adapter.find(where, POST, after=after, attempted_at=attempted_at)


def test_it_can_stream_read_back_show_work_and_list(on):
    for capability in (Edits, ReadsHistory, ShowsWork, ListsChannels):
        assert isinstance(on.adapter, capability)


def test_it_serves_workers_and_the_doctor(real):
    assert isinstance(real.adapter, ServesWorkers) and isinstance(real.adapter, TriesCalls)


@pytest.mark.parametrize("threaded", [False, True])
async def test_a_post_is_sent_found_edited_and_deleted(on, threaded):
    where = await on.thread("opening") if threaded else on.dm()
    question = await on.say(where, "well?")
    assert await find(on, where, question) is None

    sent = await on.adapter.send(where, POST)
    assert on.posts() == {sent: POST.text}
    assert await find(on, where, question) == sent

    await on.adapter.edit(where, sent, "a longer answer")
    assert on.posts() == {sent: "a longer answer"}

    await on.adapter.delete(where, sent)
    await on.adapter.delete(where, sent)
    assert on.posts() == {}
    with pytest.raises(Rejected):
        await on.adapter.edit(where, sent, "too late")


async def test_the_bot_cannot_edit_what_a_person_wrote(on):
    theirs = await on.say(on.channel, "mine")

    with pytest.raises(Rejected):
        await on.adapter.edit(on.channel, theirs, "yours")


async def test_a_post_to_a_channel_that_does_not_exist_is_rejected(on):
    with pytest.raises(Rejected):
        await on.adapter.send(replace(on.channel, channel="404"), POST)

    assert on.posts() == {}


async def test_rendered_text_fits_and_notifies_nobody(real):
    target, chat = SPECS[real.space.platform].markdown, real.chat
    loud = f"@everyone @here <!channel> {chat.mention(real.ann)} " + "word " * target.limit
    thread = await real.thread("opening")

    pieces = real.adapter.render(loud)
    for number, piece in enumerate(pieces):
        await real.adapter.send(thread, Post(key=str(number), text=piece))

    assert all(target.size(piece) <= target.limit for piece in pieces)
    assert sum(post.text.count("word") for post in chat.posts) == target.limit
    assert {real.at(post.place) for post in chat.posts} == {thread}
    assert not any(post.pings for post in chat.posts)


async def test_a_post_whose_response_was_lost_is_found(real):
    question = await real.say(real.channel, "well?")
    real.chat.fail(real.chat.POST, 503, applied=True)

    with pytest.raises(OutcomeUnknown):
        await real.adapter.send(real.channel, POST)

    assert [await find(real, real.channel, question)] == list(real.posts())


async def test_a_long_rate_limit_is_handed_back_with_its_wait(real):
    real.chat.fail(real.chat.POST, 429, retry_after=45)

    with pytest.raises(RateLimited) as limited:
        await real.adapter.send(real.channel, POST)

    assert limited.value.seconds == 45
    assert real.posts() == {} and len(real.chat.called(real.chat.POST)) == 1


async def test_a_refused_post_is_not_repeated(real):
    hidden = real.chat.add_channel("secret", "private", joined=False)

    with pytest.raises(Rejected):
        await real.adapter.send(real.at(hidden), POST)

    assert len(real.chat.called(real.chat.POST)) == 1


async def test_an_unreachable_api_leaves_the_outcome_unknown(real):
    await real.chat.stop()

    with pytest.raises(OutcomeUnknown):
        await real.adapter.send(real.channel, POST)

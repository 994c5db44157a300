"""Reading back what was said."""

import pytest

from bulkhead.adapters.discord import history
from bulkhead.adapters.errors import LookupFailed
from bulkhead.adapters.protocol import Post


def texts(messages):
    return [message.text for message in messages]


async def test_what_followed_reads_as_it_would_have_live(bot, chat, ann):
    for place in (chat.general, chat.dm_channel(ann)):
        start = await chat.say(ann, place, "before")
        await bot.adapter.send(bot.at(place), Post(key=place.id, text="ours"))
        live = [
            await bot.hear(ann, place, "one"),
            await bot.hear(ann, place, f"{chat.mention(chat.bot_role)} two", mention=False),
        ]
        await chat.say(ann, place, "three")

        assert await bot.adapter.read_after(bot.at(place), start.id, 2) == live


async def test_pages_of_bots_messages_do_not_use_up_the_limit(bot, chat, ann):
    start, noisy = await chat.say(ann, chat.general, "before"), chat.add_user("ci", bot=True)
    for _ in range(120):
        await chat.say(noisy, chat.general, "build passed")
    await chat.say(ann, chat.general, "after")

    assert texts(await bot.adapter.read_after(bot.at(chat.general), start.id, 5)) == ["after"]


@pytest.mark.parametrize("kind", ["public", "forum"])
async def test_a_threads_tail_includes_its_opening_post(bot, chat, ann, kind):
    thread = await chat.open_thread(chat.add_channel("help", kind), "opening")
    await chat.say(ann, thread, "one")
    await bot.adapter.send(bot.at(thread), Post(key="k", text="ours"))
    await chat.say(ann, thread, "two")
    now = await chat.say(ann, thread, "now")

    tail = await bot.adapter.read_before(bot.at(thread), now.id, 10)

    assert texts(tail) == ["opening", "one", "two"]
    assert tail[0].opens_thread and tail[0].key == (await bot.received(thread.root)).key
    assert texts(await bot.adapter.read_before(bot.at(thread), now.id, 1)) == ["opening", "two"]


async def test_a_hidden_channel_has_no_history_and_a_failure_is_not_an_empty_one(bot, chat, ann):
    hidden = chat.add_channel("secret", joined=False)
    await chat.say(ann, hidden, "psst")

    assert await bot.adapter.read_after(bot.at(hidden), "1", 5) == []
    chat.fail("GET /channels/*/messages", 503)
    with pytest.raises(LookupFailed):
        await bot.adapter.read_after(bot.at(chat.general), "1", 5)


async def test_reading_again_calls_a_message_deleted_only_on_evidence(bot, chat, ann):
    here, empty = bot.at(chat.general), bot.at(chat.add_channel("empty"))
    kept, gone = [await bot.hear(ann, chat.general, text) for text in ("kept", "gone")]
    ours = await bot.adapter.send(here, Post(key="k", text="ours"))
    await chat.delete(chat.general.messages[1])

    found = await bot.adapter.read_again(here, {kept.id, gone.id, ours})

    assert found == {kept.id: kept, gone.id: None}
    # Discord also lists nothing to a bot that may not read history.
    assert await bot.adapter.read_again(empty, {kept.id}) == {}


async def test_a_message_beyond_what_was_scanned_is_not_called_deleted(bot, chat, ann, monkeypatch):
    monkeypatch.setattr(history, "_MOST_SCANNED", 2)
    old, _, new = [await bot.hear(ann, chat.general, text) for text in ("old", "later", "new")]

    assert await bot.adapter.read_again(bot.at(chat.general), {old.id, new.id}) == {new.id: new}

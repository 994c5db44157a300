"""What every adapter hands the gateway, live and from history."""

import asyncio
from dataclasses import replace

from bulkhead.adapters.changes import MessageDeleted, MessageEdited
from bulkhead.adapters.protocol import Post
from tests.rig import until


def texts(messages):
    return [message.text for message in messages]


async def test_it_is_connected_only_while_it_runs(on):
    assert await on.adapter.is_connected()

    on.task.cancel()
    await asyncio.wait([on.task])

    assert not await on.adapter.is_connected()


async def test_a_message_says_who_wrote_what_and_where(on):
    for where in (on.channel, on.dm(), await on.thread("opening")):
        message = await on.heard(await on.say(where, "is 1 < 2 & 3?"))

        assert (message.address, message.author) == (where, on.member)
        assert message.text == "is 1 < 2 & 3?" and not message.mentions_bot


async def test_peoples_messages_arrive_in_order_and_the_bots_own_do_not(on):
    for number in range(5):
        await on.adapter.send(on.channel, Post(key=str(number), text="ours"))
        last = await on.say(on.channel, str(number))
    await on.heard(last)

    assert texts(on.gateway.messages) == list("01234")


async def test_history_is_what_people_said_in_that_thread(on):
    thread, said = await on.thread("opening"), []
    for text in ("one", "two", "three", "four"):
        await on.adapter.send(thread, Post(key=text, text="ours"))
        await on.say(on.channel, "outside")
        said.append(await on.say(thread, text))

    assert texts(await on.adapter.read_after(thread, said[0], 2)) == ["two", "three"]
    assert texts(await on.adapter.read_after(thread, said[3], 2)) == []
    assert texts(await on.adapter.read_before(thread, said[2], 9)) == ["opening", "one", "two"]


async def test_a_short_tail_keeps_the_opening_post(real):
    thread = await real.thread("opening")
    said = [await real.say(thread, text) for text in ("one", "two", "now")]

    assert texts(await real.adapter.read_before(thread, said[2], 1)) == ["opening", "two"]


async def test_a_mention_is_taken_out_of_the_text_and_files_are_named(real):
    said = await real.chat.say(real.ann, real.chat.general, "well?", files={"plan.txt": b"soon"})

    message = await real.heard(said.id)

    assert (message.text, message.mentions_bot) == ("well?", True)
    assert [attachment.name for attachment in message.attachments] == ["plan.txt"]


async def test_an_edit_and_a_deletion_are_changes_to_the_same_message(real):
    said = await real.chat.say(real.ann, real.chat.general, "frist", mention=False)
    await real.chat.say(real.ann, real.chat.general, "a reply", mention=False, thread=said)
    await real.chat.edit(said, "first")
    await real.chat.delete(said)
    await until(lambda: len(real.gateway.changes) == 2)

    (original, _), [edited, deleted] = real.gateway.messages, real.gateway.changes
    assert edited.message.sent_at > original.sent_at
    assert edited == MessageEdited(replace(original, text="first", sent_at=edited.message.sent_at))
    assert isinstance(deleted, MessageDeleted)
    assert deleted.address.key_of(deleted.id) == original.key


async def test_what_becomes_of_the_bots_own_post_is_no_edit(real):
    sent = await real.adapter.send(real.channel, Post(key="k", text="a"))
    await real.adapter.edit(real.channel, sent, "ab")
    await real.heard(await real.say(real.channel, "later"))

    assert real.posts() == {sent: "ab"} and real.gateway.changes == []

"""What reaches the gateway when people and programs write."""

import pytest

from bulkhead.adapters.protocol import Post
from bulkhead.routing.envelopes import Address
from bulkhead.routing.ids import Platform


def event(chat, user, text, place=None, **fields):
    """A message event that the double has no way to make."""
    place = place or chat.general
    data = {"id": chat.new_id(), "channel_id": place.id, "guild_id": chat.id, "type": 0}
    return data | {"author": chat.wire.user(user), "content": text} | fields


async def test_a_mention_is_read_from_the_event_alone(bot, chat, ann):
    sent = await chat.say(ann, chat.general, "what is new?", files={"notes.txt": b"x"})

    message = await bot.received(sent)

    assert message.address == Address(Platform.DISCORD, chat.id, chat.general.id)
    assert (message.author, message.text) == (ann.id, "what is new?")
    assert message.mentions_bot and not message.addresses_other and not message.opens_thread
    assert [attachment.name for attachment in message.attachments] == ["notes.txt"]
    assert not chat.called("GET /channels/*") and not chat.called("GET /guilds/*")


async def test_a_dm_has_no_space_and_a_thread_is_its_own_channel(bot, chat, ann):
    thread = await chat.open_thread(chat.general)

    dm = await bot.received(await chat.dm(ann, "hello"))
    threaded = await bot.hear(ann, thread, "hello")

    assert dm.address == Address(Platform.DISCORD, None, chat.dm_channel(ann).id)
    assert threaded.address == Address(Platform.DISCORD, chat.id, thread.id)


async def test_a_message_from_an_uncached_server_is_not_taken_for_a_dm(bot, chat, ann):
    member = chat.wire.bare_member(ann)

    await chat.emit("MESSAGE_CREATE", event(chat, ann, "hi", guild_id="77", member=member))
    await bot.caught_up()

    assert [message.address.space for message in bot.gateway.messages] == ["77"]


@pytest.mark.parametrize(
    ("written", "text", "mentions_bot", "addresses_other"),
    [
        ("so <@{bot}> tell me", "so tell me", True, False),
        ("<@!{bot}> hello", "hello", True, False),
        ("<@&{own_role}> hello", "hello", True, False),
        ("<@{bot}>", "", True, False),
        ("<@{bot}> ask <@!{owner}> in <#{here}>", "ask <@{owner}> in <#{here}>", True, False),
        ("<@{bot}> run\n    this", "run\n    this", True, False),
        ("@everyone lunch", "@everyone lunch", False, False),
        ("<@{owner}> yours", "<@{owner}> yours", False, True),
        ("<@&{shared_role}> yours", "<@&{shared_role}> yours", False, True),
        ("thanks <@{owner}>", "thanks <@{owner}>", False, False),
    ],
)
async def test_mentions(bot, chat, ann, written, text, mentions_bot, addresses_other):
    shared_role = chat.add_role("helpers")
    chat.bot.roles.append(shared_role)
    ids = {"bot": chat.bot.id, "own_role": chat.bot_role.id, "shared_role": shared_role.id}
    ids |= {"owner": chat.owner.id, "here": chat.general.id}

    message = await bot.hear(ann, chat.general, written.format(**ids), mention=False)

    assert message.text == text.format(**ids)
    assert (message.mentions_bot, message.addresses_other) == (mentions_bot, addresses_other)


async def test_a_reply_addresses_whoever_it_quotes(bot, chat, ann):
    await bot.adapter.send(bot.at(chat.general), Post(key="k", text="an answer"))
    owners = await chat.say(chat.owner, chat.general, "a remark", mention=False)
    own = await chat.say(ann, chat.general, "a thought", mention=False)

    async def reply_to(quoted):
        message = await bot.hear(ann, chat.general, "and?", mention=False, quote=quoted)
        return message.mentions_bot, message.addresses_other

    assert await reply_to(chat.posts[0]) == (True, False)
    assert await reply_to(owners) == (False, True)
    assert await reply_to(own) == (False, False)


async def test_only_a_forum_posts_first_message_opens_it(bot, chat, ann):
    post = await chat.open_thread(chat.add_channel("help", "forum"), "it broke", user=ann)

    assert (await bot.received(post.root)).opens_thread
    assert not (await bot.hear(ann, post, "still broken")).opens_thread


async def test_a_threads_first_message_opens_it_if_its_maker_wrote_it(bot, chat, ann):
    thread = await chat.open_thread(chat.general, user=ann)
    await bot.caught_up()
    bot.gateway.messages.clear()

    for user, position in [(ann, 0), (chat.owner, 0), (ann, 1)]:
        await chat.emit("MESSAGE_CREATE", event(chat, user, "hi", thread, position=position))
    await bot.caught_up()

    assert [message.opens_thread for message in bot.gateway.messages] == [True, False, False]


async def test_f10_only_humans_reach_the_gateway(bot, chat, ann):
    thread = await chat.open_thread(chat.general, "from a human")
    mention = chat.mention(chat.bot)

    for place in (chat.general, thread):
        await chat.say(chat.add_user("other", bot=True), place, "from a bot")
        await chat.emit("MESSAGE_CREATE", event(chat, ann, mention, place, webhook_id="5"))
        await chat.emit("MESSAGE_CREATE", event(chat, ann, mention, place, type=7))
        await bot.adapter.send(bot.at(place), Post(key=place.id, text="from us"))
    await bot.hear(ann, thread, "from another human")

    assert bot.gateway.heard == ["afresh", "from a human", "from another human"]


async def test_messages_and_changes_keep_their_order(bot, chat, ann):
    archived = await chat.open_thread(chat.general, "one")
    await chat.archive(archived)

    await chat.delete(await chat.say(ann, archived, "two"))
    await bot.hear(ann, chat.general, "three")

    assert bot.gateway.heard == ["afresh", "one", "two", "MessageDeleted", "three"]


async def test_a_gateway_that_fails_on_one_message_gets_the_next(bot, chat, ann):
    record = bot.gateway.message

    async def fail_once(message):
        bot.gateway.message = record
        raise OSError("the disk is full")

    bot.gateway.message = fail_once
    await chat.say(ann, chat.general, "one")
    await bot.hear(ann, chat.general, "two")

    assert bot.gateway.heard == ["afresh", "two"]

"""Edits, deletions, and changes of who can read."""

from bulkhead.adapters.changes import Happening, MessageDeleted, PlaceChanged, SpaceChanged
from bulkhead.routing.places import Place
from bulkhead.routing.suspensions import Cause
from tests.rig import Permission, until


def of_places(bot):
    return [change for change in bot.gateway.changes if isinstance(change, PlaceChanged)]


async def show_preview(chat, message):
    preview = {"embeds": [{"type": "link", "url": "https://example.com"}]}
    await chat.emit("MESSAGE_UPDATE", chat.wire.message_event(message, readable=True) | preview)


async def test_an_edit_is_a_change_and_no_new_message(bot, chat, ann):
    sent = await chat.say(ann, chat.general, "helo", mention=False)

    await chat.edit(sent, f"{chat.mention(chat.bot)} hello")
    await bot.caught_up()

    [original], [edit] = bot.gateway.messages, bot.gateway.changes
    assert (edit.message.key, edit.message.text) == (original.key, "hello")
    assert edit.message.mentions_bot and not original.mentions_bot
    assert edit.message.sent_at.isoformat() == sent.body["edited_timestamp"]


async def test_f8b_a_preview_arriving_is_no_edit_even_after_a_real_one(bot, chat, ann):
    sent = await chat.say(ann, chat.general, "see https://example.com")

    await show_preview(chat, sent)
    await chat.edit(sent, "see https://example.com now")
    await show_preview(chat, sent)
    await bot.caught_up()

    assert bot.gateway.heard == ["afresh", "see https://example.com", "MessageEdited"]


async def test_deletions_come_one_by_one_also_in_bulk(bot, chat, ann):
    dm = await chat.dm(ann, "oops")

    await chat.delete(dm)
    bulk = {"ids": ["12", "11"], "channel_id": chat.general.id, "guild_id": chat.id}
    await chat.emit("MESSAGE_DELETE_BULK", bulk)
    await bot.caught_up()

    assert bot.gateway.changes == [
        MessageDeleted(bot.at(dm.place), dm.id),
        MessageDeleted(bot.at(chat.general), "11"),
        MessageDeleted(bot.at(chat.general), "12"),
    ]


async def test_deleted_places_are_named_in_full(bot, chat):
    category, channel = chat.add_channel("clients", "category"), chat.add_channel("acme")
    thread = await chat.open_thread(chat.general)
    await chat.archive(thread)

    await chat.emit("THREAD_DELETE", chat.wire.channel(thread))
    await chat.emit("CHANNEL_DELETE", chat.wire.channel(channel))
    await chat.emit("CHANNEL_DELETE", chat.wire.channel(category))
    await bot.caught_up()

    assert of_places(bot) == [
        PlaceChanged(Place.of_thread(bot.space, chat.general.id, thread.id), Happening.DELETED),
        PlaceChanged(Place.of_channel(bot.space, channel.id), Happening.DELETED),
        PlaceChanged(Place.of_category(bot.space, category.id), Happening.DELETED),
    ]


async def test_leaving_a_server_is_an_uninstall_and_its_outage_is_not(bot, chat):
    await chat.emit("GUILD_DELETE", {"id": chat.id, "unavailable": True})
    await chat.emit("GUILD_DELETE", {"id": chat.id})
    await bot.caught_up()

    assert bot.gateway.changes == [SpaceChanged(bot.space, Cause.UNINSTALLED)]


async def test_archiving_a_thread_or_renaming_a_channel_changes_nothing(bot, chat):
    await chat.archive(await chat.open_thread(chat.general))
    chat.general.name = "lobby"
    chat.announce(chat.general, "UPDATE")
    await bot.caught_up()

    assert (await bot.adapter.locate(bot.at(chat.general))).name == "lobby"
    assert bot.gateway.changes == []


async def test_a_private_channel_made_public_changes_its_readers(bot, chat):
    channel = chat.add_channel("board", "private")
    before = await bot.adapter.locate(bot.at(channel))

    chat.overwrite(channel, chat.everyone, allow=Permission.VIEW_CHANNEL)

    assert await until(lambda: of_places(bot)) == [
        PlaceChanged(Place.of_channel(bot.space, channel.id), Happening.READERS_CHANGED)
    ]
    assert (await bot.adapter.locate(bot.at(channel))).readers.wider_than(before.readers)


async def test_a_role_losing_sight_changes_the_channels_that_follow_roles(bot, chat):
    chat.add_channel("board", "private")
    chat.everyone.permissions &= ~int(Permission.VIEW_CHANNEL)

    await chat.emit(
        "GUILD_ROLE_UPDATE", {"guild_id": chat.id, "role": chat.wire.role(chat.everyone)}
    )

    assert await until(lambda: of_places(bot)) == [
        PlaceChanged(Place.of_channel(bot.space, chat.general.id), Happening.READERS_CHANGED)
    ]

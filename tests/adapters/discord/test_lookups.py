"""Where an address is, who somebody is, and what stands in the bot's way."""

from dataclasses import replace

import pytest

from bulkhead.adapters.errors import LookupFailed
from bulkhead.routing.envelopes import Audience, Conversation, Readers, Standing
from bulkhead.routing.places import Place, Space
from tests.adapters.discord.harness import started
from tests.rig import Permission

VIEW = Permission.VIEW_CHANNEL


async def test_a_forum_post_is_located_under_its_forum_and_category(bot, chat):
    category = chat.add_channel("clients", "category")
    forum = chat.add_channel("help", "forum", category=category)
    post = await chat.open_thread(forum)
    await bot.caught_up()

    here = await bot.adapter.locate(bot.at(post))

    assert here.chain == (
        Place.of_thread(bot.space, forum.id, post.id),
        Place.of_channel(bot.space, forum.id),
        Place.of_category(bot.space, category.id),
        Place.whole(bot.space),
    )
    assert (here.name, here.readers, here.viewers) == ("help", Readers(Audience.MEMBERS), {chat.id})
    assert not here.answers_in_threads and not here.private_thread
    assert not chat.called("GET /channels/*")
    assert (await bot.adapter.locate(bot.at(category))).kind is Conversation.CATEGORY


async def test_f3b_an_uncached_thread_is_looked_up_and_a_failure_is_not_kept(bot, chat, ann):
    thread = await chat.open_thread(chat.general)
    await chat.archive(thread)
    message = await bot.hear(ann, thread, "still here?")
    chat.fail(f"GET /channels/{thread.id}", 503)

    with pytest.raises(LookupFailed):
        await bot.adapter.locate(message.address)
    here = await bot.adapter.locate(message.address)

    assert (here.channel, here.thread) == (chat.general.id, thread.id)
    assert await bot.adapter.locate(message.address) == here
    assert bot.lookups(thread) == 2


async def test_a_private_thread_says_so(bot, chat):
    thread = await chat.open_thread(chat.general)
    await chat.emit("THREAD_CREATE", chat.wire.channel(thread) | {"type": 12})
    await bot.caught_up()

    here = await bot.adapter.locate(bot.at(thread))

    assert here.private_thread and not here.readers.private


async def test_a_private_channels_viewers_leave_out_the_bot_and_administrators(bot, chat, ann):
    staff, _ = chat.add_role("staff"), chat.add_role("clients")
    channel = chat.add_channel("board", "private", members=[ann, chat.owner])
    for role in (staff, chat.bot_role):
        chat.overwrite(channel, role, allow=VIEW)
    await bot.caught_up()

    here = await bot.adapter.locate(bot.at(channel))

    assert here.readers == Readers(Audience.MEMBERS, private=True)
    assert here.viewers == {staff.id, ann.id}


async def test_a_dm_is_known_from_its_event_or_looked_up(bot, chat, ann):
    heard, unheard = chat.dm_channel(ann), chat.dm_channel(chat.owner)
    await bot.received(await chat.dm(ann, "hello"))

    for dm in (heard, unheard):
        here = await bot.adapter.locate(bot.at(dm))
        assert (here.kind, here.space, here.channel) == (Conversation.DM, None, dm.id)
        assert here.readers.audience is Audience.OWNER
    assert (bot.lookups(heard), bot.lookups(unheard)) == (0, 1)


@pytest.mark.parametrize("fresh", [False, True])
async def test_what_is_hidden_missing_or_elsewhere_is_unknown(bot, chat, ann, fresh):
    hidden = chat.add_channel("secret", joined=False)
    await chat.emit("GUILD_CREATE", {"id": "77", "name": "Another", "unavailable": False})
    await bot.caught_up()
    general = bot.at(chat.general)
    assert (await bot.adapter.locate(general, fresh=fresh)).kind is Conversation.CHANNEL

    for address in (
        bot.at(hidden),
        replace(general, channel="404"),
        replace(general, channel="general"),
        replace(general, channel="9" * 30),
        replace(general, channel=chat.dm_channel(ann).id),
        replace(general, space="77"),
        replace(general, space="78"),
        replace(general, space=None),
    ):
        here = await bot.adapter.locate(address, fresh=fresh)
        assert (here.kind, here.name, here.chain) == (Conversation.UNKNOWN, "", ()), address


async def test_a_servers_outage_is_a_failed_look_up(bot, chat):
    await chat.emit("GUILD_DELETE", {"id": chat.id, "unavailable": True})
    await bot.caught_up()

    with pytest.raises(LookupFailed):
        await bot.adapter.locate(bot.at(chat.general))


async def test_a_look_up_made_at_start_waits_for_the_connection(chat):
    async with started(chat) as bot:
        assert (await bot.adapter.locate(bot.at(chat.general))).name == "general"


async def test_an_author_is_known_from_the_event_until_asked_afresh(bot, chat):
    staff = chat.add_role("staff")
    ann = chat.add_user("ann", roles=[staff])
    await bot.hear(ann, chat.general, "hello")
    ann.roles.clear()

    speaker = await bot.adapter.identify(bot.space, ann.id)

    assert (speaker.name, speaker.standing) == ("ann", Standing.MEMBER)
    assert speaker.roles == {staff.id, chat.everyone.id}
    assert not chat.called("GET /guilds/*/members/*")
    assert staff.id not in (await bot.adapter.identify(bot.space, ann.id, fresh=True)).roles


async def test_manage_server_makes_a_platform_admin(bot, chat, ann):
    manager = chat.add_user("max", roles=[chat.add_role("managers", Permission.MANAGE_GUILD)])
    people = [chat.owner, chat.add_user("ada", admin=True), manager, ann]
    await bot.caught_up()

    speakers = [await bot.adapter.identify(bot.space, person.id) for person in people]

    assert [speaker.is_platform_admin for speaker in speakers] == [True, True, True, False]


async def test_whoever_is_not_in_the_server_is_suspended(bot, chat, ann):
    await bot.hear(ann, chat.general, "goodbye")
    assert (await bot.adapter.identify(bot.space, ann.id)).standing is Standing.MEMBER
    elsewhere = await bot.adapter.identify(Space.parse("discord:77"), ann.id)
    del chat.users[ann.id]

    asked = await bot.adapter.identify(bot.space, ann.id, fresh=True)
    remembered = await bot.adapter.identify(bot.space, ann.id)

    assert {elsewhere.standing, asked.standing, remembered.standing} == {Standing.SUSPENDED}


async def test_an_obstacle_names_just_what_is_missing(bot, chat, ann):
    hidden, muted = chat.add_channel("secret", joined=False), chat.add_channel("news")
    thread = await chat.open_thread(muted)
    chat.overwrite(muted, chat.bot, deny=Permission.SEND_MESSAGES_IN_THREADS)
    await bot.caught_up()

    async def obstacle(place):
        return await bot.adapter.obstacle(bot.at(place))

    for place in (chat.general, muted, chat.dm_channel(ann)):
        assert await obstacle(place) is None
    assert "I lack **View Channel** in" in await obstacle(hidden)
    assert "I lack **Send Messages in Threads** in" in await obstacle(thread)
    assert "Edit Channel" in await obstacle(thread)
    assert "cannot see" in await bot.adapter.obstacle(replace(bot.at(muted), channel="404"))

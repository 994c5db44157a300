"""Bindings follow what happens to their channels."""

from bulkhead.routing.decisions import Reason
from tests.databases import on_postgres_too
from tests.e2e.commands.steps import bind_again
from tests.e2e.routing.steps import about, discord_only, refused, slack_only
from tests.rig import Permission, Slack


async def announce(world, kind, **fields):
    await world.chat.emit({"type": kind, **fields})
    await world.settled()


async def routes(world):
    return await world.command(world.admin, world.chat.general, "routes")


@slack_only
async def test_a_channel_that_becomes_shared_needs_an_external_compartment(world, member):
    channel = await world.channel(compartment="internal")
    thread = (await world.ask(member, channel, "about juniper")).place

    channel.kind = "shared"
    await announce(world, "channel_shared", channel=channel.id)

    assert "paused (more people read it" in await routes(world)
    assert refused(await world.send(member, thread), Reason.WIDENED)
    assert "cannot lift" in await world.command(world.admin, channel, "resume")
    by_name = await world.command(world.admin, channel, "bind compartment=internal")
    assert "`internal` is internal" in by_name

    assert "admit=external" in await bind_again(world, channel)
    assert not (await world.ask(member, thread)).saw("juniper")


@slack_only
async def test_sharing_that_no_event_announced_is_caught_at_the_next_message(world, member):
    await about(world, "space", "bind", profile="support")
    channel = await world.channel(None)
    await world.ask(member, channel)

    channel.kind = "shared"

    assert refused(await world.send(member, channel), Reason.WIDENED)
    assert "needs a binding of its own" in await world.command(world.admin, channel, "inherit")
    assert refused(await world.send(world.person(), channel), Reason.SHARED_CHANNEL)


async def test_a_channel_made_public_pauses_until_an_admin_accepts_that(world, member):
    chat, channel = world.chat, await world.channel(kind="private")
    place = (await world.ask(member, channel, "about juniper")).place

    if isinstance(chat, Slack):
        channel.kind = "public"
        await announce(world, "message", subtype="channel_convert_to_public", channel=channel.id)
    else:
        chat.overwrite(channel, chat.everyone, allow=Permission.VIEW_CHANNEL)

    assert refused(await world.send(member, place), Reason.WIDENED)
    assert "while it was private" in await bind_again(world, channel)
    assert (await world.ask(member, place)).saw("juniper")


@slack_only
async def test_an_archived_channel_is_paused_until_it_comes_back(world, member):
    channel, paused = await world.channel(), await world.channel()
    thread = (await world.ask(member, channel, "about juniper")).place
    await world.command(world.admin, paused, "pause")

    for archived in (channel, paused):
        await announce(world, "channel_archive", channel=archived.id)
    assert (await routes(world)).count("paused while archived") == 1
    for archived in (channel, paused):
        await announce(world, "channel_unarchive", channel=archived.id)

    assert (await world.ask(member, thread)).saw("juniper")
    assert refused(await world.send(member, paused), Reason.PAUSED)


async def test_a_deleted_channel_is_closed_and_its_compartment_can_move(world, member):
    chat, channel = world.chat, await world.channel(compartment="acme")
    await world.command(member, channel, "remember", text="The code name is juniper")

    del chat.channels[channel.id]
    if isinstance(chat, Slack):
        await announce(world, "channel_deleted", channel=channel.id)
    else:
        await chat.emit("CHANNEL_DELETE", chat.wire.channel(channel))
        await world.settled()
    assert "closed" in await routes(world)

    assert not (await world.ask(member, await world.channel())).saw("juniper")
    assert (await world.ask(member, await world.channel(compartment="acme"))).saw("juniper")
    await about(world, channel.id, "inherit")
    assert "closed" not in await routes(world)


@on_postgres_too
@slack_only
async def test_a_channel_with_a_new_id_keeps_all_that_was_its_own(world, member):
    chat, channel = world.chat, await world.channel(kind="private", compartment="acme")
    await world.command(member, channel, "remember", text="The code name is juniper")
    asked = await world.ask(member, channel, "about rowan")
    await world.command(world.admin, asked.place, "bind", profile="legal")

    old_id, channel.id = channel.id, chat.new_id("C")
    chat.channels[channel.id] = chat.channels.pop(old_id)
    await announce(world, "channel_id_changed", old_channel_id=old_id, new_channel_id=channel.id)

    again = await world.ask(member, asked.place, mention=False)
    assert again.saw("juniper") and again.saw("rowan") and again.saw("You read contracts")
    assert len(asked.answers) == 1 and old_id not in await routes(world)
    assert not (await world.ask(member, await world.channel(compartment="acme"))).saw("juniper")


@discord_only
async def test_a_channel_moved_to_another_category_leaves_its_compartment_behind(world, member):
    chat = world.chat
    acme, globex = chat.add_channel("acme", "category"), chat.add_channel("globex", "category")
    for category in (acme, globex):
        await about(world, category.id, "bind", profile="support", compartment=category.name)
    channel = chat.add_channel("help", category=acme)
    thread = await chat.open_thread(channel, "about rowan")
    assert (await world.ask(member, thread, "about juniper")).saw("rowan")
    await world.send(member, thread, f"{chat.mention(world.admin)} about hazel", mention=False)

    channel.parent = globex
    chat.announce(channel, "UPDATE")
    await world.heard()

    moved = await world.ask(member, thread)
    assert "kept for `globex`" in await world.command(member, thread, "whoami")
    assert [word for word in ("juniper", "rowan", "hazel") if moved.saw(word)] == []
    await world.send(member, thread, f"{chat.mention(world.admin)} about alder", mention=False)
    assert (await world.ask(member, thread)).saw("alder")

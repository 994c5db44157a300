"""A private channel leads to its owner's compartment for as long as nobody else can read it."""

import pytest

from bulkhead.gateway.base.toml_file import BadFile
from bulkhead.gateway.engine.delivery import drafts
from tests.databases import on_postgres_too
from tests.e2e.identity.steps import accept, door_of, press, someone
from tests.e2e.tools.steps import discord_only, slack_only
from tests.e2e.world import LEGAL
from tests.rig import Answer, Permission, tool_call

NOT_ALONE = "only you and I can read"


@pytest.fixture
async def owner(world, member):
    return await someone(world, "My desk is 4B", member)


def private_room(world, *members):
    return world.chat.add_channel(f"notes{len(world.chat.channels)}", "private", members=members)


async def admin(world, verb, place, **options):
    """From another channel, since Slack keeps its admins out of private ones."""
    chat = world.chat
    return await chat.slash(
        world.admin, chat.general, f"bulkhead {verb}", options | {"place": place}
    )


async def let_in(world, room, user):
    if world.chat.platform == "slack":
        await world.chat.invite(room, user)
    else:
        room.members.append(user)
        world.chat.announce(room, "UPDATE")
    await world.settled()


async def test_a_door_serves_its_owner_until_someone_else_is_let_in(world, member, owner):
    room, visitor = private_room(world, member), world.person()
    await world.send(member, room, "written before", mention=False)
    question = await accept(world, member, room)
    assert ("administrators can always read" in question) == (world.chat.platform == "discord")

    asked = await world.ask(member, room, "", tool_call("read_channel"), mention=False)
    assert asked.saw("4B") and not asked.saw("written before")
    thread = await world.chat.open_thread(room, user=member)
    assert (await world.ask(member, thread)).saw("4B")
    await world.command(member, room, "remember", text="My locker is 12")
    assert (await world.ask(member, room)).saw("locker") and not await owner.knows("locker")

    await let_in(world, room, visitor)

    assert "(paused)" in await owner.command("account show")
    assert "paused your door" in "".join(post.text for post in world.chat.posts)
    for user, place in [(member, room), (member, thread), (visitor, room)]:
        refused = await world.send(user, place)
        assert not refused.prompts and "private door" in refused.posts[0].text
    assert NOT_ALONE in await world.command(member, room, "account accept")

    room.members.remove(visitor)
    assert not (await world.send(member, room)).prompts
    await accept(world, member, room)
    assert (await world.ask(member, room)).saw("locker")

    assert "no longer leads" in await world.command(member, room, "account leave")
    assert not (await world.send(member, room)).prompts


@on_postgres_too
async def test_with_no_event_a_new_reader_stops_the_post_and_the_next_turn(
    world, member, owner, monkeypatch
):
    monkeypatch.setattr(drafts, "_FIRST_DRAFT_SECONDS", 0)
    room, app = await door_of(world, member), world.person(bot=True)
    with world.model.hold() as gate:
        asked = await world.say(member, room, "", Answer("Your desk is 4B", delay=0.1))
        await gate.reached(1, 60)
        room.members.append(app)
    await world.settled()
    assert asked.saw("4B") and not world.chat.saw("Your desk")

    room.members.remove(app)
    await accept(world, member, room)
    room.members.append(app)
    assert not (await world.send(member, room)).prompts
    assert "(paused)" in await owner.command("account show")


@slack_only
async def test_nothing_is_answered_while_the_platform_will_not_say_who_reads(world, member):
    room = await door_of(world, member)
    world.chat.fail("conversations.members", times=1)
    room.members.append(world.person())

    asked = await world.send(member, room)

    assert [call.error for call in world.chat.called("conversations.members") if call.error]
    assert not asked.prompts


@slack_only
async def test_a_door_that_is_made_public_or_shared_pauses(world, member):
    for kind in ("public", "shared"):
        room = await door_of(world, member)
        await world.ask(member, room)
        room.kind = kind

        assert not (await world.send(member, room)).prompts
        assert NOT_ALONE in await world.command(member, room, "account accept")


@discord_only
async def test_on_discord_every_overwrite_counts_but_the_bots_own(world, member):
    chat, view = world.chat, Permission.VIEW_CHANNEL
    room = private_room(world, member)
    chat.overwrite(room, chat.bot_role, allow=view)
    chat.overwrite(room, chat.add_role("muted"), deny=view)
    await accept(world, member, room)
    await world.ask(member, room)

    chat.overwrite(room, chat.add_role("helpers"), allow=view)
    await world.settled()

    assert "(paused)" in await world.command(member, room, "account show")
    assert NOT_ALONE in await world.command(member, chat.general, "account accept")


@discord_only
async def test_an_administrator_in_the_channel_gets_nothing_from_the_compartment(
    world, member, owner
):
    room = await door_of(world, member)
    await world.ask(member, room)

    # The double gives whoever speaks an overwrite, which a real administrator does without.
    world.chat.overwrite(room, world.admin)
    assert not (await world.send(world.admin, room)).prompts
    for verb in ("memory list", "why", "account accept", "account leave"):
        reply = await world.command(world.admin, room, verb)
        assert "4B" not in reply and not reply.buttons
    assert (await world.ask(member, room)).saw("4B")


@slack_only
async def test_an_admin_can_stop_a_door_and_never_redirect_it(world, member, owner):
    room, general = await door_of(world, member), world.chat.general
    place = f"{world.space}/{room.id}"
    section = f'bindings = [{{ place = "{place}", profile = "legal" }}]'
    await world.ask(member, room, "said behind the door")

    assert "private door" in await admin(world, "bind", room, profile="legal")
    assert "private door" in world.apply(section)[0]
    routes = await world.command(world.admin, general, "routes")
    assert "private door" in routes and owner.account in routes and "~" not in routes
    walls = await world.command(world.admin, room, "walls")
    room.members[:] = [member]
    assert "Private doors" in walls and owner.account in walls

    await admin(world, "pause", room)
    assert "I am paused" in await world.command(member, room, "account accept")
    await admin(world, "resume", room)
    await world.ask(member, room)
    visitor = world.person()
    await let_in(world, room, visitor)
    assert "only its owner" in await admin(world, "resume", room)
    room.members.remove(visitor)

    await admin(world, "unbind", room)
    assert "closed or paused" in await world.command(member, room, "account accept")
    await admin(world, "bind", room, profile="legal")
    asked = await world.ask(member, room, "", tool_call("read_channel"))
    assert asked.saw(LEGAL) and not asked.saw("4B") and not asked.saw("behind the door")


@slack_only
async def test_a_file_binds_a_doors_threads_never_and_its_channel_only_by_force(world, owner):
    room = await door_of(world, owner.user)
    before = await world.ask(owner.user, room, "said behind the door")
    section = 'bindings = [{{ place = "{}/{}", profile = "legal", compartment = "team" }}]'.format

    with pytest.raises(BadFile, match="private door"):
        world.apply(section(world.space, f"{room.id}/{before.message.id}"), force=True)
    world.apply(section(world.space, room.id), force=True)

    after = await world.ask(owner.user, before.place, "", tool_call("read_channel"))
    assert after.saw(LEGAL) and not after.saw("4B") and not after.saw("behind the door")


@slack_only
async def test_a_member_takes_over_nothing_and_lifts_no_pause(world, member):
    bound, used, paused = (private_room(world, member) for _ in range(3))
    await admin(world, "bind", bound, profile="legal")
    await admin(world, "bind", "space", profile="legal")
    await world.ask(member, used)
    await accept(world, member, paused)
    await admin(world, "pause", paused)
    await world.command(member, paused, "account leave")

    assert "serves somebody else" in await world.command(member, bound, "account accept")
    assert "serves somebody else" in await world.command(member, used, "account accept")
    assert "closed or paused" in await world.command(member, paused, "account accept")

    late = private_room(world, member)
    question = await world.command(member, late, "account accept")
    late.members.append(world.person())
    assert NOT_ALONE in await press(world, member, question, "Confirm")


@slack_only
async def test_a_door_is_served_as_the_dms_are(world, member):
    room = await door_of(world, member)

    await admin(world, "bind", "dms", profile="legal")
    assert (await world.ask(member, room)).saw(LEGAL)

    await admin(world, "bind", "dms", profile="legal", admit=world.admin)
    assert not (await world.send(member, room)).prompts
    other = private_room(world, member)
    assert "not served here" in await world.command(member, other, "account accept")

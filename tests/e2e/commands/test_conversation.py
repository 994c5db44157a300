"""`whoami`, `why`, `stop`, `reset`, `mute`, `home` and `help`."""

from bulkhead.gateway.engine.intake.notices import NO_PRIVATE_WAY
from bulkhead.gateway.engine.turns import endings
from bulkhead.gateway.operations.commands import LISTED
from bulkhead.routing.decisions import Reason
from tests.e2e.routing.steps import discord_only, ignored, refused, slack_only
from tests.rig import until


@slack_only
async def test_whoami_and_why_describe_this_place_and_no_other(world, member):
    channel, other = await world.channel(compartment="acme"), await world.channel("legal")
    assert "No answer yet" in await world.command(member, channel, "why")
    await world.ask(member, channel)

    me = await world.command(member, channel, "whoami")
    why = await world.command(member, channel, "why")
    for reply in (me, why):
        assert "as `support`, with the memory kept for `acme`" in reply
        assert "Route" not in reply and "binding" not in reply
    assert f"{world.space}/{member.id}" in me and "I answered the last question" in why

    await world.ask(world.admin, channel)
    assert "member, staff, tenant admin" in await world.command(world.admin, channel, "whoami")
    assert "channel (bound)" in await world.command(world.admin, channel, "why")
    elsewhere = await world.command(member, other, "why")
    assert "No answer yet" in elsewhere and "acme" not in elsewhere


@slack_only
async def test_someone_who_is_not_admitted_learns_nothing_and_changes_nothing(world, member):
    channel, guest = await world.channel(compartment="acme"), world.person(guest=True)
    thread = (await world.ask(member, channel, "about juniper")).place

    with world.model.hold() as gate:
        asked = await world.say(member, thread)
        await gate.reached(timeout=60)
        for verb in ("whoami", "why", "stop", "reset"):
            reply = await world.command(guest, thread, verb)
            assert "not set up to answer you" in reply and "acme" not in reply
    await world.settled()

    assert len(asked.answers) == 1
    assert (await world.ask(member, thread)).saw("juniper")


async def test_stop_ends_the_callers_turn_and_no_other(world, member):
    channel, colleague = await world.channel(), world.person()
    assert "nothing to stop" in await world.command(member, channel, "stop")
    assert "no conversation to reset" in await world.command(member, channel, "reset")
    thread = await world.chat.open_thread(channel)

    with world.model.hold() as gate:
        mine, theirs = await world.say(member, channel), await world.say(colleague, thread)
        await gate.reached(2, timeout=60)
        assert "stopped work on 1 message" in await world.command(member, channel, "stop")
    await world.settled()

    assert len(theirs.answers) == 1 and not mine.answers
    assert endings.STOPPED in [post.text for post in mine.posts]


async def test_staff_take_over_one_thread_and_hand_it_back(world):
    support = world.chat.add_role("support")
    if world.chat.platform == "discord":
        world.apply(head=f'staff_roles = ["{support.id}"]')
    agent, client = world.person(roles=[support]), world.person(guest=True)
    channel = await world.channel(admit="guests", respond="thread")
    thread = await world.chat.open_thread(channel)
    await world.ask(client, thread)

    assert "Only staff" in await world.command(client, thread, "mute")
    assert "inside the thread" in await world.command(agent, channel, "mute")
    assert "`!mute off`" in await world.command(agent, thread, "mute")
    assert ignored(await world.send(client, thread, mention=False))
    assert "Only staff" in await world.command(client, thread, "mute", state="off")
    assert refused(await world.send(client, thread), Reason.MUTED)
    await world.ask(client, channel)

    assert "no longer muted" in await world.command(agent, thread, "mute", state="off")
    await world.ask(client, thread, mention=False)
    assert "is not muted" in await world.command(agent, thread, "mute", state="off")


@slack_only
async def test_staff_who_are_not_admitted_can_neither_mute_nor_lift_it(world, member):
    thread = await world.chat.open_thread(await world.channel(admit=member))
    bystander = world.person()

    assert "not set up to answer you" in await world.command(bystander, thread, "mute")
    assert "yours" in await world.command(member, thread, "mute")
    assert "not set up to answer you" in await world.command(bystander, thread, "mute off")

    assert refused(await world.send(member, thread), Reason.MUTED)


@slack_only
async def test_help_and_home_need_no_binding(world, member):
    channel = world.chat.general

    await world.command(world.admin, channel, "")
    verbs = [f"`{spec.verb}`" for spec in LISTED if spec.verb != "home"]

    def posted(verb):
        return any(verb in post.text for post in world.chat.posts)

    await until(lambda: all(map(posted, verbs)), 30, "every verb, over several posts")
    assert "`first` or `all`" in await world.command(member, channel, "help bind")
    assert "`on` or `off`" in await world.command(member, channel, "help mute")
    assert "Did you mean `routes`" in await world.command(member, channel, "help route")
    assert "for Discord" in await world.command(member, channel, "home")


@discord_only
async def test_the_result_of_a_written_command_comes_by_dm_or_says_that_it_cannot(world, member):
    chat, channel = world.chat, await world.channel(compartment="acme")
    dm = chat.dm_channel(member)

    await chat.say(member, channel, "!whoami")
    (result,) = await until(lambda: dm.messages, 30)
    assert "`acme`" in result.text

    chat.closed_dms.add(member)
    again = await world.send(member, channel, "!help")
    assert [post.text for post in again.posts] == [NO_PRIVATE_WAY]
    assert not world.model.requests

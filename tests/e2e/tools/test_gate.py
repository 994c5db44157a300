"""A right is the narrowest of profile, compartment and speaker, as they are at the call."""

from tests.e2e.tools.steps import client, define, requests, results, slack_only
from tests.rig import tool_call

LOOKUP = tool_call("tracker_lookup", ticket="T-1")


@slack_only
async def test_a_denied_tool_is_neither_offered_nor_run(world, member, tracker):
    room = await client(world, "acme")
    steps = LOOKUP, tool_call("tracker_wipe", ticket="T-1"), tool_call("read_channel")

    turn = await world.ask(member, room, "", *steps)
    why = await world.command(member, room, "why")
    elsewhere = await world.ask(member, await world.channel("support"), "", LOOKUP)

    assert tracker.uses == [("lookup", "T-1", "acme-token")]
    assert {"tracker_lookup", "tracker_refund"} <= set(turn.prompts[0].tools)
    assert not {"tracker_wipe", "read_channel"} & set(turn.prompts[0].tools)
    assert "tracker" not in str(elsewhere.prompts[0].tools)
    assert "`tracker_lookup`: allow, by rule `tracker_*` in the policy of profile `ops`" in why
    assert "`tracker_wipe`: deny, by rule `tracker_wipe`" in why


@slack_only
async def test_a_right_withdrawn_in_the_middle_of_a_turn_is_gone(world, member, tracker):
    room = await client(world, "acme")
    with world.model.hold() as gate:
        turn = await world.say(member, room, "", LOOKUP)
        assert "tracker_lookup" in (await gate.reached(timeout=60)).tools
        define(world, tracker, profile='[profiles.ops]\npersona = "New."\ntools = {}')
    await world.settled()

    assert not tracker.uses and "may not be used" in results(turn)[0]
    assert "You run the tracker." in turn.prompts[-1].system


async def test_an_admin_narrows_a_compartment_and_a_person_their_own(world, member, tracker):
    acme, globex = await client(world, "acme"), await client(world, "globex")
    careful = world.person()

    async def works(user, room):
        # Not by the prompt: a Discord channel is one session, and keeps earlier results.
        before = len(tracker.uses)
        await world.ask(user, room, "", LOOKUP)
        return len(tracker.uses) > before

    refused = await world.command(member, acme, "tools limit", tool="tracker_*", right="deny")
    assert "Only an admin" in refused and await works(member, acme)

    await world.command(world.admin, acme, "tools limit", tool="Tracker_*", right="deny")
    assert not await works(member, acme) and await works(member, globex)
    assert "the compartment, version 1" in await world.command(member, acme, "tools list")
    assert "of the compartment" not in await world.command(member, globex, "tools list")
    await world.command(world.admin, acme, "tools limit", tool="tracker_*", right="clear")

    await world.command(careful, globex, "tools mine", tool="tracker_lookup", right="ask")
    await world.send(careful, acme, "", LOOKUP)
    assert len(requests(world)) == 1 and await works(member, globex)


@slack_only
async def test_narrowing_cannot_widen_and_a_slip_changes_nothing(world, member, tracker):
    room = await client(world, "acme")

    widened = await world.command(world.admin, room, "tools limit tracker_wipe allow")
    slip = await world.command(world.admin, room, "tools limit traker_* deny")
    await world.ask(member, room, "", tool_call("tracker_wipe", ticket="T-1"), LOOKUP)

    assert "For you here: deny" in widened and "Did you mean `tracker_*`?" in slip
    assert [tool for tool, _, _ in tracker.uses] == ["lookup"]

"""Set-up, failures and spend are told to staff, and never to an outsider or their model."""

import pytest

from tests.e2e.tools.steps import client, results, slack_only
from tests.rig import tool_call


@pytest.fixture
def guest(world):
    if world.chat.platform == "slack":
        return world.person("guest", guest=True)
    world.apply(head=f'staff_roles = ["{world.chat.add_role("staff").id}"]')
    return world.person("guest")


def for_admin(world):
    own = world.chat.dm_channel(world.admin)
    return "\n".join(
        p.text for p in world.chat.posts if p.only_for is world.admin or p.place is own
    )


def in_the_open(turn):
    return "\n".join(post.text for post in turn.posts if not post.only_for)


async def test_what_a_server_lacks(world, guest, tracker):
    room = await world.channel("ops", compartment="acme", admit="guests")

    turns = [await world.ask(user, room) for user in (guest, world.admin)]

    assert for_admin(world).count("secret set TRACKER_TOKEN") == 1
    assert not any("TRACKER" in in_the_open(turn) or turn.saw("TRACKER") for turn in turns)
    assert "TRACKER" in await world.command(world.admin, room, "tools list")
    assert "TRACKER" not in await world.command(guest, room, "tools list")


@slack_only
async def test_why_a_call_failed_and_how_it_was_ruled(world, guest, tracker):
    room = await client(world, "acme", admit="guests")
    await world.ask(guest, room)
    await tracker.stop()

    turn = await world.ask(guest, room, "", tool_call("tracker_lookup", ticket="T-1"))

    assert "tracker_lookup" in for_admin(world) and "not working" in in_the_open(turn)
    assert "server" not in in_the_open(turn) + results(turn)[0]
    theirs, ours = [await world.command(user, turn.place, "why") for user in (guest, world.admin)]
    for affair in (world.model.name, "Permissions", "tokens"):
        assert affair in ours and affair not in theirs


async def test_spend_and_caps(world, guest):
    room = await world.channel(compartment="acme", admit="guests")
    await world.ask(guest, room)
    world.apply("caps.tenant.tokens = 1")

    turn = await world.send(guest, room)

    assert "organisation’s budget" in for_admin(world)
    assert "cannot answer" in in_the_open(turn) and "budget" not in in_the_open(turn)
    assert "tokens" in await world.command(world.admin, room, "usage")
    assert "Only staff" in await world.command(guest, room, "usage")

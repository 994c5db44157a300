"""With `handoff`, the assistant or the client calls for a person."""

import pytest

from tests.e2e.clients.steps import posts_in, press
from tests.rig import tool_call

CALL = tool_call("handoff", summary="They want a refund.")


async def test_the_assistant_calls_staff_and_keeps_quiet_until_they_hand_back(world, attended):
    place = (await world.ask(attended.guest, attended.channel, "a person, please", CALL)).place
    (call,) = posts_in(world, attended.back)
    assert "They want a refund." in call.text and attended.channel.id in call.text
    await world.restart()

    assert not (await world.send(attended.guest, place)).prompts
    await press(world, attended.staff, call, "Hand back")

    await world.ask(attended.guest, place)
    assert [entry.action for entry in world.audit() if "handoff." in entry.action] == [
        "handoff.begin",
        "handoff.end",
    ]


async def test_a_client_asks_for_a_person_and_mute_off_hands_back(world, attended):
    place = (await world.ask(attended.guest, attended.channel, "my invoice is wrong")).place

    await world.command(attended.guest, attended.channel, "handoff")
    await world.settled()

    (call,) = posts_in(world, attended.back)
    assert "my invoice is wrong" in call.text
    assert not (await world.send(attended.guest, place)).prompts
    assert "no longer muted" in await world.command(attended.staff, place, "mute", state="off")
    await world.ask(attended.guest, place)
    assert "is over" in await press(world, attended.staff, call, "Hand back")


@pytest.mark.only("slack")
async def test_a_handoff_dies_with_its_binding_and_no_other_compartment_has_it(world, attended):
    place = (await world.ask(attended.guest, attended.channel, "help", CALL)).place

    await world.command(
        world.admin, attended.channel, "bind", profile="support", compartment="globex"
    )

    await world.ask(attended.guest, place, "help", CALL)
    assert "cannot call a person" in await world.command(attended.guest, place, "handoff")
    assert len(posts_in(world, attended.back)) == 1

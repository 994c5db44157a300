"""An `ask` or `deny` that names no tool of its server."""

from tests.e2e.tools.steps import client, define, requests, said, slack_only
from tests.rig import tool_call

pytestmark = slack_only

MISSPELT = """
[profiles.ops]
persona = "You run the tracker."
tools = { "tracker_*" = "allow", tracker_lookup = "allow", tracker_refunds = "ask" }
"""


async def test_it_holds_for_every_tool_that_its_policy_does_not_name(world, member, tracker):
    define(world, tracker, profile=MISSPELT)
    room = await client(world, "acme")
    steps = tool_call("tracker_lookup", ticket="T-1"), tool_call("tracker_refund", ticket="T-1")

    turn = await world.send(member, room, "", *steps)

    assert [tool for tool, _, _ in tracker.uses] == ["lookup"] and len(requests(world)) == 1
    assert "Did you mean `tracker_refund`?" in said(turn)
    listed = await world.command(member, room, "tools list")
    assert "`tracker_refund`: ask" in listed and "`tracker_lookup`: allow" in listed
    assert "`tracker_refunds`: ask" not in listed


async def test_chat_refuses_one_and_gives_the_nearest_name(world, member, tracker):
    room = await client(world, "acme")

    for user, verb in (world.admin, "tools limit"), (member, "tools mine"):
        refused = await world.command(user, room, verb, tool="tracker_lokup", right="deny")
        taken = await world.command(user, room, verb, tool="tracker_lookup", right="deny")
        assert "Did you mean `tracker_lookup`?" in refused and "at version 1" in taken

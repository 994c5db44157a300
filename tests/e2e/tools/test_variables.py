"""A compartment's plain settings for its tool servers."""

import pytest

from bulkhead.gateway.base.toml_file import BadFile
from tests.e2e.tools.steps import OPS, results, said, set_var, slack_only
from tests.rig import tool_call


def define(world, tracker, more=""):
    world.apply(f"""
        {OPS}
        [tool_servers.tracker]
        url = "{tracker.url}/mcp"
        headers = {{ Authorization = "Bearer ${{var:PROJECT}}" }}
        {more}
    """)


@slack_only
async def test_a_variable_serves_its_compartment_alone_and_is_not_blanked(world, member, tracker):
    define(world, tracker)
    acme, globex = [await world.channel("ops", compartment=name) for name in ("acme", "globex")]
    set_var(world, "acme", "PROJECT", "acme-anvils")

    ours = await world.ask(member, acme, "", tool_call("tracker_echo"))
    theirs = await world.ask(member, globex)

    assert results(ours) == ["you sent Bearer acme-anvils"] and "acme-anvils" in ours.prompts[0]
    assert "var set PROJECT" in said(theirs) and not theirs.saw("acme-anvils")
    assert "acme-anvils" in await world.command(world.admin, acme, "var list")
    assert "no variables" in await world.command(world.admin, globex, "var list")


async def test_chat_sets_only_what_the_operator_has_opened_to_it(world, member, tracker):
    define(world, tracker)
    room = await world.channel("ops", compartment="acme")

    async def setting(user, value):
        return await world.command(user, room, "var set", name="project", value=value)

    assert "cannot be changed in chat" in await setting(world.admin, "anvils")
    define(world, tracker, 'chat_vars = ["PROJECT"]')
    assert "Only an admin" in await setting(member, "anvils")
    assert "starts with a letter" in await setting(world.admin, "a/../globex")
    assert "is now" in await setting(world.admin, "anvils")
    turn = await world.ask(member, room, "", tool_call("tracker_echo"))
    assert results(turn) == ["you sent Bearer anvils"]

    define(world, tracker)
    assert "tracker_echo" not in (await world.ask(member, room)).prompts[0].tools


@slack_only
async def test_a_variable_cannot_choose_what_runs_or_where(world):
    faults = {
        'command = ["${var:PROGRAM}"]': "cannot choose the program",
        'url = "https://${var:HOST}/mcp"': "cannot choose the program or the host",
        'command = ["git", "${var:repo}"]': "in capitals",
        'command = ["git"], read = ["/${var:R}"], chat_vars = ["R"]': "cannot choose a path",
    }
    for fields, message in faults.items():
        with pytest.raises(BadFile, match=message):
            world.apply(f"tool_servers.git = {{ {fields} }}")

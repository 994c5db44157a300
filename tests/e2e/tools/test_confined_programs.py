"""The wall around a tool server that is a program."""

import json
import sys
from pathlib import Path

from bulkhead.gateway.services.confinement import linux, macos
from tests.e2e.tools import file_server
from tests.e2e.tools.steps import press, results, said, slack_only
from tests.rig import tool_call

pytestmark = slack_only


def define(world, more=""):
    world.apply(f"""
        profiles.ops = {{ persona = "Ops.", tools = {{ "disk_*" = "allow" }} }}
        [tool_servers.disk]
        command = {json.dumps([sys.executable, file_server.__file__])}
        {more}
    """)


async def reading(world, member, room, *paths):
    calls = [tool_call("disk_read", path=str(path)) for path in paths]
    return results(await world.ask(member, room, "", *calls))[-len(calls) :]


async def test_a_folder_and_a_cache_are_one_compartments(world, member, tmp_path_factory):
    manual = tmp_path_factory.mktemp("manuals") / "manual"
    manual.write_text("Press the button")
    define(world, f'read = ["{manual.parent}"]')
    acme, globex = [await world.channel("ops", compartment=name) for name in ("acme", "globex")]
    kept = results(await world.ask(member, acme, "", tool_call("disk_keep", text="plans")))[0]
    in_folder, in_cache = map(Path, kept.splitlines())
    state = world.home / "state"
    state.write_text("keys")

    assert await reading(world, member, acme, in_folder, in_cache) == ["plans", "plans"]
    granted, *closed = await reading(world, member, globex, manual, in_folder, in_cache, state)
    assert granted == "Press the button" and all("failed: " in each for each in closed)
    assert (
        f"reads `{manual.parent}`, shared" in (await world.command(world.admin, acme, "walls")).text
    )

    await world.restart()
    assert await reading(world, member, acme, in_cache) == ["plans"]
    question = await world.command(world.admin, world.chat.general, "erase acme")
    await press(world, world.admin, question, "Confirm")
    assert not in_cache.exists()


async def test_with_no_confinement_a_server_runs_only_if_marked(world, member, monkeypatch):
    for system in linux, macos:
        monkeypatch.setattr(system, "obstacle", lambda: "it is too old")
    define(world)
    room = await world.channel("ops")

    refused = await world.ask(member, room)
    assert "disk_read" not in refused.prompts[0].tools
    assert "cannot confine a program (it is too old)" in said(refused)

    define(world, "unconfined = true")
    assert "An MCP server" in (await reading(world, member, room, file_server.__file__))[0]
    assert "not confined" in await world.command(world.admin, room, "walls")


async def test_bulkheads_home_cannot_be_granted(world, member):
    define(world, f'read = ["{world.home}"]')

    assert "which is Bulkhead’s own" in said(await world.ask(member, await world.channel("ops")))

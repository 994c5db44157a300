"""Tool servers over both transports: whose credentials they get, and what a bad one costs."""

import asyncio
import json
import os
import re
import signal
import sys
from pathlib import Path

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as Listener

from tests.databases import on_postgres_too
from tests.e2e.tools import tracker as program
from tests.e2e.tools.steps import OPS, client, define, give, results, said, slack_only
from tests.rig import Answer, tool_call, until

pytestmark = slack_only

ALL_ALLOWED = '[profiles.ops]\npersona = "Ops."\ntools = { "tracker_*" = "allow" }'


def looking_up(ticket):
    return tool_call("tracker_lookup", ticket=ticket)


def is_running(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


async def test_f6a_each_call_carries_its_own_compartments_token(world, member, tracker):
    rooms = {name: await client(world, name) for name in ("sales", "ops")}
    bare = await world.channel("ops")

    await asyncio.gather(*(world.say(member, rooms[n], "", looking_up(n)) for n in [*rooms] * 2))
    without = await world.ask(member, bare, "", looking_up("bare"))

    assert sorted(tracker.uses) == sorted([("lookup", n, f"{n}-token") for n in rooms] * 2)
    assert "tracker_lookup" not in without.prompts[0].tools
    assert "secret set TRACKER_TOKEN" in said(without)
    assert len({link for each in world.processes for link in each.runtime.connections._open}) == 2


async def test_f6b_a_program_gets_its_own_variables_and_folder(world, member, monkeypatch):
    monkeypatch.setenv("OPERATORS_OWN", "not for tools")
    command = json.dumps([sys.executable, program.__file__])
    world.apply(f"""
        profiles.ops = {{ persona = "Ops.", tools = {{ "deploy_*" = "allow" }} }}
        profiles.guest = {{ persona = "Guest.", tools = {{ "plain_*" = "allow" }} }}
        tool_servers.deploy = {{ command = {command}, env.KEY = "${{secret:DEPLOY_KEY}}" }}
        tool_servers.plain = {{ command = {command} }}
    """)
    ops, guest = await world.channel("ops", compartment="ops"), await world.channel("guest")
    give(world, "ops", "DEPLOY_KEY", "launch-codes")

    async def look(room, tool):
        return json.loads(results(await world.ask(member, room, "", tool_call(tool)))[0])

    ours = await look(ops, "deploy_surroundings")
    theirs = await look(guest, "plain_surroundings")

    assert ours["env"]["KEY"] == "launch-codes"[::-1] and "launch" not in str(os.environ)
    assert not {"KEY", "OPERATORS_OWN", "OPENAI_API_KEY", "SLACK_BOT_TOKEN"} & set(theirs["env"])
    assert ours["folder"] != theirs["folder"] and str(world.home) not in ours["folder"]

    os.kill(theirs["pid"], signal.SIGKILL)
    await until(lambda: not is_running(theirs["pid"]), 30)
    assert (await look(guest, "plain_surroundings"))["pid"] != theirs["pid"]
    crashed = await world.ask(member, guest, "", tool_call("plain_crash"))
    assert "I do not know whether this took effect" in said(crashed)

    await world.command(world.admin, ops, "secret remove", name="DEPLOY_KEY")
    await until(lambda: not (is_running(ours["pid"]) or Path(ours["folder"]).exists()), 30)


@pytest.mark.settings(tool_idle_seconds=0.05)
async def test_an_idle_connection_closes_and_the_next_call_opens_one(world, member, tracker):
    room, pools = (
        await client(world, "acme"),
        [each.runtime.connections for each in world.processes],
    )
    await world.ask(member, room, "", looking_up("T-1"))

    await until(lambda: not any(pool._open or pool._tasks._tasks for pool in pools), 30)
    await world.ask(member, room, "", looking_up("T-2"))

    assert tracker.tickets("lookup") == ["T-1", "T-2"]


async def test_bad_arguments_and_a_tools_own_error_go_back_to_the_model(world, member, tracker):
    define(world, tracker, profile=ALL_ALLOWED)
    steps = looking_up(7), tool_call("tracker_refund", ticket="closed"), looking_up("T-1")

    turn = await world.ask(member, await client(world, "acme"), "", *steps)

    wrong, refused, right = results(turn)
    assert "Bad arguments. $.ticket" in wrong and "that ticket is closed" in refused
    assert right == "lookup of T-1 went well" and said(turn) == turn.answer


async def test_a_slow_or_fallen_server_costs_the_call_and_no_more(world, member, tracker):
    room, refund = await client(world, "acme"), tool_call("tracker_refund", ticket="T-1")
    define(world, tracker, "seconds = 2", ALL_ALLOWED)
    tracker.answering.clear()

    slow = await world.ask(member, room, "", refund, refund)
    await tracker.stop()
    fallen = await world.ask(member, room, "", refund)

    assert tracker.tickets("refund") == ["T-1"] and "A person must check" in results(slow)[1]
    assert "took too long" in said(slow) and "please check: `tracker_refund`" in said(slow)
    assert "cannot be reached" in said(fallen) and "please check" not in said(fallen)


async def test_a_server_that_talks_rubbish_is_reported_once(world, member):
    async def rubbish(request):
        return web.Response(text="<h1>It works!</h1>", content_type="application/json")

    app = web.Application()
    app.router.add_post("/mcp", rubbish)
    async with Listener(app, host="127.0.0.1") as server:
        world.apply(f'{OPS}[tool_servers.tracker]\nurl = "{server.make_url("/mcp")}"')
        room = await world.channel("ops")
        first = await world.ask(member, room)
        assert "I am missing tools of `tracker`" in said(first)
        second = await world.ask(member, room)

    assert said(second) == second.answer and second.saw("Tools of tracker are missing")


@on_postgres_too
async def test_an_oversized_result_is_cut_and_can_be_paged_in_its_own_turn(world, member, tracker):
    room, kept = await client(world, "acme"), {}

    def read_on(prompt):
        more = re.search(r'result="(\w+)", offset=(\d+)', prompt.tool_results[-1])
        if more is None:
            return "That is all."
        kept.update(result=more[1], offset=int(more[2]))
        return tool_call("result_read", **kept)

    world.model.script(tool_call("tracker_dump", lines=3000), read_on, read_on, read_on)
    turn = await world.send(member, room)
    pages = [page.rpartition("\n[")[0] for page in results(turn)]
    later = await world.ask(member, turn.place, "", tool_call("result_read", **kept))

    assert len(pages) == 3 and "".join(pages) == "\n".join(f"row {n}." for n in range(3000))
    assert "no such result" in results(later)[0] and not later.saw("row 2999.")
    found = await world.command(member, room, "memory search", query="row")
    assert "found nothing" in found


@on_postgres_too
async def test_a_cache_is_for_one_credential_and_version_and_still_gated(world, member, tracker):
    caching = 'cache.lookup = {{ seconds = {}, version = "{}" }}'.format
    define(world, tracker, caching(600, 1))
    acme, globex = await client(world, "acme"), await client(world, "globex")

    async def reaches_the_server(room, user=member):
        before = len(tracker.uses)
        assert "went well" in results(await world.ask(user, room, "", looking_up("T-1")))[0]
        return len(tracker.uses) > before

    assert await reaches_the_server(acme) and not await reaches_the_server(acme)
    assert await reaches_the_server(globex)
    give(world, "acme", "TRACKER_TOKEN", "another-token")
    assert await reaches_the_server(acme) and not await reaches_the_server(acme)
    define(world, tracker, caching(600, 2))
    assert await reaches_the_server(acme)

    careful = world.person()
    await world.command(careful, acme, "tools mine", tool="tracker_lookup", right="deny")
    assert not (await world.ask(careful, acme, "", looking_up("T-1"))).saw("went well")

    define(world, tracker, caching(0.000001, 2))
    assert await reaches_the_server(acme) and await reaches_the_server(acme)


@pytest.mark.settings(context_tokens=6_000)
async def test_neither_many_tools_nor_many_results_outgrow_the_prompt(world, member, tracker):
    for number in range(30):
        tracker.server.tool(f"extra{number}", description="Wordy. " * 140)(tracker.dump)
    flood = Answer(tool_calls=[("tracker_dump", {"lines": 3000})] * 20)
    not_json = tool_call("tracker_lookup", '{"ticket": "T-1", "weight": NaN}')

    turn = await world.ask(member, await client(world, "acme"), "", flood, *[not_json] * 20)

    assert "tracker_lookup" in turn.prompts[0].tools and "not all its tools fit" in said(turn)
    assert len(results(turn)) == 21 and len("".join(results(turn))) < 6_000 * 2
    assert results(turn)[-1] == "The arguments must be JSON." and not tracker.uses

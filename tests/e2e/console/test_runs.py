"""Recent runs, and a turn's timeline."""

import re

import pytest

from bulkhead.gateway.db.queries.audit import AuditFilter, AuditKind, Reader
from tests.e2e.console.stocking import at_head_office, opened
from tests.e2e.sharing.steps import by_persona, profiles
from tests.rig import tool_call

pytestmark = pytest.mark.only("slack")


def last_trace(world):
    with opened(world) as (tx, tenant):
        routed = tx.tenant(tenant).audit.latest(Reader(), AuditFilter(kind=AuditKind.ROUTING), 1)
    return routed[0].trace


async def test_a_trace_shows_what_a_turn_did_in_order_and_nothing_said(world, console, member):
    world.apply(profiles(lead='consults = ["expert"]', expert='tools = { file_list = "deny" }'))
    room = await world.channel("lead", compartment="acme")
    await world.command(member, room, "remember", text="Our fee is ten")
    consult = tool_call("consult", profile="expert", question="Their question")
    by_persona(world, lead=[consult], expert=[tool_call("file_list")])
    await world.send(member, room, "My question")
    trace, admin = last_trace(world), console.space_admin()

    assert f"{trace} answered acme #{room.name} lead" in await admin.get("/runs")
    page = await admin.get("/runs", trace=f" (trace `{trace.upper()}`)")

    story = [
        f"route .*#{room.name} \\(bound\\)",
        "run lead answered",
        "model ",
        "permission consult allow",
        "tool consult",
        "child run expert answered Version 1, run (\\w+)",
        "permission file_list deny by rule file_list in the policy of profile expert",
        "tool file_list denied",
        "Context of lead .* Our fee is ten",
    ]
    told = re.search(".*".join(story), page.text)
    assert told, page
    assert "question" not in page.html and "has finished" not in page.html
    assert (await admin.get(f"/runs/{told[1]}")).text == page.text
    assert (await console.neighbour().get(f"/runs/{trace}")).status == 404


async def test_private_personal_and_other_spaces_runs_keep_their_walls(world, console, member):
    public = await world.channel(compartment="acme")
    await world.command(member, public, "remember", text="Our fee is ten")
    private = await world.channel(kind="private", compartment="acme")
    board = at_head_office(world, "cabinet")
    places = [private, await world.dm(member), await world.channel(compartment="cabinet")]
    traces = []
    for place in places:
        await world.ask(member, place)
        traces.append(last_trace(world))
    in_private, in_dm, in_board = traces
    operator, local = console.operator(), console.space_admin()

    page = await local.get(f"/runs/{in_private}")
    assert "1 memory that cannot be shown" in page and "Our fee" not in page
    assert "Answered" in await operator.get(f"/runs/{in_board}")
    assert in_board in await operator.get("/runs", compartment=board.id)

    for browser, trace in [(operator, in_dm), (local, in_dm), (local, in_board), (local, "absent")]:
        assert (await browser.get(f"/runs/{trace}")).status == 404
        assert trace not in (await browser.get("/runs")).html
    assert (await local.get("/runs", compartment=board.id)).status == 404

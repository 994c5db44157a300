"""The picture of walls, the last check, and what the pages cost in a big tenant."""

import pytest

from bulkhead.gateway.db.handle import Handle, now
from bulkhead.gateway.operations.walls.last_verified import Verified, keep_verified
from tests.e2e.console.stocking import add_clients, at_head_office, named, opened, personal
from tests.e2e.leaving.steps import erase_from_the_shell
from tests.e2e.sharing.steps import FRIDAY, share

pytestmark = pytest.mark.only("slack")


async def test_it_shows_openings_and_findings_as_far_as_they_are_the_viewers(world, console):
    await share(world)
    await world.channel(compartment="acme")
    board, acme = at_head_office(world, "cabinet"), named(world, "acme")
    world.apply(f"""
        blocks.release = {{ text = "{FRIDAY}", readers = ["acme", "cabinet"] }}
        blocks.minutes = {{ text = "Theirs", readers = ["cabinet"] }}
    """)
    admin, local = console.tenant_admin(), console.space_admin()
    assert "have not been checked yet" in await admin.get("/walls")
    verdicts = {board.id: "leaked", acme.id: "held"}
    result = Verified(at=now(), verdict="leaked", probes=77, compartments=verdicts)
    with opened(world) as (_, tenant):
        keep_verified(world.home, tenant, result)

    whole, part = await admin.get("/walls"), await local.get("/walls")

    for page in (whole, part):
        assert "acme internal · 2 places reads release" in page
        assert "internal internal · 1 place writes release" in page
        assert "Not checked yet 1" in page
    assert (
        "Something crossed a wall" in whole and "cabinet leaked" in whole and "77 probes" in whole
    )
    assert "The walls held" in part and "1 other holder" in part
    assert not any(text in part.html for text in ("cabinet", board.id, "minutes", "77 probes"))
    assert "cabinet" not in (await local.get("/walls", q="abin")).html
    assert "release internal acme, cabinet" in whole
    assert "release internal acme and 1 compartment of other spaces" in part
    holders = await local.get("/walls/blocks/release")
    assert "internal writes acme reads" in holders and "cabinet" not in holders.html
    assert (await local.get("/walls/blocks/minutes")).status == 404
    assert "No compartment or shared block" in await local.get("/walls", q="minutes")
    assert "no compartment yet" in await console.neighbour().get("/walls")


async def test_a_granted_path_is_listed_for_those_whose_places_reach_it(world, console):
    await world.channel(compartment="acme")
    board = at_head_office(world, "cabinet")
    world.apply("""
        tool_servers.files = { command = ["true"], write = ["/srv/minutes"] }
        profiles.clerk = { persona = "You file.", tools = { "files_*" = "allow" } }
        profiles.legal.consults = ["clerk"]
    """)
    admin, opening = console.tenant_admin(), "files writes /srv/minutes."

    assert f"{opening} Reached from the places of legal" in await admin.get("/walls")
    assert opening in await admin.get(f"/compartments/{board.id}")
    assert "minutes" not in (await console.space_admin().get("/walls")).html


async def test_an_erased_compartment_leaves_the_count_of_the_last_check(world, console, member):
    for name in ("acme", "globex"):
        await world.channel(compartment=name)
    await world.ask(member, await world.dm(member))
    held = {
        each.id: "held" for each in (named(world, "acme"), named(world, "globex"), personal(world))
    }
    with opened(world) as (_, tenant):
        keep_verified(
            world.home, tenant, Verified(at=now(), verdict="held", probes=9, compartments=held)
        )
    admin, local = console.tenant_admin(), console.space_admin()
    assert "Held 3" in await admin.get("/walls") and "Held 2" in await local.get("/walls")

    await erase_from_the_shell(world, compartment="globex")

    assert "Held 2" in await admin.get("/walls") and "Held 1" in await local.get("/walls")


async def test_no_page_takes_more_queries_in_a_tenant_of_ten_thousand(
    world, console, member, monkeypatch
):
    rooms = await share(world)
    await world.ask(member, rooms.reader)
    acme, admin = named(world, "acme"), console.tenant_admin()
    home = f"/console/compartments/{acme.id}"
    paths = [f"/console/{page}" for page in ("walls", "compartments", "runs", "spend", "audit")]
    paths += [home, f"{home}/memories", f"{home}/blocks", "/console/walls?q=client-0001"]
    paths += ["/console/walls/blocks/release"]
    run, statements = Handle.run, []

    def counted_run(handle, *args):
        statements.append(handle.tenant_id)
        return run(handle, *args)

    async def queries(path):
        statements.clear()
        assert (await admin.request("GET", path)).status == 200
        return len(list(filter(None, statements)))  # The gateway's chores have no tenant.

    monkeypatch.setattr(Handle, "run", counted_run)
    add_clients(world, range(60), reading="release")
    few = {path: await queries(path) for path in paths}
    add_clients(world, range(60, 10_000), reading="release")
    add_clients(world, range(10_000, 10_200), reading="release", into=acme)

    assert {path: await queries(path) for path in paths} == few
    walls = await admin.get("/walls")
    assert "10,000 compartments" in walls and len(walls.html) < 20_000
    assert "client-09999 reads" in await admin.get("/walls/blocks/release", page=201)
    assert "release internal client-07777, acme" in await admin.get("/walls", q="client-07777")

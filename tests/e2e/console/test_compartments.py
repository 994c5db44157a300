"""The list of compartments, and what one holds."""

import pytest

from bulkhead.routing.places import Place
from tests.e2e.console.stocking import add_clients, at_head_office, named, personal, stock
from tests.e2e.sharing.steps import FRIDAY, share
from tests.e2e.tools.steps import give

pytestmark = pytest.mark.only("slack")

HOSTILE = '<script>alert("x")</script> & **March**'
TABS = ["", "/memories", "/files", "/schedules"]


async def test_it_shows_what_a_compartment_holds_and_only_counts_what_is_private(world, console):
    room = await world.channel(compartment="acme")
    await world.channel(compartment="globex")
    acme, admin = named(world, "acme"), console.space_admin()
    stock(world, acme, HOSTILE)
    stock(world, acme, "The settlement", private_to=Place.parse(f"{world.space}/G1"))
    stock(world, named(world, "globex"), "Next door")
    give(world, "acme", "OPENAI_API_KEY", "its-own-key")

    overview, *tabs = [await admin.get(f"/compartments/{acme.id}{tab}") for tab in TABS]

    assert f"#{room.name} Profile support, admits members" in overview
    assert "OPENAI_API_KEY goes to its model provider" in overview
    assert f"{HOSTILE}?" in tabs[0] and "1 suggestion came from a private" in tabs[0]
    assert "At 09:00 on Monday" in tabs[2]
    for page, noun in zip(tabs, ["memory", "file", "schedule"], strict=True):
        assert HOSTILE in page and "<script" not in page.html
        assert f"1 {noun} came from a private channel or thread" in page
    for page in (overview, *tabs):
        assert not any(text in page.html for text in ("settlement", "Next door", "its-own-key"))


async def test_a_compartment_that_is_not_yours_is_like_one_that_is_not_there(
    world, console, member
):
    await world.ask(member, await world.dm(member))
    far, own = at_head_office(world, "cabinet"), personal(world)
    stock(world, far, "Minutes")
    operator, local = console.operator(), console.space_admin()
    assert "Minutes" in await operator.get(f"/compartments/{far.id}/memories")
    listed = await operator.get("/compartments")
    assert "cabinet" in listed and "1 personal one" in listed and own.name not in listed

    absent = await local.get("/compartments/0123456789abcdef")
    assert absent.status == 404
    for browser, hidden in [(local, far), (console.neighbour(), far), (operator, own)]:
        assert hidden.id not in (await browser.get("/compartments")).html
        for tab in [*TABS, "/blocks"]:
            page = await browser.get(f"/compartments/{hidden.id}{tab}")
            assert page.status == 404 and hidden.name not in page
            assert browser is not local or page.text == absent.text


async def test_a_tenant_admin_reads_a_blocks_history_and_a_space_admin_its_label(world, console):
    rooms = await share(world)
    at_head_office(world, "cabinet")
    world.apply(f"""
        blocks.release = {{ text = "{FRIDAY}", readers = ["acme", "cabinet"] }}
        blocks.minutes = {{ text = "Not for acme", readers = ["cabinet"] }}
    """)
    await world.command(world.admin, rooms.writer, "block edit release Release window: Monday")
    home = f"/compartments/{named(world, 'acme').id}"
    admin, local = console.tenant_admin(), console.space_admin()

    assert "Release window: Monday" in await admin.get(f"{home}/blocks")
    history = await admin.get(f"{home}/blocks/release")
    assert "<del>Friday</del><ins>Monday</ins>" in history.html and FRIDAY in history
    assert "cabinet" in await admin.get(home)

    overview = await local.get(home)
    assert "release" in overview and "a compartment of another space" in overview
    assert "cabinet" not in overview and "Release window" not in overview
    assert (await local.get(f"{home}/blocks")).status == 404
    assert (await local.get(f"{home}/blocks/release")).status == 404
    assert (await admin.get(f"{home}/blocks/minutes")).status == 404


async def test_a_channel_that_inherits_is_a_place_until_it_is_closed(world, console, member):
    room, admin = await world.channel(None), console.tenant_admin()
    await world.command(world.admin, room, "bind support place=space")
    await world.ask(member, room)
    home = f"/compartments/{named(world, room.name).id}"

    await world.command(world.admin, room, "pause place=space")
    assert f"#{room.name} paused inherited" in await admin.get(home)
    await world.command(world.admin, room, "unbind")
    assert "no assistant can reach it" in await admin.get(home)


async def test_the_list_is_searched_and_turned(world, console):
    world.apply('blocks.release.text = "Friday"')
    add_clients(world, range(120), reading="release")
    admin = console.tenant_admin()

    second = await admin.get("/compartments", page="2")
    assert "51 to 100 of 120" in second and "client-00050 #C00050" in second
    assert "client-00049" not in second and "/console/compartments?page=3" in second.links
    assert "10 team compartments" in await admin.get("/compartments", q=" Client 0011")
    assert "No compartment has that" in await admin.get("/compartments", q="%")
    assert "101 to 120" in await admin.get("/compartments", page="999")
    for slip in ("-1", "0", "two", "²", "9" * 40):
        assert "1 to 50 of" in await admin.get("/compartments", page=slip)

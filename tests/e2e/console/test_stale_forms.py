import pytest

from bulkhead.gateway.web.console.declared import FORMS
from tests.e2e.console.stocking import named, stock
from tests.e2e.sharing.steps import share

pytestmark = pytest.mark.only("slack")


def test_every_verb_that_could_overwrite_something_has_facts_to_compare():
    unchecked = {verb for verb, form in FORMS.items() if not (form.facts or form.team_facts)}

    assert unchecked == {
        "block create",
        "feedback remove",
        "feedback save",
        "feedback try",
        "knowledge add",
        "knowledge remove",
        "knowledge sync",
        "memory dismiss",
        "onboard",
        "profile create",
        "secret supply",
    }


async def test_each_kind_of_form_stops_when_its_facts_change_and_can_go_ahead(world, console):
    rooms, admin = await share(world), console.tenant_admin()
    acme = named(world, "acme")
    stock(world, acme, "Invoices go to lisbon")
    place = await admin.get("/routes/place", place=f"{world.space}/{rooms.reader.id}")
    block = await admin.get("/blocks/release")
    service = await admin.get("/lifecycle", compartment=acme.id)
    review = await admin.get("/suggestions", compartment=acme.id)

    async def in_chat(line):
        await world.command(world.admin, rooms.reader, line)

    async def stopped(page, button, change, **how):
        stale = await admin.press(page, button, **how)
        assert stale.status == 409 and change in stale
        return stale

    await in_chat("bind legal admit=guests")
    await stopped(place, "Close", "admits guests")
    stale = await stopped(place, "Bind", "legal", respond="all")
    assert "profile legal" in await admin.press(stale, "Go ahead")

    stale = await stopped(review, "Save", "Who would read it")
    assert "Saved as" in await admin.press(stale, "Go ahead")

    await in_chat("block attach release role=reader internal/legal")
    await stopped(block, "Detach", "Writer internal/legal nobody")

    await in_chat("compartment suspend acme")
    stale = await stopped(service, "Rename", "suspended by", to="initech")
    assert "Renamed compartment acme" in await admin.press(stale, "Go ahead")


async def test_a_refusal_does_not_make_a_stale_form_fresh(world, console):
    world.apply('blocks.release.text = "On Friday"')
    admin = console.tenant_admin()
    refused = await admin.press(await admin.get("/blocks/release"), "Save", limit="many")
    world.apply('blocks.release.description = "The date"')

    assert "The date" in await admin.press(refused, "Try again", limit="50")
    for seen in ("", "[1]", '{"text": 1}'):
        assert (await admin.press(refused, "Try again", seen=seen)).status == 409

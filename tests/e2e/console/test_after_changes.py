"""What the console shows once something is cleared, renamed, offboarded or erased."""

import re

import pytest

from tests.e2e.console.stocking import charge, named, stock

pytestmark = pytest.mark.only("slack")


async def offboard(admin, team, data):
    page = await admin.get("/lifecycle", compartment=team.id)
    question = await admin.press(page, "Offboard…", data=data)
    return await admin.press(question, "Confirm")


async def test_a_block_is_made_with_a_limit_and_loses_its_purpose(world, console):
    admin = console.tenant_admin()
    typed = {"label": "hours", "description": "When we open", "text": "At nine", "limit": "50"}
    await admin.press(await admin.get("/blocks"), "Create", **typed)
    page = await admin.get("/blocks/hours")
    assert typed.items() <= page.form("Save").values.items()

    page = await admin.press(page, "Save", description="")

    assert (typed | {"description": ""}).items() <= page.form("Save").values.items()


async def test_an_offboarded_compartment_is_called_so_and_offers_no_save(world, console):
    await world.channel(compartment="acme")
    admin, acme = console.tenant_admin(), named(world, "acme")
    stock(world, acme, "Pays in euros")
    assert (await admin.get("/suggestions", compartment=acme.id)).form("Save")

    await offboard(admin, acme, "keep")

    for path in ("/compartments", f"/compartments/{acme.id}"):
        page = await admin.get(path)
        assert "acme offboarded" in page and "suspended" not in page
    review = await admin.get("/suggestions", compartment=acme.id)
    assert "It is offboarded" in review and "Save" not in [form.button for form in review.forms]


async def test_a_rename_spares_an_open_review_and_is_audited_with_both_names(world, console):
    await world.channel(compartment="acme")
    admin, acme = console.tenant_admin(), named(world, "acme")
    stock(world, acme, "Pays in euros")
    review = await admin.get("/suggestions", compartment=acme.id)

    await admin.press(await admin.get("/lifecycle", compartment=acme.id), "Rename", to="apex")

    told = await admin.press(review, "Save")
    assert "compartment apex" in told and "Saved as" in await admin.press(told, "Go ahead")
    record = await admin.get("/audit", kind="admin")
    assert re.search(r"old.name\W+acme", record.text) and re.search(r"new.name\W+apex", record.text)
    await offboard(admin, acme, "erase")
    record = await admin.get("/audit", kind="admin")
    assert "compartment.rename" in record and "acme" not in record and "apex" not in record


async def test_a_first_dm_is_audited_as_its_writers_act(world, member):
    await world.ask(member, await world.dm(member))

    (made,) = [entry for entry in world.audit(action="compartment.create") if entry.personal]
    assert made.actor == f"{world.space}/{member.id}"


async def test_spends_rows_add_up_after_an_erasure(world, console):
    for name, dollars in {"acme": 3, "globex": 4}.items():
        await world.channel(compartment=name)
        charge(world, named(world, name), dollars)
    admin = console.tenant_admin()
    assert "Erased" not in await admin.get("/spend")

    await offboard(admin, named(world, "acme"), "erase")

    page = await admin.get("/spend")
    assert "This month $7.00" in page
    assert "globex 1,000 $4.00 none Erased ones together 1,000 $3.00" in page

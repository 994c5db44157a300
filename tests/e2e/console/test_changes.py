import pytest

from tests.databases import on_postgres_too
from tests.e2e.memory.steps import offers, suggesting

pytestmark = pytest.mark.only("slack")


async def compartment_page(browser, name, path):
    listed = await browser.get("/compartments", q=name)
    link = next(link for link in listed.links if "/compartments/" in link)
    return await browser.get(path, compartment=link.rpartition("/")[2])


async def test_a_persona_is_saved_as_typed_and_only_listed_models_are_taken(world, console, member):
    room, admin = await world.channel(), console.operator()
    page = await admin.get("/profiles/support")

    page = await admin.press(page, "Save", persona="Be brief.\r\n</textarea><b>Café</b>\0")

    assert "I changed the persona of" in page
    assert page.form("Save").values["persona"] == "Be brief.\n</textarea><b>Café</b>"
    assert (await world.ask(member, room)).saw("Be brief.")
    assert "like that already" in await admin.press(page, "Save")
    refused = await admin.press(page, "Save", persona="Long work", model="openai:elsewhere")
    assert "has not listed the model" in refused
    assert refused.form("Try again").values["persona"] == "Long work"
    blank = await admin.press(await admin.get("/profiles"), "Create", name="Sales Desk")
    assert "Made profile sales-desk" in await admin.press(blank, "Try again", persona="Sell.")


async def test_a_block_is_shared_only_on_a_yes_and_a_stale_edit_is_kept(world, console, member):
    _, globex = [await world.channel(compartment=name) for name in ("acme", "globex")]
    admin = console.tenant_admin()
    await admin.press(await admin.get("/blocks"), "Create", label="release", text="On Friday")
    page = await admin.press(await admin.get("/blocks/release"), "Attach", holders="acme")

    question = await admin.press(page, "Attach", holders="globex", confirm="yes")
    assert "On Friday" in question and "Everyone who is answered in globex" in question
    assert not (await world.ask(member, globex)).saw("On Friday")
    operator = console.operator()
    theirs = (await operator.get("/blocks")).form("Create").values["csrf"]
    assert "no longer open" in await operator.press(question, "Confirm", csrf=theirs)
    assert "Attached block" in await admin.press(question, "Confirm")
    assert (await world.ask(member, globex)).saw("On Friday")

    newer = await admin.press(page, "Save", text="On Monday")
    stale = await admin.press(page, "Save", text="On Tuesday")
    assert "Monday" in stale and stale.form("Go ahead").values["text"] == "On Tuesday"
    page = await admin.press(newer, "Restore")
    assert page.form("Save").values["text"] == "On Friday"
    page = await admin.press(page, "Detach", having={"holders": "globex"})
    assert not (await world.ask(member, globex)).saw("On Friday")
    assert "no block yet" in await admin.press(await admin.press(page, "Delete"), "Confirm")


async def test_suggestions_are_decided_here_unless_private_or_personal(world, console, member):
    room = await world.channel(compartment="acme")
    private = await world.channel(kind="private", compartment="acme")
    await world.ask(member, room, "east", suggesting("Reports go to zanzibar"))
    await world.ask(member, room, "west", suggesting("Invoices go to lisbon"))
    await world.ask(member, private, "hush", suggesting("The merger is with quito"))
    await world.ask(member, await world.dm(member), "mine", suggesting("I live in oslo"))
    *_, hidden, personal = (post.buttons["Save"]["value"].split()[-1] for post in offers(world))
    admin, operator = console.tenant_admin(), console.operator()
    assert "acme 3 suggestions · 1 from private places" in await admin.get("/suggestions")

    page = await compartment_page(operator, "acme", "/suggestions")
    assert "zanzibar" in page and "east" in page and "place of compartment acme" in page
    assert "quito" not in page and "1 suggestion came from a private" in page
    with world.db.transaction(read_only=True) as tx:
        (own,) = (c for c in tx.tenant(tx.tenants.all()[0].id).compartments.all() if c.owner)
    assert (await operator.get("/suggestions", compartment=own.id)).status == 404
    for button in ("Save", "Dismiss"):
        assert "not waiting here" in await operator.press(page, button, id=hidden)
        refused = await operator.press(page, button, id=personal, compartment=own.name)
        assert "not waiting here" in refused

    assert "Saved as" in await operator.press(page, "Save")
    page = await admin.press(await compartment_page(admin, "acme", "/suggestions"), "Dismiss")

    assert "No suggestion is waiting for you" in page
    turn = await world.ask(member, room, "Where do reports and invoices go?")
    assert turn.saw("zanzibar") and not turn.saw("lisbon") and not turn.saw("quito")
    assert "quito" in await world.command(member, private, "memory review")


@on_postgres_too
async def test_a_compartment_is_suspended_and_offboarded_after_a_yes(world, console, member):
    room, admin = await world.channel(compartment="acme"), console.tenant_admin()
    await world.ask(member, room, "the password is swordfish")
    page = await admin.press(await compartment_page(admin, "acme", "/lifecycle"), "Suspend")
    assert not (await world.send(member, room)).prompts
    assert "acme suspended" in await admin.get("/routes")
    page = await admin.press(await admin.press(page, "Resume"), "Rename", to="initech")

    question = await admin.press(page, "Offboard…", data="erase")
    assert "erase for good" in question and world.stored("swordfish")

    assert "Offboarded compartment initech" in await admin.press(question, "Confirm")
    assert not world.stored("swordfish")


async def test_suspending_a_person_ends_their_use_of_the_console(world, console):
    person, admin = world.person(admin=True), console.tenant_admin()
    await world.ask(person, await world.channel())
    theirs = console.signed_in(person)
    assert (await theirs.get("/routes")).status == 200

    page = await admin.get("/lifecycle", person=f"{world.space}/{person.id}")
    assert "suspended by" in await admin.press(page, "Suspend")

    assert (await theirs.get("/routes")).status == 403


async def test_a_space_is_suspended_only_on_a_yes(world, console, member):
    room, operator = await world.channel(), console.operator()
    page = await operator.get("/lifecycle", space=world.space)

    question = await operator.press(page, "Suspend…")
    assert f"Suspend space {world.space}?" in question
    await world.ask(member, room)

    assert "Suspended space" in await operator.press(question, "Confirm")
    assert not (await world.send(member, room)).prompts


async def test_a_space_admin_can_confirm_the_suspension_of_their_own_space(world, console, member):
    room, local = await world.channel(), console.space_admin()
    question = await local.press(await local.get("/lifecycle", space=world.space), "Suspend…")

    await local.press(question, "Confirm")

    assert not (await world.send(member, room)).prompts
    assert (await local.get("/routes")).status == 403

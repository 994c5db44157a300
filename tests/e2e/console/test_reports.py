"""A compartment's monthly report."""

from datetime import timedelta

import pytest

from bulkhead.gateway.contracts import figures
from bulkhead.gateway.db.handle import now
from bulkhead.gateway.web.console.pages import reports
from tests.databases import on_postgres_too
from tests.e2e.console.stocking import at_head_office, named
from tests.e2e.console.thumbs import thumb
from tests.e2e.knowledge.test_answers import QUESTION, add
from tests.rig import Answer, tool_call

pytestmark = pytest.mark.only("slack")


@pytest.mark.settings(model="openai-chat:gpt-4o")
async def test_a_report_counts_one_client_and_names_no_other(world, console, member):
    acme, globex = (
        await world.channel(compartment="acme"),
        await world.channel(compartment="globex"),
    )
    world.model.respond = lambda prompt: Answer("Served.", usage=(4_000, 99_000))  # A dollar.
    for room, good in ((acme, True), (acme, False), (globex, True)):
        asked = await world.send(member, room, "a secret")
        await thumb(world, member, asked.posts[0], good=good)
    await world.send(world.person(guest=True), acme)
    admin, path = console.space_admin(), f"/compartments/{named(world, 'acme').id}/report"

    tab, sheet = await admin.get(path), await admin.get(f"{path}/sheet")

    for page in (tab, sheet):
        assert "Questions 2 " in page and "Handoffs 0" in page and "Spend $2.00" in page
        assert "Rated as good 50% 1 of 2 ratings" in page
        assert f"{now().day} {now():%b} 2 " in page and f"{now().day} {now():%b} $2" in page
    assert not any(word in sheet.html for word in ("globex", "secret", member.name, "csrf"))
    assert not sheet.links
    assert (await console.neighbour().get(f"{path}/sheet")).status == 404
    hidden = at_head_office(world, "cabinet")
    assert (await admin.get(f"/compartments/{hidden.id}/report/sheet")).status == 404
    for month in ("2001-01", "9999-12", "soon"):
        assert (await admin.get(path, month=month)).status == 404


@on_postgres_too
async def test_an_old_month_keeps_its_figures_or_says_that_it_cannot(
    world, console, member, monkeypatch
):
    room, back = await world.channel(compartment="acme"), await world.channel(None, "private")
    world.apply(f'[compartments.acme]\nstaff_place = "{world.space}/{back.id}"\nhandoff = true')
    await add(world, world.admin, room)
    await world.send(member, room, QUESTION, "Eleventy months [1].")
    await world.ask(member, room, QUESTION, tool_call("handoff", summary="A refund."))
    admin, path = console.tenant_admin(), f"/compartments/{named(world, 'acme').id}/report"
    page = await admin.get(path)
    assert "Questions 2 Answered with a source 50% 1 of 2 answers Handoffs 1" in page

    this_month, later = f"{now():%Y-%m}", now() + timedelta(days=120)
    for module in (figures, reports):
        monkeypatch.setattr(module, "now", lambda: later)

    assert "Questions 0" in await admin.get(path)
    old = await admin.get(path, month=this_month)
    assert "Questions 2 Answered with a source – No longer known" in old and "Handoffs 1" in old

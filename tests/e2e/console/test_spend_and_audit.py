"""The spend page and the audit page."""

import pytest

from bulkhead.gateway.db.handle import now
from bulkhead.gateway.db.queries.audit import AuditKind
from tests.databases import on_postgres_too
from tests.e2e.console.stocking import at_head_office, charge, named, opened, personal
from tests.rig import Answer, tool_call

pytestmark = pytest.mark.only("slack")


@pytest.mark.settings(model="openai-chat:gpt-4o")
async def test_spend_is_the_tenants_or_that_of_a_spaces_teams(world, console, member):
    admin, local = console.tenant_admin(), console.space_admin()
    assert "No model was called" in await admin.get("/spend")
    world.model.respond = lambda prompt: Answer("Served.", usage=(4_000, 99_000))  # A dollar.
    await world.send(member, await world.channel(compartment="acme"))
    await world.send(member, await world.dm(member))
    charge(world, at_head_office(world, "cabinet"), 40)
    charge(world, named(world, "acme"), None, tokens=500)
    world.apply("caps.tenant.dollars = 100\ncaps.compartments.acme.dollars = 4")

    whole, part = await admin.get("/spend"), await local.get("/spend", span="12m")

    assert "This month $42.00" in whole and "42% of $100.00" in whole
    assert f"{now().day} {now():%b} 207,500 $42.00" in whole
    assert "cabinet 1,000 $40.00 none acme 103,500 $1.00 25% of $4.00" in whole
    assert "All personal ones together 103,000 $1.00" in whole
    assert "leaves out 500 tokens" in whole and personal(world).name not in whole
    assert f"{now():%b %Y} 103,500 $1.00" in part
    assert not any(text in part for text in ("cabinet", "$42", "$100", "personal"))
    assert "No model was called" in await console.neighbour().get("/spend", span="x", unit="y")


@on_postgres_too
async def test_the_audit_page_filters_the_viewers_part_of_the_record(world, console, member):
    room = await world.channel(compartment="acme")
    await world.ask(member, room, "hello", tool_call("memory_search", query="fee"))
    await world.ask(member, await world.dm(member), "hello", tool_call("file_list"))
    await world.send(member, await world.channel(None))
    board = at_head_office(world, "cabinet")
    await world.channel(compartment="cabinet")
    operator, local = console.operator(), console.space_admin()

    whole = await operator.get("/audit")
    assert "memory_search" in whole and "cabinet" in whole and "a personal compartment" in whole
    assert "file_list" not in whole and personal(world).id not in whole.html
    refusals = await local.get("/audit", kind="refusals", since="1h")
    assert "refused unbound" in refusals and "acme" not in refusals
    here = await local.get("/audit", place=f"#{room.name}", person=f"{world.space}/{member.id}")
    assert "routing bound" in here and "unbound" not in here

    part = await local.get("/audit")
    assert "a compartment of another space" in part
    assert "cabinet" not in part and board.id not in part.html
    for name in ("cabinet", "absent"):
        assert "nothing like that" in await local.get("/audit", compartment=name)
    assert "acme" not in await console.neighbour().get("/audit")

    for slip in ({"since": "lately"}, {"kind": "x"}, {"place": "<b>"}, {"person": "Ann Lee"}):
        page = await local.get("/audit", **slip)
        assert page.status == 400 and slip.keys() <= set(page.text.split())
        assert "<b>" not in page.html

    with opened(world) as (tx, tenant):
        for number in range(51):
            tx.tenant(tenant).audit.record(AuditKind.EXPORT, f"export.{number:02}")
    newest = await operator.get("/audit", kind="export")
    (older,) = [link for link in newest.links if "before=" in link]
    rest = await operator.request("GET", older)
    assert "export.01" in newest and "export.00" not in newest
    assert "export.00" in rest and "export.01" not in rest and "acme" not in rest

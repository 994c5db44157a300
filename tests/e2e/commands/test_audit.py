"""What the audit record keeps of a day's work, and who sees which part."""

import pytest

from bulkhead.gateway.features.audit.reading import as_json_line
from tests.databases import on_postgres_too


@on_postgres_too
async def test_it_says_who_bound_who_was_served_and_who_was_refused(world, member):
    room, unbound = await world.channel(compartment="acme"), await world.channel(None)
    await world.ask(member, room, "the price is juniper")
    await world.send(member, unbound, "juniper again")
    await world.command(member, room, "unbind")

    entries = world.audit()
    done = [(e.actor.rpartition("/")[2], e.action) for e in entries if "/" in e.actor]
    assert done == [
        (world.admin.id, "compartment.create"),
        (world.admin.id, "binding.set"),
        (member.id, "bound"),
        (member.id, "unbound"),
        (member.id, "command.deny"),
    ]
    written = "".join(map(as_json_line, entries))
    assert "juniper" not in written and "acme" not in written

    refusals = await world.command(world.admin, room, "audit", kind="refusals")
    assert "unbound" in refusals and "binding.set" not in refusals
    of_acme = await world.command(
        world.admin, room, "audit", kind="admin", compartment="Acme", since="1h"
    )
    assert "binding.set" in of_acme and "acme" in of_acme and "unbound" not in of_acme


@on_postgres_too
@pytest.mark.only("slack")
async def test_a_member_sees_only_what_they_did_themselves(world, member):
    other = world.person()
    ours, theirs = await world.channel(), await world.channel(compartment="globex")
    await world.ask(member, ours)
    await world.ask(other, theirs)

    seen = await world.command(member, ours, "audit")

    assert member.id in seen
    assert other.id not in seen and "globex" not in seen and "binding.set" not in seen
    hidden = await world.command(member, ours, "audit compartment=globex")
    missing = await world.command(member, ours, "audit compartment=initech")
    assert hidden.text == missing.text
    assert "nothing like that" in await world.command(member, ours, f"audit person=<@{other.id}>")


@on_postgres_too
@pytest.mark.only("slack")
async def test_a_long_record_is_read_a_page_at_a_time(world):
    for number in range(20):
        world.apply(f'profiles.support.persona = "Version {number}"')
    room = world.chat.general

    newest = await world.command(world.admin, room, "audit")
    older = newest.text.rpartition("before=")[2].strip("`. ")

    assert "tenant.create" not in newest
    assert "tenant.create" in await world.command(world.admin, room, f"audit before={older}")
    assert "number of an entry" in await world.command(world.admin, room, "audit before=x")
    assert "a time ago" in await world.command(world.admin, room, "audit since=1/2/2030")

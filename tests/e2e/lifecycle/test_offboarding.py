"""Offboarding from chat: the plan, the yes, and what nobody there gets to read."""

import zipfile

from bulkhead.routing.decisions import Reason
from tests.databases import on_postgres_too
from tests.e2e.lifecycle.steps import admin
from tests.e2e.routing.steps import refused, slack_only
from tests.e2e.tools.steps import give, press
from tests.e2e.world import TENANT


async def test_a_compartment_is_kept_and_must_be_resumed_before_it_is_bound(world, member):
    room, other = await world.channel(compartment="acme"), await world.channel()
    await world.command(member, room, "remember", text="The code name is juniper")
    give(world, "acme", "TOKEN", "acme-token")

    stale = await admin(world, "compartment offboard", compartment="acme")
    assert "close 1 binding" in stale and "delete 1 secret" in stale and "keep the data" in stale
    await world.ask(member, room)
    await world.channel(compartment="acme")
    changed = await press(world, world.admin, stale, "Confirm")
    assert "close 2 bindings" in changed and "Nothing has changed" in changed
    question = await admin(world, "compartment offboard", compartment="acme")
    assert "Offboarded compartment `acme`" in await press(world, world.admin, question, "Confirm")

    assert refused(await world.send(member, room), Reason.CLOSED)
    await world.ask(member, other)
    again = {"profile": "support", "compartment": "acme"}
    assert "was offboarded" in await world.command(world.admin, room, "bind", **again)
    await admin(world, "compartment resume", compartment="acme")
    await world.command(world.admin, room, "bind", **again)
    assert (await world.ask(member, room, "What is the code name?")).saw("juniper")


@on_postgres_too
@slack_only
async def test_a_persons_archive_stays_on_the_server_and_they_stay_out(world, member, tmp_path):
    room, dm = await world.channel(), await world.dm(member)
    await world.ask(member, dm, "My diagnosis is juniper")
    leaving = {"person": member, "data": "export-and-erase"}
    assert "nowhere to put" in await admin(world, "person offboard", **leaving)
    await world.restart(exports=tmp_path / "exports")
    assert "for the shell" in await admin(world, "person offboard", **leaving, out="a.zip")

    question = await admin(world, "person offboard", **leaving)
    assert "erase for good" in question and "1 personal compartment" in question
    before = len(world.chat.posts)
    reply = await press(world, world.admin, question, "Confirm")

    (archive,) = (tmp_path / "exports").iterdir()
    with zipfile.ZipFile(archive) as opened:
        assert any(b"juniper" in opened.read(name) for name in opened.namelist())
    assert archive.name in reply and str(tmp_path) not in reply
    assert not any(post.files or "juniper" in post.text for post in world.chat.posts[before:])
    assert not world.stored("juniper")
    assert refused(await world.send(member, room), Reason.PERSON_SUSPENDED)

    await admin(world, "person resume", person=member)
    assert not (await world.ask(member, dm)).saw("juniper")


@slack_only
async def test_a_suspended_tenant_can_still_be_offboarded_by_name(world, member):
    room = await world.channel()
    await world.ask(member, room, "The code name is juniper")
    await admin(world, "tenant suspend")

    assert "needs `name`" in await admin(world, "tenant offboard data=erase")
    assert "run this tenant" in await admin(world, f"space offboard {world.space}")
    question = await admin(world, f"tenant offboard {TENANT} data=erase")
    assert "Offboarded tenant" in await press(world, world.admin, question, "Confirm")

    assert not world.stored("juniper")
    assert refused(await world.send(member, room), Reason.NOT_ENROLLED)

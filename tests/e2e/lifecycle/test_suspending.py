"""What an admin suspends stops everywhere, and comes back as it was."""

from bulkhead.gateway.operations.lifecycle.parties import of_compartment
from bulkhead.gateway.services.resolution.words import REFUSALS
from bulkhead.routing.decisions import Reason
from bulkhead.routing.suspensions import Cause
from tests.e2e.lifecycle.steps import admin, causes
from tests.e2e.routing.steps import (
    HEAD_OFFICE,
    add_head_office,
    add_rival,
    discord_only,
    refused,
    slack_only,
)
from tests.e2e.tools.steps import client, press, requests
from tests.e2e.tools.test_schedules import fall_due, schedule
from tests.e2e.world import TENANT
from tests.rig import tool_call


@discord_only
async def test_each_of_the_four_is_refused_and_then_resumed_with_all_it_knew(world):
    acme, globex = await world.channel(compartment="acme"), await world.channel()
    bystander = world.person()
    await world.command(bystander, acme, "remember", text="The code name is juniper")

    for noun in ("compartment", "person", "space", "tenant"):
        member, reason = world.person(), Reason(f"{noun}_suspended")
        named = {"compartment": "acme", "person": world.chat.mention(member)}
        target = {noun: named[noun]} if noun in named else {}

        assert "Suspended" in await admin(world, f"{noun} suspend", **target)

        assert refused(await world.send(member, acme), reason)
        assert REFUSALS[reason] in await world.command(member, acme, "memory list")
        shown = await admin(world, f"{noun} show", **target)
        assert f"suspended by `{world.space}/{world.admin.id}`" in shown
        if target:
            await world.ask(bystander, globex)
        else:
            assert REFUSALS[reason] in await world.command(world.admin, globex, "unbind")

        assert "Resumed" in await admin(world, f"{noun} resume", **target)
        assert (await world.ask(member, acme, "What is the code name?")).saw("juniper")


@slack_only
async def test_a_turn_under_way_an_approval_and_a_schedule_all_stop(world, member, tracker):
    room = await client(world, "acme")
    job = await schedule(world, member, room, cron="0 9 * * MON", timezone="UTC")
    waiting = await world.send(member, room, "refund it", tool_call("tracker_refund", ticket="T"))
    request = requests(world)[-1]
    with world.model.hold("slowly") as gate:
        running = await world.say(member, room, "slowly")
        await gate.reached()
        await admin(world, "compartment suspend", compartment="acme")
    await world.settled()

    assert not running.answers
    assert "is suspended" in await press(world, member, request, "Approve")
    assert not tracker.uses and not waiting.answers
    assert await fall_due(world, job) == []

    await admin(world, "compartment resume", compartment="acme")
    assert [post.text for post in await fall_due(world, job)] == ["answer to weekly."]


@slack_only
async def test_a_suspended_admin_can_run_nothing_and_nobody_locks_themselves_out(world):
    deputy, general = world.person(admin=True), world.chat.general
    assert "active" in await world.command(deputy, general, "tenant show")

    assert "That is you" in await admin(world, "person suspend", person=world.admin)
    await admin(world, "person suspend", person=deputy)

    for line in ("tenant show", f"person resume {world.space}/{deputy.id}", "whoami"):
        assert REFUSALS[Reason.PERSON_SUSPENDED] in await world.command(deputy, general, line)


@slack_only
async def test_a_space_admin_has_their_own_space_and_what_was_made_there(world):
    add_rival(world)
    await world.channel(compartment="ours")
    await world.channel(compartment="held")
    for name in ("takeover", "takeovex"):
        assert "no compartment" in await admin(world, f"compartment suspend {name}")
    assert f"This is tenant `{TENANT}`" in await admin(world, "tenant suspend rival")
    add_head_office(world)
    with world.db.transaction() as tx:
        store = tx.tenant(tx.tenants.named(TENANT).id)
        (subject,) = of_compartment(store.compartments.team_named("held")).subjects
        store.suspensions.begin(subject, Cause.ADMIN, f"{HEAD_OFFICE}/7")

    for verb in ("show", "suspend", "resume"):
        hidden = await admin(world, f"compartment {verb} board")
        assert hidden.replace("board", "bxxxx") == await admin(world, f"compartment {verb} bxxxx")
        assert "no space" in await admin(world, f"space {verb} {HEAD_OFFICE}")
    listed = await admin(world, "compartment list") + await admin(world, "space list")
    assert "ours" in listed and "board" not in listed and HEAD_OFFICE not in listed
    assert "only a tenant admin can resume" in await admin(world, "compartment resume held")
    assert "Only a tenant admin" in await admin(world, "compartment offboard ours")
    assert "Only whoever runs me" in await admin(world, "space create slack:T0002")
    assert "Only whoever runs me" in await admin(world, "tenant create mine")

    assert "Made compartment `board-" in await admin(world, "compartment create board")
    for target in ("compartment {} ours", "space {}"):
        assert "Suspended" in await admin(world, target.format("suspend"))
        assert "Resumed" in await admin(world, target.format("resume"))
    assert causes(world) == {Cause.ADMIN}

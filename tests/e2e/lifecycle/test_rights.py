"""The verbs for coming and going, from below and from next door."""

import pytest

from bulkhead.gateway.base.toml_file import BadFile
from bulkhead.gateway.engine.commands.call import UnscopedCall
from bulkhead.gateway.operations.commands import COMMANDS
from bulkhead.gateway.operations.erasure.scrubbing import finish_scrubs
from bulkhead.gateway.operations.tenant_file.apply import apply
from bulkhead.gateway.operations.tenant_file.model import parse_tenant_file
from bulkhead.gateway.services.resolution.words import REFUSALS
from bulkhead.routing.decisions import Reason
from bulkhead.routing.roles import Role
from tests.e2e.commands.steps import suggestions
from tests.e2e.leaving.steps import confirmed, question
from tests.e2e.lifecycle.steps import admin, causes
from tests.e2e.routing.steps import HEAD_OFFICE, add_head_office, discord_only, slack_only
from tests.e2e.world import TENANT


async def operator(world, verb, **values):
    tenant = await world.db.read(lambda tx: tx.tenants.named(TENANT))
    call = UnscopedCall(db=world.db, tenant=tenant, role=Role.TENANT_ADMIN, values=values)
    return (await call.carry_out(COMMANDS[verb])).text


@discord_only
async def test_no_command_completes_a_compartments_name_for_a_member(world, member):
    await world.channel(compartment="acme")
    assert await suggestions(world, world.admin, "erase", "compartment", "") == ["acme"]

    for spec in (each.spec for each in COMMANDS.values() if each.role is Role.MEMBER):
        for option in (option for option in spec.options if option.completes):
            assert "acme" not in await suggestions(world, member, spec.verb, option.name, "")


@slack_only
async def test_a_yes_counts_only_with_the_rights_that_the_question_needed(world):
    deputy, channel = world.person(admin=True), await world.channel(compartment="acme")
    await world.command(deputy, channel, "compartment retain acme days=1")

    deputy.admin = False
    await world.chat.click(deputy, question(world), "Confirm")

    assert "until they are erased" in await admin(world, "compartment retain acme")


@slack_only
async def test_only_the_operator_lifts_the_operators_hold_on_a_tenant(world):
    await admin(world, "tenant suspend")
    await operator(world, "tenant suspend")
    await admin(world, "tenant suspend")
    assert "only whoever runs me" in await admin(world, "tenant resume")
    await operator(world, "tenant resume")

    await operator(world, "tenant offboard", name=TENANT, confirm="yes")
    for line in (f"tenant offboard {TENANT}", "tenant resume"):
        assert "only whoever runs me" in await admin(world, line)
    await operator(world, "tenant resume")
    assert not causes(world)


@slack_only
async def test_a_space_admin_lifts_no_suspension_of_their_space_from_above(world):
    add_head_office(world)
    await admin(world, "space suspend")
    await operator(world, "space suspend", space=world.space)
    await admin(world, "space suspend")

    assert "only a tenant admin can resume" in await admin(world, "space resume")


@slack_only
async def test_a_space_admin_cannot_undo_the_offboarding_of_their_space(world):
    add_head_office(world)
    await admin(world, "space suspend")
    assert "Resumed" in await admin(world, "space resume")

    await operator(world, "space offboard", space=world.space, confirm="yes")

    assert "only a tenant admin can resume" in await admin(world, "space resume")


@slack_only
async def test_a_space_admin_neither_changes_nor_sees_a_compartments_other_space(world):
    add_head_office(world)
    await admin(world, "compartment create acme")
    assert "Renamed" in await admin(world, "compartment rename acme to=initech")
    with world.db.transaction(read_only=True) as tx:
        teams = tx.tenant(tx.tenants.named(TENANT).id).compartments.teams()
    (team,) = [each for each in teams if each.name.startswith("initech-")]
    elsewhere = f"{HEAD_OFFICE}/900000000000000777"
    await operator(world, "bind", profile="support", place=elsewhere, compartment=team.name)

    assert "serves another space too" in await admin(world, "compartment rename initech to=acme")
    walls = await admin(world, "walls initech")
    assert "A place in another space" in walls and "900000000000000777" not in walls
    assert "900000000000000777" in await operator(world, "walls", compartment=team.name)
    assert "compartment.create" in await admin(world, "audit compartment=initech")
    forbidden, missing = [await admin(world, f"walls {name}") for name in ("board", "absent")]
    assert "no team compartment" in missing and forbidden == missing.replace("absent", "board")


@slack_only
async def test_nobody_erases_their_own_while_the_tenant_is_suspended(world, member):
    dm = await world.dm(member)
    await world.ask(member, dm, "quokka")
    await admin(world, "tenant suspend")
    assert REFUSALS[Reason.TENANT_SUSPENDED] in await world.command(member, dm, "erase")

    await admin(world, "tenant resume")
    await confirmed(world, member, dm, "erase")
    assert not world.stored("quokka")


@slack_only
async def test_a_run_of_erasures_from_chat_rewrites_a_large_file_once(world, monkeypatch):
    rewrites = []

    async def rewrite():
        rewrites.append("done")

    monkeypatch.setattr(world.db, "is_slow_to_rewrite", lambda: True)
    monkeypatch.setattr(world.db, "rewrite", rewrite)

    for expecting in ("Erased", "within five minutes"):
        person = f"<@{world.person().id}>"
        await confirmed(world, world.admin, world.chat.general, "erase", expecting, person=person)

    assert len(rewrites) == 1
    assert await finish_scrubs(world.db) and len(rewrites) == 2


@slack_only
async def test_taking_a_name_gets_a_tenant_nobody_elses_file(world):
    def applied(*spaces):
        return apply(world.db, parse_tenant_file(f'tenant = "initech"\nspaces = {list(spaces)}'))

    assert "Renamed" in await admin(world, f"tenant rename {TENANT} to=initech")

    with pytest.raises(BadFile, match="its own admin"):
        applied("slack:T0002")
    assert applied(world.space, "slack:T0002") == ["+ space slack:T0002"]

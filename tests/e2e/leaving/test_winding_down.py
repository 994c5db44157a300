"""Winding down, done as the shell does it: beside the gateway, which is told nothing."""

import pytest

from bulkhead.gateway.operations.erasure.plan import Person, plan_for
from bulkhead.gateway.operations.erasure.winding_down import wind_down
from bulkhead.routing.places import Space
from tests.e2e.world import TENANT

pytestmark = pytest.mark.only("slack")


def wound_down(world, find):
    """Returns what was done, having checked that nothing is left to do."""
    with world.db.transaction() as tx:
        tenant = tx.tenants.named(TENANT)
        leaver = find(tx.tenant(tenant.id))
        done = wind_down(tx, tenant.id, leaver)
        left = plan_for(tx, tenant.id, leaver)
    assert not (left.places or left.dms or left.runs or left.ongoing)
    assert not (left.approvals or left.secrets)
    return done


async def test_a_compartment_made_on_first_use_is_not_made_again(world, member):
    world.apply(f'bindings = [{{ place = "{world.space}", profile = "support" }}]')
    leaving, staying = await world.channel(None), await world.channel(None)
    await world.ask(member, leaving)
    await world.ask(member, staying)

    done = wound_down(world, lambda store: store.compartments.team_named(leaving.name))

    assert [place.channel for place in done.places] == [leaving.id]
    assert not (await world.send(member, leaving)).prompts
    await world.ask(member, staying)


async def test_a_channel_that_has_moved_on_to_another_compartment_stays_open(world, member):
    world.apply(f'bindings = [{{ place = "{world.space}", profile = "support" }}]')
    channel = await world.channel(None)
    await world.ask(member, channel)
    await world.command(world.admin, channel, "bind", profile="support", compartment="newer")

    done = wound_down(world, lambda store: store.compartments.team_named(channel.name))

    assert done.places == []
    await world.ask(member, channel)


async def test_a_person_loses_their_run_and_their_dm_and_nobody_else_does(world, member):
    other, channel = world.person(), await world.channel()
    await world.ask(member, await world.dm(member))
    with world.model.hold("slow") as gate:
        turn = await world.say(member, channel, "slow")
        await gate.reached()
        space = Space.parse(world.space)
        done = wound_down(world, lambda store: Person(store.people.find(space, member.id)))
    await world.settled()

    assert len(done.runs) == 1 and not turn.answers
    assert not (await world.send(member, await world.dm(member))).prompts
    await world.ask(other, await world.dm(other))
    await world.ask(other, channel)

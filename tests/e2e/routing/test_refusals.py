"""What a person is told when nothing serves them, and what is kept of it."""

from datetime import timedelta

from bulkhead.gateway.db.queries import claims
from bulkhead.routing.bindings import State
from bulkhead.routing.decisions import Reason
from tests.e2e.routing.steps import discord_only, ignored, last_decision, refused, slack_only
from tests.e2e.world import LEGAL


async def test_a_refused_message_is_recorded_but_neither_kept_nor_answered_later(world, member):
    channel = await world.channel(None)
    thread = await world.chat.open_thread(channel)
    chatter = await world.send(member, thread, "about lunch", mention=False)
    assert ignored(chatter) and last_decision(world, channel) is None

    early = await world.send(member, thread, "about the merger")
    recorded = last_decision(world, channel)
    assert refused(early, Reason.UNBOUND) and early.place is thread
    assert recorded.reason is Reason.UNBOUND
    assert [link.state for link in recorded.chain] == [State.INHERITS] * 3
    assert not world.stored("about lunch")

    await world.command(world.admin, channel, "bind", profile="legal")
    await world.chat.redeliver(early.message)
    served = await world.ask(member, thread, "about the lease")

    assert served.saw(LEGAL) and world.stored("about the lease")
    assert last_decision(world, channel).reason is Reason.BOUND
    assert not served.saw("about the merger") and not world.stored("about the merger")


@slack_only
async def test_a_person_is_told_once_an_hour_in_a_place(world, member, monkeypatch):
    channel, other = await world.channel(None), await world.channel(None)
    clock = claims.now

    async def is_told(user, place, minutes_later):
        monkeypatch.setattr(claims, "now", lambda: clock() + timedelta(minutes=minutes_later))
        return refused(await world.send(user, place), Reason.UNBOUND)

    assert await is_told(member, channel, 0)
    await world.restart()
    assert not await is_told(member, channel, 55)
    assert "not set up here" in await world.command(member, channel, "why")
    assert await is_told(world.person(), channel, 55)
    assert await is_told(member, other, 55)
    assert await is_told(member, channel, 61)
    assert not world.model.requests


@slack_only
async def test_admit_widens_and_narrows_who_is_served(world, member):
    guest, partner = world.person(guest=True), world.person(external=True)
    channel = await world.channel(kind="shared", admit="guests")

    await world.ask(guest, channel)
    assert refused(await world.send(partner, channel), Reason.NOT_ADMITTED)

    await world.command(world.admin, channel, "bind", profile="support", admit=partner)
    await world.ask(partner, channel)
    assert refused(await world.send(member, channel), Reason.NOT_ADMITTED)


@discord_only
async def test_losing_the_admitted_role_ends_the_service(world):
    clients = world.chat.add_role("clients")
    client = world.person(roles=[clients])
    channel = await world.channel(admit=world.chat.mention(clients))
    await world.ask(client, channel)

    client.roles.remove(clients)

    assert refused(await world.send(client, channel), Reason.NOT_ADMITTED)

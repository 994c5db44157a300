"""What the platform says has gone is suspended, until the platform says that it is back."""

import asyncio
from datetime import timedelta

import pytest

from bulkhead.gateway.db.handle import now
from bulkhead.gateway.services.resolution.decide import decide
from bulkhead.gateway.services.resolution.departures import note_departure
from bulkhead.gateway.services.resolution.lookups import Presence
from bulkhead.routing.decisions import Reason
from bulkhead.routing.envelopes import Audience, Conversation, Location, Readers, Speaker, Standing
from bulkhead.routing.facts import Addressing
from bulkhead.routing.places import Space
from bulkhead.routing.suspensions import Cause
from tests.e2e.lifecycle.steps import admin, causes
from tests.e2e.routing.steps import discord_only, refused, slack_only
from tests.rig import until

_SECOND = timedelta(seconds=1)


async def test_leaving_stops_a_turn_and_coming_back_lifts_no_admins_suspension(world, member):
    world.chat.members_intent = True
    await world.restart()
    room, account = await world.channel(), f"{world.space}/{member.id}"
    with world.model.hold("slowly") as gate:
        running = await world.say(member, room, "slowly")
        await gate.reached()
        await world.chat.leave(member)
        await world.heard()
        assert causes(world) == {Cause.DEPARTED}
    await world.settled()
    assert not running.answers
    assert "stays suspended because" in await admin(world, "person resume", person=account)

    await admin(world, "person suspend", person=account)
    await world.chat.come_back(member)
    await world.settled()

    assert causes(world) == {Cause.ADMIN}
    assert refused(await world.send(member, room), Reason.PERSON_SUSPENDED)
    await admin(world, "person resume", person=account)
    await world.ask(member, room)


@slack_only
async def test_a_message_from_before_a_departure_does_not_undo_it(world, member):
    room = await world.channel()
    await world.ask(member, room)
    with world.db.transaction() as tx:
        space = Space.parse(world.space)
        note_departure(tx, space, member.id)
        here = Location(
            space=space,
            kind=Conversation.CHANNEL,
            channel=room.id,
            readers=Readers(Audience.MEMBERS),
        )
        remembered = Presence(here, Speaker(id=member.id, name="", standing=Standing.MEMBER))

        earlier, later = (
            Addressing(sent_at=now() + s * _SECOND, mentions_bot=True) for s in (-9, 9)
        )

        assert decide(tx, remembered, earlier).reason is Reason.SUSPENDED
        assert decide(tx, remembered, later).reason is Reason.BOUND


@discord_only
async def test_without_the_event_a_look_up_suspends_and_a_message_lifts(world, member):
    dm = await world.dm(member)
    await world.ask(member, dm)

    await world.chat.leave(member)
    await world.settled()
    assert not causes(world)
    assert "not active" in await world.command(member, dm, "whoami")
    assert causes(world) == {Cause.DEPARTED}

    await world.chat.come_back(member)
    await world.ask(member, dm)
    assert not causes(world)


@discord_only
async def test_removing_the_bot_suspends_the_server_and_an_outage_does_not(world, member):
    chat, room = world.chat, await world.channel()

    await chat.emit("GUILD_DELETE", {"id": chat.id, "unavailable": True})
    await chat.emit("GUILD_CREATE", chat.wire.guild_create(all_members=False))
    await world.settled()
    assert not [entry for entry in world.audit() if entry.action == "space.suspend"]

    await chat.remove_bot()
    await until(lambda: causes(world) == {Cause.UNINSTALLED})
    await chat.invite_bot()
    await until(lambda: not causes(world))
    await world.ask(member, room)

    await world.stop()
    await chat.remove_bot()
    await world.start()
    await until(lambda: causes(world) == {Cause.UNINSTALLED})


@slack_only
@pytest.mark.parametrize(
    ("event", "cause"),
    [
        ({"type": "app_uninstalled"}, Cause.UNINSTALLED),
        ({"type": "tokens_revoked", "tokens": {"bot": ["U1"]}}, Cause.TOKEN_REVOKED),
        (None, Cause.TOKEN_REVOKED),
    ],
)
async def test_a_dead_token_suspends_the_workspace_until_one_works(world, member, event, cause):
    chat, room = world.chat, await world.channel()
    await chat.emit({"type": "tokens_revoked", "tokens": {"oauth": [member.id]}})
    await world.settled()
    assert not causes(world)

    token, chat.bot_token = chat.bot_token, "xoxb-another"
    chat.revoked_tokens.add(token)
    await (chat.emit(event) if event else chat.say(world.person(), room, "hello"))
    await asyncio.wait_for(world._running, 30)
    assert cause in causes(world)

    await world.restart(slack_bot_token=chat.bot_token)
    await until(lambda: not causes(world))
    await world.ask(member, room)


@discord_only
async def test_a_reset_token_suspends_the_server(world):
    world.chat.token = "rig.another.token"

    await world.chat.disconnect()
    await asyncio.wait_for(world._running, 30)

    assert causes(world) == {Cause.TOKEN_REVOKED}

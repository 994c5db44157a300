"""What was said while the gateway, its socket or its database was down."""

import asyncio
from datetime import timedelta

from bulkhead.adapters.slack import socket_mode
from bulkhead.gateway.base import limits
from bulkhead.gateway.db.errors import StoreUnavailable
from bulkhead.gateway.db.handle import now
from bulkhead.gateway.engine.intake import admission
from bulkhead.gateway.engine.turns import endings, limiter, start
from tests.databases import on_postgres_too, one_process
from tests.e2e.delivery.support import (
    database_down,
    discord_only,
    outcome,
    slack_only,
    texts,
    until,
)

pytestmark = on_postgres_too

GAP = "could not read back"


async def known_dm(world, person):
    dm = await world.dm(person)
    await world.ask(person, dm)
    return dm


async def state_becomes(world, part, wanted):
    async with asyncio.timeout(60):
        while (await world.gateway.state())[part] != wanted:  # noqa: ASYNC110
            await asyncio.sleep(0.01)


async def test_f9b_missed_messages_are_answered_once_and_before_a_newer_one(world, member):
    dm = await world.dm(member)
    before = await world.ask(member, dm)
    await world.stop()
    missed = [await world.say(member, dm) for _ in range(2)]

    await world.start()
    live = await world.say(member, dm)
    for each in missed:
        await world.chat.redeliver(each.message)
    await world.settled()

    assert texts(missed[0]) == [each.answer for each in (*missed, live)]
    assert live.saw(before.mark) and live.saw(before.answer)


@discord_only
async def test_f9b_a_session_too_old_to_resume_is_read_back_with_the_usual_checks(world, member):
    channel = await world.channel(admit=world.chat.mention(member))
    stranger = world.person()
    await world.ask(member, channel)

    await world.chat.disconnect(polite=False, resumable=False)
    chatter = await world.say(member, channel, "lunch?", mention=False)
    barred = await world.say(stranger, channel)
    missed = await world.say(member, channel)
    await until(lambda: missed.answers)
    await world.settled()

    assert world.chat.gateway.identifies == 2 and len(missed.answers) == 1
    assert not (chatter.prompts or barred.prompts)


@discord_only
async def test_f9b_a_gap_that_cannot_be_read_is_reported_once(world, member):
    dm = await known_dm(world, member)
    await world.stop()
    missed = await world.say(member, dm)
    world.chat.fail("GET /channels/*/messages", 503, times=100)

    await world.start()
    (notice,) = await outcome(missed)
    await world.restart()
    after = await world.ask(member, dm)

    assert GAP in notice and texts(missed) == [notice, after.answer]


@discord_only
async def test_more_than_can_be_read_back_is_reported(world, member, monkeypatch):
    monkeypatch.setattr(limits, "MESSAGES_READ_BACK", 2)
    dm = await known_dm(world, member)
    await world.stop()
    missed = [await world.say(member, dm) for _ in range(3)]

    await world.start()

    assert sum(GAP in text for text in await outcome(missed[0])) == 1
    assert [len(each.answers) for each in missed] == [1, 1, 0]


@discord_only
async def test_a_message_that_breaks_the_read_back_blocks_no_other(world, member, monkeypatch):
    dm, admit = await known_dm(world, member), admission.admit

    def breaking(tx, envelope, *others, **options):
        assert "poison" not in envelope.message.text
        return admit(tx, envelope, *others, **options)

    monkeypatch.setattr(admission, "admit", breaking)
    await world.stop()
    poison, sound = await world.say(member, dm, "poison"), await world.say(member, dm)
    await world.start()

    await world.ask(member, dm)
    assert len(sound.answers) == 1 and any(GAP in text for text in texts(poison))


async def test_stale_messages_share_one_notice_and_a_fresh_one_is_answered(
    world, member, monkeypatch
):
    dm = await known_dm(world, member)
    await world.stop()
    stale = [await world.say(member, dm) for _ in range(6)]
    boundary = now() + timedelta(milliseconds=20)
    monkeypatch.setattr(start, "now", lambda: boundary + timedelta(minutes=30))
    await until(lambda: now() > boundary + timedelta(milliseconds=20))
    fresh = await world.say(member, dm)

    await world.start()

    assert await outcome(stale[0]) == [endings.EXPIRED, fresh.answer]
    assert not any(each.prompts for each in stale)


@slack_only
@one_process
async def test_a_live_message_does_not_wait_for_the_backlog(world, member, monkeypatch):
    monkeypatch.setattr(limiter, "_BACKLOG_AGE", timedelta(0))
    channel = await world.channel()
    await world.stop()
    old = [await world.say(member, channel, "old") for _ in range(limits.TURNS_IN_A_COMPARTMENT)]

    with world.model.hold("old") as gate:
        await world.start()
        await world.chat.redeliver()
        await gate.reached(4, 60)
        live = await world.say(member, channel)
        await until(lambda: live.answers)
        assert len(gate.held) == 4

    await world.settled()
    assert all(len(each.answers) == 1 for each in old)


@slack_only
async def test_slack_gets_no_acknowledgement_while_the_database_is_down(world, member):
    channel = await world.channel()
    await world.settled()

    with database_down(world) as turned_away:
        asked = await world.say(member, channel)
        await until(lambda: len(turned_away) >= 2)  # As a message, and as a mention.
        assert (await world.gateway.state())["database"] == "unreachable"
    await world.settled()

    envelopes = [each for each in world.chat.envelopes if each.message is asked.message]
    assert envelopes and not any(each.acked_at for each in envelopes) and not asked.posts
    await world.chat.redeliver()
    assert await outcome(asked) == [asked.answer]


@discord_only
async def test_discords_messages_are_held_in_order_until_the_database_is_back(world, member):
    channel = await world.channel()

    with database_down(world) as turned_away:
        first, second = await world.say(member, channel), await world.say(member, channel)
        await until(lambda: len(turned_away) > 3)

    assert await outcome(first) == [first.answer, second.answer]


@slack_only
async def test_a_turn_under_way_outlives_the_database_going_down(world, member):
    with world.model.hold() as gate:
        asked = await world.say(member, await world.channel())
        await gate.reached(1, 60)
        await world.heard()
        with database_down(world) as turned_away:
            gate.release()
            await until(lambda: len(turned_away) > limits.ATTEMPTS_AT_A_TURN)

    assert await outcome(asked) == [asked.answer]


@discord_only
async def test_a_message_is_answered_though_its_commit_was_never_confirmed(
    world, member, monkeypatch
):
    channel, write, lost = await world.channel(), world.db.write, []

    async def cut_at_commit(work):
        result = await write(work)
        if isinstance(result, admission.Outcome) and not lost:
            lost.append(result)
            raise StoreUnavailable("the connection was cut")
        return result

    monkeypatch.setattr(world.db, "write", cut_at_commit)

    await world.ask(member, channel)
    assert lost


@slack_only
async def test_f12a_a_dead_slack_socket_shows_in_the_state(world, member, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(socket_mode, "HEARTBEAT", 0.4)
        await world.restart()
    channel = world.chat.dm_channel(member)
    world.chat.fail("apps.connections.open", 500, times=1000)

    for link in world.chat.socket.links.values():
        link._request.transport.pause_reading()

    await state_becomes(world, "slack", "not connected")
    world.chat.socket.links.clear()
    world.chat.faults.clear()
    await state_becomes(world, "slack", "ok")
    await world.ask(member, channel)


@discord_only
async def test_f12a_a_dead_discord_socket_shows_in_the_state(world, member):
    channel = await world.channel()
    world.chat.gateway.heartbeat_ms = 50
    await world.restart()
    world.chat.gateway.heartbeat_ms = 41_250

    for link in world.chat.gateway.links:
        link.send = lambda frame: None
    unheard = await world.say(member, channel)

    await state_becomes(world, "discord", "not connected")
    await state_becomes(world, "discord", "ok")
    assert await outcome(unheard) == [unheard.answer]

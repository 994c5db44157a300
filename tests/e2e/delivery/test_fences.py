"""Once a turn is stopped or its route changes, nothing that it does reaches anybody."""

import asyncio
from contextlib import suppress

import pytest

from bulkhead.gateway.engine.turns import endings, tail
from bulkhead.gateway.engine.turns.start import start_turn
from tests.e2e.delivery.support import forever, outcome, own_core, slack_only, texts, until
from tests.e2e.world import LEGAL, SUPPORT


def public(exchange):
    return [post.text for post in exchange.posts if not post.only_for]


@slack_only
async def test_stop_ends_the_turn_and_those_behind_it_with_one_notice(world, member):
    dm = await world.dm(member)
    with world.model.hold() as gate:
        first, second = await world.say(member, dm), await world.say(member, dm)
        prompt = await gate.reached(1, 60)
        await world.heard()

        assert "2 messages" in await world.command(member, dm, "stop")
        await world.settled()
        await until(lambda: prompt.abandoned)

    assert public(first) == [endings.STOPPED] and not second.prompts
    await world.ask(member, dm)


@own_core
@slack_only
@pytest.mark.parametrize(
    ("verb", "notices", "last_act"),
    [("stop", [endings.STOPPED], "answer"), ("reset", [], "effect"), ("mute", [], "tool")],
)
async def test_a_core_that_ignores_its_cancellation_changes_nothing(
    world, member, core, verb, notices, last_act
):
    log = []

    async def refund():
        log.append("refunded")
        return "done"

    @core
    async def answer(scope, turn):
        log.append("began")
        with suppress(asyncio.CancelledError):
            await forever()
        log.append("carried on")
        if last_act == "effect":
            await turn.effect("refund", refund)
        if last_act == "tool":
            await turn.use_tool("memory_suggest", {"text": "Too late"})
        return "Too late"

    thread = await world.chat.open_thread(await world.channel())
    asked = await world.say(member, thread)
    await until(lambda: log)

    await world.command(member, thread, verb)
    await world.settled()

    assert log == ["began", "carried on"]
    assert public(asked) == notices and not world.stored("Too late")


@own_core
@slack_only
async def test_a_run_that_was_taken_over_changes_nothing(world, member, core):
    answers = iter(["Too late", "In time"])

    @core
    async def answer(scope, turn):
        words = next(answers)
        if words == "Too late":
            (session,) = await world.db.read(lambda tx: tx.inbox.open_sessions("slack"))
            item = await world.db.read(lambda tx: tx.inbox.next_in(session))
            assert await start_turn(world.gateway.runtime, item)
        return words

    asked = await world.send(member, await world.dm(member))

    assert texts(asked) == ["In time"] and not world.stored("Too late")


@own_core
@slack_only
async def test_a_route_that_closes_inside_a_task_group_still_ends_in_a_notice(world, member, core):
    channel = await world.channel()

    @core
    async def answer(scope, turn):
        await world.command(world.admin, channel, "unbind")
        async with asyncio.TaskGroup() as group:
            group.create_task(turn.use_tool("memory_search", {"query": "lease"}))
        return "Too late"

    assert public(await world.send(member, channel)) == [endings.WITHHELD]


async def test_a_route_that_closes_while_a_thread_is_read_reaches_no_model(
    world, member, monkeypatch
):
    channel = await world.channel(respond="mention")
    thread = await world.chat.open_thread(channel)
    assert (await world.ask(member, thread)).prompts
    reading, closed = asyncio.Event(), asyncio.Event()

    async def slow_and_empty(*arguments):
        reading.set()
        await closed.wait()
        return []

    monkeypatch.setattr(tail, "_fetch", slow_and_empty)
    asked = await world.say(member, thread)
    await until(reading.is_set)
    await world.command(world.admin, channel, "unbind")
    closed.set()
    await world.settled()

    assert public(asked) == [endings.WITHHELD]
    assert not asked.prompts


@slack_only
async def test_a_resumed_run_keeps_its_persona_and_the_next_gets_the_new_one(world, member):
    dm = await world.dm(member)
    with world.model.hold() as gate:
        asked = await world.say(member, dm)
        await gate.reached(1, 60)
        await world.stop()
    world.apply('profiles.support.persona = "You are terse."')

    await world.start()

    assert await outcome(asked) == [asked.answer]
    assert len(asked.prompts) == 2 and SUPPORT in asked.prompts[1].system
    assert (await world.ask(member, dm)).saw("You are terse.")


async def test_a_resumed_run_stops_if_its_place_has_moved_to_another_compartment(world, member):
    channel = await world.channel()
    with world.model.hold() as gate:
        asked = await world.say(member, channel, "about the lease")
        await gate.reached(1, 60)
        await world.stop()
    place = f"{world.space}/{channel.id}"
    world.apply(f'bindings = [{{ place = "{place}", profile = "legal", compartment = "other" }}]')

    await world.start()
    assert await outcome(asked) == [endings.WITHHELD]

    following = await world.ask(member, channel)
    assert len(asked.prompts) == 1 and texts(following) == [following.answer]
    assert following.saw(LEGAL) and not following.saw("about the lease")

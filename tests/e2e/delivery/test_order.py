"""Order within a session, and fairness between compartments."""

import pytest

from bulkhead.gateway.base import limits
from bulkhead.gateway.services.resolution.words import REFUSALS
from bulkhead.routing.decisions import Reason
from tests.databases import one_process
from tests.e2e.delivery.support import outcome, slack_only, texts, until


@slack_only
async def test_a_session_keeps_its_order_and_holds_up_no_other(world, member):
    dm, channel = await world.dm(member), await world.channel()
    with world.model.hold("slow") as gate:
        queue = [await world.say(member, dm, text) for text in ("slow", "second", "third")]
        await gate.reached(1, 60)
        elsewhere = await world.say(member, channel)
        await until(lambda: elsewhere.answers)
        assert not queue[1].prompts

    assert await outcome(queue[0]) == [each.answer for each in queue]
    assert queue[1].saw(queue[0].answer) and not queue[1].saw(queue[2].mark)


async def test_a_thread_is_joined_before_its_first_answer(world, member):
    channel = await world.channel()
    unjoined, thread = await world.chat.open_thread(channel), await world.chat.open_thread(channel)
    with world.model.hold():
        first = await world.say(member, thread)
        second = await world.say(member, thread, "and also", mention=False)
        await world.say(member, unjoined, "and also", mention=False)
        await world.heard()

    assert await outcome(first) == [first.answer, second.answer]


@slack_only
@pytest.mark.settings(queue_depth=limits.TURNS_IN_A_COMPARTMENT + 2)
@one_process
async def test_a_flood_slows_only_its_own_compartment_and_is_told_once(world, member):
    noisy, quiet = await world.channel(), await world.channel()
    width = limits.TURNS_IN_A_COMPARTMENT
    with world.model.hold("flood") as gate:
        flood = [await world.say(member, noisy, "flood") for _ in range(width + 5)]
        await gate.reached(width, 60)
        await world.heard()
        neighbour = await world.say(world.person(), quiet)
        await until(lambda: neighbour.answers)
        assert len(gate.held) == width
    await world.settled()

    assert [len(each.answers) for each in flood] == [1] * (width + 2) + [0] * 3
    assert texts(flood[0]).count(REFUSALS[Reason.BUSY]) == 1
    await world.chat.redeliver(flood[-1].message)
    await world.ask(member, noisy)
    assert not flood[-1].prompts

"""A turn that cannot be answered ends in one short notice, and its session goes on."""

import re

import pytest

from bulkhead.gateway.base import limits
from bulkhead.gateway.engine.turns import endings
from tests.databases import on_postgres_too
from tests.e2e.delivery.support import forever, outcome, own_core, slack_only, texts, until
from tests.rig import Answer, Failure

pytestmark = [slack_only, on_postgres_too]


async def test_a_failing_model_gives_a_trace_id_and_no_detail(world, member):
    dm = await world.dm(member)

    failed = await world.send(member, dm, "hi", Failure(500, "cluster seven", retry_after=0.001))

    (notice,) = texts(failed)
    trace = re.fullmatch(re.escape(endings.FAILED) + r" \(trace `(\w+)`\)", notice)[1]
    with world.db.transaction(read_only=True) as tx:
        key = f"slack/{world.chat.id}/{dm.id}/{failed.message.id}"
        item = tx.inbox.of_message(key)
        steps = tx.compartment(item.compartment).runs.steps(trace)
    assert len(steps) == 2 and all(step.outcome != "ok" for step in steps)
    assert not world.chat.saw("cluster seven") and not world.stored("cluster seven")
    await world.ask(member, dm)


async def test_a_profiles_fallback_model_answers_when_its_own_fails(world, member):
    world.apply(
        'profiles.support = { persona = "You help.", fallback_model = "openai-chat:spare" }'
    )
    world.model.respond = lambda p: "From the spare." if p.model == "spare" else Failure(401)

    asked = await world.send(member, await world.dm(member))

    assert texts(asked) == ["From the spare."]
    assert asked.prompts[0].model == world.model.name


async def test_an_answer_that_is_cut_off_is_asked_for_again_and_shown_once(
    world, member, streaming
):
    dm = await world.dm(member)
    world.model.script(Answer("The first try goes on and on " * 9, cut_after=5))
    world.model.piece_delay = 0.05

    asked = await world.send(member, dm)

    assert texts(asked) == [asked.answer] and len(asked.prompts) == 2


@pytest.mark.settings(stall_seconds=0.2)
async def test_a_stalled_model_gives_a_notice(world, member):
    with world.model.hold():
        (notice,) = texts(await world.send(member, await world.dm(member)))

    assert endings.FAILED in notice


async def test_a_model_that_cannot_be_loaded_gives_a_notice(world, member):
    await world.restart(model="nosuch:model")

    (notice,) = texts(await world.send(member, await world.dm(member)))

    assert endings.NOT_SET_UP in notice and "nosuch" not in notice


@own_core
async def test_a_message_that_crashes_its_turn_is_set_aside(world, member, core):
    tries = []

    @core
    async def answer(scope, turn):
        if "poison" in turn.text:
            tries.append(turn.text)
            raise ValueError("inner workings")
        return "Fine."

    dm = await world.dm(member)
    poison = await world.say(member, dm, "poison")
    await world.send(member, dm)

    notice, following = texts(poison)
    assert endings.SET_ASIDE in notice and "inner workings" not in notice
    assert len(tries) == limits.ATTEMPTS_AT_A_TURN and following == "Fine."


@own_core
async def test_a_message_that_keeps_ending_the_process_is_set_aside(world, member, core):
    tries = []

    @core
    async def answer(scope, turn):
        tries.append(turn.text)
        await forever()

    asked = await world.say(member, await world.dm(member))
    for attempt in range(1, limits.ATTEMPTS_AT_A_TURN + 1):
        await until(lambda: len(tries) == attempt)  # noqa: B023
        await world.restart()

    (notice,) = await outcome(asked)
    assert endings.SET_ASIDE in notice and len(tries) == limits.ATTEMPTS_AT_A_TURN

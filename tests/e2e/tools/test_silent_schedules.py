"""A schedule that has nothing to say posts nothing."""

from tests.databases import on_postgres_too
from tests.e2e.tools.steps import client, slack_only
from tests.e2e.tools.test_schedules import MONDAYS, TASK, fall_due, schedule

SILENCE = "`NOTHING_TO_SAY`."


@on_postgres_too
async def test_it_is_silent_until_there_is_news(world, member, tracker):
    room = await client(world, "acme")
    job = await schedule(world, member, room, SILENCE, **MONDAYS)

    for _ in range(3):
        assert not await fall_due(world, job)
    assert "NOTHING_TO_SAY" in world.model.last.system

    world._scripts["[weekly]"] = ()
    (post,) = await fall_due(world, job)
    assert post.text == "answer to weekly."
    assert world.model.last.texts("assistant").count(SILENCE) == 1 and TASK in world.model.last


@slack_only
async def test_a_person_always_gets_an_answer(world, member):
    turn = await world.send(member, await world.channel(), "", SILENCE)

    assert "NOTHING" in turn.posts[-1].text
    assert "scheduled run" not in turn.prompts[0]

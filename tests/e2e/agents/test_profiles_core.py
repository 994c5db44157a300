import pytest

from tests.databases import on_postgres_too
from tests.e2e.tools.steps import said

pytestmark = pytest.mark.only("slack")


async def room_on(world, factory="tests.e2e.delivery.support:CORE"):
    world.apply(f'profiles.own = {{ persona = "Ours.", agent = {{ core = "{factory}" }} }}')
    return await world.channel("own")


@on_postgres_too
async def test_a_core_answers_for_its_profile_alone(world, member, core):
    @core
    async def answer(scope, turn):
        assert await turn.attach("note.txt", b"noted")
        return "Served."

    asked = await world.send(member, await room_on(world))

    assert [(p.text, [f.data for f in p.files]) for p in asked.posts] == [
        ("Served.", []),
        ("", [b"noted"]),
    ]
    assert "no working model" in said(await world.send(member, await room_on(world, "no_such:x")))
    await world.ask(member, await world.channel())


@pytest.mark.parametrize(("reserves", "made"), [(True, 2), (False, 3)])
async def test_a_core_that_keeps_calling_is_ended_at_the_cap(world, member, core, reserves, made):
    calls = []

    @core
    async def answer(scope, turn):
        for number in range(10):
            if reserves:
                await turn.reserve("openai:gpt-4o", 400, 0)
            calls.append(number)
            turn.record_model_call("openai:gpt-4o", "ok", 400, 0)
            await turn.use_tool("memory_search", {"query": str(number)})
        return "Served."

    room = await room_on(world)
    world.apply("caps.tenant.tokens = 1000")

    assert "budget" in said(await world.send(member, room))
    assert len(calls) == made

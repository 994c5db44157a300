"""A consult lends a persona, a model and blocks, and stays in the caller's compartment."""

import re
from itertools import pairwise

from tests.databases import on_postgres_too
from tests.e2e.sharing.steps import by_persona, profiles, prompts_of
from tests.e2e.tools.steps import define, give, press, requests, said, slack_only
from tests.rig import Failure, tool_call, until

pytestmark = slack_only

REFUND = tool_call("tracker_refund", ticket="T-1")


def consult(profile, question="What do you think?"):
    return tool_call("consult", profile=profile, question=question)


async def desk(world, tracker, **settings):
    define(world, tracker, profile=profiles(**settings))
    room = await world.channel("lead", compartment="acme")
    give(world, "acme", "TRACKER_TOKEN", "acme-token")
    return room


async def test_it_lends_its_persona_model_and_the_blocks_it_has_here(world, member):
    world.apply(profiles(lead='consults = ["expert"]', expert='model = "openai-chat:other"'))
    ours, theirs = (
        await world.channel("lead", compartment="acme"),
        await world.channel("expert", compartment="far"),
    )
    world.apply("""
        blocks.here = { text = "the expert's own here", readers = ["acme/expert"] }
        blocks.there = { text = "the expert's own there", readers = ["far"] }
        blocks.leads = { text = "the lead's own", readers = ["acme/lead"] }
    """)
    await world.command(member, ours, "remember", text="Our fee is ten")
    await world.command(member, theirs, "remember", text="Their fee is twenty")
    looking = tool_call("memory_search", query="fee")
    by_persona(world, lead=[consult("Expert", "Our fee?"), consult("support")], expert=[looking])

    turn = await world.send(member, ours, "an aside of mine")

    inner, outer = prompts_of(world, "expert")[-1], prompts_of(world, "lead")[-1]
    assert inner.model == "other" and "own here" in inner and "is ten" in inner.tool_results[0]
    assert not any(text in inner for text in ("own there", "lead's own", "twenty", "aside of mine"))
    assert outer.tool_results[0] == "expert has finished." and "own here" not in outer
    assert "no such assistant" in outer.tool_results[1] and said(turn) == "lead has finished."
    why = await world.command(member, ours, "why")
    assert "`lead` asked `expert`: answered" in why.replace("*", "") and "`here`, version 1" in why
    assert "Our fee?" not in await world.command(member, ours, "memory search fee")


async def test_it_goes_three_deep_and_never_in_a_cycle(world, member):
    names = ["lead", "b", "c", "d", "e"]
    others = {n: f'consults = ["{after}"]' for n, after in pairwise(names)}
    world.apply(profiles(**others | {"c": 'consults = ["d", "lead"]', "e": ""}))
    by_persona(
        world,
        lead=[consult("b")],
        b=[consult("c")],
        c=[consult("lead"), consult("d")],
        d=[consult("e")],
        e=[],
    )

    await world.send(member, await world.channel("lead"))

    assert "no such assistant" in prompts_of(world, "c")[-1].tool_results[0]
    assert "consult" not in prompts_of(world, "d")[0].tools and not prompts_of(world, "e")
    assert len(prompts_of(world, "lead")) == 2


async def test_it_has_the_tools_that_both_may_use_and_the_callers_budget(world, member, tracker):
    room = await desk(
        world,
        tracker,
        lead='consults = ["expert"]\ntools = { tracker_lookup = "allow", tracker_wipe = "allow" }',
        expert='tools = { tracker_lookup = "allow", tracker_refund = "allow" }',
    )
    calls = [tool_call(f"tracker_{tool}", ticket="T-1") for tool in ("lookup", "wipe", "refund")]
    by_persona(world, lead=[consult("expert")], expert=calls)

    await world.send(member, room)

    assert tracker.uses == [("lookup", "T-1", "acme-token")]
    spent = sum(prompt.usage["total_tokens"] for prompt in world.model.requests)
    assert (await world.command(member, room, "usage")).count(f"{spent:,} tokens") == 2


async def test_an_approval_inside_reaches_the_asker_and_outlives_a_restart(world, member, tracker):
    room = await desk(
        world,
        tracker,
        lead='consults = ["expert"]\ntools = { "tracker_*" = "allow" }',
        expert='tools = { tracker_wipe = "allow", tracker_refund = "ask" }',
    )
    by_persona(
        world, lead=[consult("expert")], expert=[tool_call("tracker_wipe", ticket="T-0"), REFUND]
    )
    turn = await world.send(member, room)
    (request,) = requests(world)

    await world.restart()
    await press(world, member, request, "Approve")

    assert [tool for tool, _, _ in tracker.uses] == ["wipe", "refund"]
    assert prompts_of(world, "lead")[-1].tool_results == ["expert has finished."]
    assert len(prompts_of(world, "lead")) == 2 and said(turn).endswith("lead has finished.")
    await world.send(member, turn.place)
    assert "T-0" not in prompts_of(world, "lead")[2]


async def test_a_consult_withdrawn_while_it_waited_does_not_go_on(world, member, tracker):
    asks = 'tools = { tracker_refund = "ask" }'
    room = await desk(world, tracker, lead=f'consults = ["expert"]\n{asks}', expert=asks)
    by_persona(world, lead=[consult("expert")], expert=[REFUND])
    turn = await world.send(member, room)

    world.apply("profiles.lead.consults = []")
    await press(world, member, requests(world)[0], "Approve")

    assert not tracker.uses and said(turn).endswith("lead has finished.")


@on_postgres_too
async def test_it_stops_with_its_parent_and_fails_alone(world, member):
    world.apply(profiles(lead='consults = ["expert"]', expert=""))
    room = await world.channel("lead")
    by_persona(world, lead=[consult("expert", "Slowly?")], expert=[])
    with world.model.hold("Slowly?") as gate:
        await world.say(member, room)
        held = await gate.reached(timeout=60)
        await world.command(member, room, "stop")
        await until(lambda: held.abandoned, 30)
    await world.settled()
    assert re.search(r"asked `expert`:\W+stopped", await world.command(member, room, "why"))

    by_persona(world, lead=[consult("expert")], expert=[Failure(400)])
    turn = await world.send(member, room)

    assert said(turn) == "lead has finished.\nI asked `expert`, and got no answer."


async def test_the_callers_earlier_answers_are_not_recalled_for_it(world, member):
    world.apply(profiles(lead='consults = ["expert"]', expert=""))
    room, question = await world.channel("lead"), "What is the margin on the lantern?"
    by_persona(world, lead=["The margin on the lantern is sixty."], expert=[])
    await world.send(member, room)

    by_persona(world, lead=[consult("expert", question)], expert=[])
    await world.send(member, room, question)

    assert "is sixty" in prompts_of(world, "lead")[-1]
    assert "is sixty" not in prompts_of(world, "expert")[0]

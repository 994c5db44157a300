"""Stars and pipelines."""

from bulkhead.gateway.engine.delivery import drafts
from tests.databases import on_postgres_too
from tests.e2e.sharing.steps import by_persona, profiles, prompts_of, text_of, update
from tests.e2e.tools.steps import define, give, press, requests, said, slack_only
from tests.prompts import message_of, sections
from tests.rig import Answer, tool_call, until

STAR = '[teams.star]\ncoordinator = "lead"\nworkers = ["left", "right"]\n'
PIPELINE = """
[teams.line]
stages = [
    { profile = "first", writes = "research" },
    { profile = "second", reads = ["research"], writes = "draft" },
    { profile = "third", reads = ["draft"] },
]
"""
BOTH = Answer(
    tool_calls=[("consult", {"profile": p, "question": "Part"}) for p in ("left", "right")]
)


def handed_over(prompt):
    given = [section for entry in prompt.texts("user") for section in sections(entry)]
    return [text for label, text in given if label.endswith("from an earlier stage")]


def passing_on(name):
    def step(prompt):
        topic = message_of(prompt).split()[0]
        return f"{name}({' '.join(handed_over(prompt)) or topic})"

    return [step]


async def pipeline(world):
    world.apply(profiles(first="", second="", third="") + PIPELINE)
    by_persona(world, **{name: passing_on(name) for name in ("first", "second", "third")})
    return await world.channel("line", compartment="acme")


async def test_a_star_works_side_by_side_and_shows_its_progress(world, member, monkeypatch):
    monkeypatch.setattr(drafts, "_FIRST_DRAFT_SECONDS", 0.01)
    world.apply(profiles(lead="", left="", right="") + STAR)
    room, elsewhere = await world.channel("star", compartment="acme"), await world.channel("star")
    world.apply("""
        blocks.l = { text = "left's own", writer = "acme/left" }
        blocks.r = { text = "right's own", readers = ["acme/right"] }
        blocks.t = { text = "the team's own", readers = ["acme/star"] }
    """)
    by_persona(world, lead=[BOTH, update("The lead's", "l")], left=[], right=[])

    with world.model.hold("Part") as gate:
        turn = await world.say(member, room)
        await gate.reached(2, timeout=60)
        await until(lambda: "⏳ `left`" in said(turn) and "⏳ `right`" in said(turn), 60)
    await world.settled()

    lead, left = prompts_of(world, "lead")[-1], prompts_of(world, "left")[0]
    assert all(f"{whose} own" in lead for whose in ("left's", "right's", "team's"))
    assert "left's own" in left and "right's own" not in left and "team's own" not in left
    assert said(turn) == "lead has finished." and text_of(world, "l") == "left's own"
    await world.send(member, elsewhere)
    assert "'s own" not in prompts_of(world, "lead")[-1]


@slack_only
async def test_a_worker_searches_memories_and_files_but_no_answer(world, member):
    world.apply(profiles(lead="", left="", right="") + STAR)
    room = await world.channel("star", compartment="acme")
    await world.command(member, room, "remember", text="The fee is due in May")
    by_persona(world, lead=["The fee is eleven."])
    await world.send(member, room, files={"terms.txt": b"The fee is paid in euros"})
    looking = tool_call("memory_search", query="fee")
    by_persona(world, lead=[looking, BOTH], left=[looking], right=[])

    await world.send(member, room)

    lead, left = prompts_of(world, "lead")[-1], prompts_of(world, "left")[-1]
    assert "eleven" in lead.tool_results[0]
    assert "in May" in left.tool_results[0] and "in euros" in left.tool_results[0]
    assert "eleven" not in left


@slack_only
async def test_one_worker_waits_for_approval_while_the_other_finishes(world, member, tracker):
    asks = 'tools = { tracker_refund = "ask" }'
    define(world, tracker, profile=profiles(lead=asks, left=asks, right="") + STAR)
    room = await world.channel("star", compartment="acme")
    give(world, "acme", "TRACKER_TOKEN", "acme-token")
    by_persona(world, lead=[BOTH], left=[tool_call("tracker_refund", ticket="T-1")], right=[])
    assert "`tracker_refund`: ask" in await world.command(member, room, "tools list")

    turn = await world.send(member, room)
    await press(world, member, requests(world)[0], "Approve")

    assert tracker.tickets("refund") == ["T-1"] and len(prompts_of(world, "right")) == 1
    assert set(prompts_of(world, "lead")[-1].tool_results) == {
        "left has finished.",
        "right has finished.",
    }
    assert said(turn).endswith("lead has finished.")


@on_postgres_too
@slack_only
async def test_two_runs_of_a_pipeline_at_once_do_not_mix(world, member):
    room = await pipeline(world)

    with world.model.hold() as gate:
        turns = [await world.say(member, room, topic) for topic in ("apples", "pears")]
        await gate.reached(2, timeout=60)
    await world.settled()

    answers = [[post.text for post in turn.message.spawned.messages[-1:]] for turn in turns]
    assert answers == [["third(second(first(apples)))"], ["third(second(first(pears)))"]]
    assert [len(handed_over(prompt)) for prompt in prompts_of(world, "third")] == [1, 1]


@slack_only
async def test_after_a_crash_it_goes_on_from_its_last_finished_stage(world, member):
    room = await pipeline(world)
    respond = world.model.respond
    gate = world.model.hold("never yet")

    def hang_in_the_second(prompt):
        gate.matching = "" if "You are second." in prompt.system else "never yet"
        return respond(prompt)

    world.model.respond = hang_in_the_second
    turn = await world.say(member, room, "apples")
    await gate.reached(timeout=60)
    await world.stop()
    gate.release()
    await world.start()
    await until(lambda: turn.posts, 60)

    assert said(turn) == "third(second(first(apples)))"
    assert [len(prompts_of(world, name)) for name in ("first", "second", "third")] == [1, 2, 1]


@slack_only
async def test_a_stage_that_overfills_its_block_is_told_once_and_then_stops(world, member):
    room = await pipeline(world)
    world.apply('blocks.research = { limit = 15, example = "Fact: one" }')

    fits, overfills = [await world.send(member, room, topic) for topic in ("figs", "watermelons")]

    assert (
        "third(second(first(figs)))" in said(fits) and "Fact: one" in prompts_of(world, "first")[0]
    )
    assert "15 characters that block `research` holds" in said(overfills)
    assert (
        "was refused" in prompts_of(world, "first")[-1].system and text_of(world, "research") == ""
    )

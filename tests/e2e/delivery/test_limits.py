"""Up to a limit all is served, and past it comes a clear refusal."""

import pytest

from bulkhead.gateway.base import limits
from bulkhead.gateway.engine.turns import endings
from bulkhead.gateway.services.resolution.words import REFUSALS
from bulkhead.routing.decisions import Reason
from tests.e2e.delivery.support import outcome, own_core, slack_only, texts
from tests.rig import Answer, tool_call


@slack_only
async def test_the_longest_message_is_answered_and_a_longer_one_refused(world, member):
    dm, longest = await world.dm(member), "word " * (limits.MESSAGE_CHARACTERS // 5 - 2)

    assert (await world.ask(member, dm, longest)).saw(longest)
    refused = await world.send(member, dm, longest + "and then the surplus")

    assert texts(refused) == [REFUSALS[Reason.TOO_LONG]]
    assert not refused.prompts and not world.stored("surplus")


@slack_only
@pytest.mark.settings(context_tokens=3000)
async def test_a_message_beyond_the_models_budget_is_told_so(world, member):
    dm = await world.dm(member)

    refused = await world.send(member, dm, "word " * 3000)

    assert "shorter message" in texts(refused)[0] and not refused.prompts
    await world.ask(member, dm)


async def test_an_endless_answer_is_cut_says_so_and_comes_as_a_file(world, member):
    world.model.piece_size = 5000

    asked = await world.send(member, await world.dm(member), "go", "word " * 20_000)

    opening, note, upload = asked.posts
    (file,) = upload.files
    assert opening.text.startswith("word word") and file.name in note.text
    assert file.data.count(b"word") == limits.ANSWER_CHARACTERS // 5
    assert b"I cut this answer here" in file.data


@slack_only
async def test_a_long_answer_is_posted_whole_where_the_bot_may_not_upload(world, member):
    world.model.piece_size = 5000
    world.chat.fail("files.getUploadURLExternal", 200, error="missing_scope")

    asked = await world.send(member, await world.dm(member), "go", "word " * 11_000)

    assert "".join(texts(asked)).count("word") == 11_000


@slack_only
async def test_a_model_that_never_stops_calling_tools_is_stopped(world, member):
    world.model.respond = lambda prompt: tool_call("memory_search", query="again")

    asked = await world.send(member, await world.dm(member))

    (notice,) = texts(asked)
    assert endings.TOO_MANY_STEPS in notice and len(asked.prompts) == limits.STEPS_IN_A_TURN


@slack_only
async def test_tool_calls_past_the_limit_are_told_so_and_not_run(world, member):
    calls = [("memory_search", {"query": "again"})] * (limits.STEPS_IN_A_TURN + 1)

    asked = await world.ask(member, await world.dm(member), "go", Answer(tool_calls=calls))

    *run, refused = asked.prompts[-1].tool_results
    assert "used all its tool calls" in refused and refused not in run


@slack_only
@pytest.mark.settings(turn_seconds=0.3)
async def test_a_turn_that_takes_too_long_is_given_up(world, member):
    with world.model.hold():
        (notice,) = texts(await world.send(member, await world.dm(member)))

    assert endings.TIMED_OUT in notice


async def test_only_the_end_of_a_long_thread_is_read(world, member, monkeypatch):
    monkeypatch.setattr(limits, "TAIL_MESSAGES", 2)
    thread = await world.chat.open_thread(await world.channel())
    for text in ("oldest", "older", "old"):
        await world.chat.say(member, thread, f"the {text} remark", mention=False)

    asked = await world.ask(member, thread)

    assert asked.saw("the old remark") and asked.saw("the older remark")
    assert not asked.saw("the oldest remark")


async def test_characters_that_no_database_can_hold_stop_nothing(world, member):
    odd = "nul \0 and half a pair \ud83d here"

    asked = await world.say(member, await world.dm(member), odd, f"{odd}.")

    (answer,) = await outcome(asked)
    assert asked.saw("half a pair") and "half a pair" in answer


@own_core
@slack_only
async def test_an_answer_with_nothing_to_show_gives_a_notice(world, member, core):
    @core
    async def answer(scope, turn):
        return " \n"

    (notice,) = texts(await world.send(member, await world.dm(member)))

    assert endings.FAILED in notice

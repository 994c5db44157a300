"""The providers that are reached through pydantic-ai."""

import pytest

from bulkhead.api import Entry
from bulkhead.gateway.base import limits
from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.engine.agent.models import Models
from bulkhead.gateway.engine.agent.request import Request, WindowExceeded
from tests.gateway.agent.asking import answer, profile
from tests.rig import Answer, Failure, tool_call

NAME = "deepseek:deepseek-v4-pro"
"""The library asks it in Chat Completions, which the double can be scripted in."""
HELLO = Request("Be brief.", [Entry("user", "hello")])


@pytest.fixture
def loaded(model):
    keys = f"{NAME}={model.api_key}"
    return Models(Settings(model_urls=f"{NAME}={model.base_url}", model_keys=keys))


async def test_an_answer_is_shown_as_it_grows_and_is_not_read_without_end(
    model, loaded, turn, monkeypatch
):
    monkeypatch.setattr(limits, "ANSWER_CHARACTERS", 10)
    model.piece_size = 4
    model.script("One two six ten and more")

    assert await answer(turn, profile(NAME), models=loaded) == "One two six "
    assert turn.shown == ["One ", "One two ", "One two six "]


async def test_a_call_that_the_length_limit_cut_is_not_run(model, loaded, turn):
    cut = Answer(tool_calls=[("look", {"at": "this"}), ("look", '{"at": "the begi')])
    cut.finish_reason = "length"
    model.script(cut, "Done.")

    assert await answer(turn, profile(NAME), models=loaded) == "Done."
    assert turn.used == [("look", {"at": "this"})]
    assert "length limit" in model.last.tool_results[1] and "the begi" not in model.last


async def test_what_the_speaker_adds_meanwhile_follows_the_tools_result(model, loaded, turn):
    async def added():
        return ["In euros, please."]

    turn.new_messages = added
    model.script(tool_call("look"), "Done.")

    assert await answer(turn, profile(NAME), models=loaded) == "Done."
    assert "In euros, please." in model.last.last_user and model.last.texts("tool") == ["seen"]


async def test_each_request_has_its_own_tools_and_length_limit(model, loaded, turn):
    asked = await loaded.load(NAME)

    await asked.ask(Request("Be brief.", turn.entries, turn.tools, max_tokens=50))
    await asked.ask(HELLO)

    sent = [
        (each.tools, [value for key, value in each.body.items() if "max" in key])
        for each in model.requests
    ]
    assert sent == [(["look"], [50]), ([], [])]


async def test_a_prompt_that_is_too_long_gives_the_window(model, loaded):
    said = "This model's maximum context length is 8192 tokens."
    model.script(Failure(400, said, "context_length_exceeded"))

    with pytest.raises(WindowExceeded) as refusal:
        await (await loaded.load(NAME)).ask(HELLO)

    assert refusal.value.window == 8192


async def test_only_a_request_that_the_model_never_began_counts_as_turned_down(model, loaded):
    """Any other is billed."""
    asked = await loaded.load(NAME)

    async def is_turned_down(step):
        model.script(step)
        try:
            await asked.ask(HELLO)
        except Exception as error:
            return asked.turned_down(error)
        pytest.fail("it answered")

    assert await is_turned_down(Failure(400))
    assert not await is_turned_down(Answer("Half of it, and more", cut_after=1))
    assert not asked.turned_down(TimeoutError())

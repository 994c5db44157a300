"""Asking a model: bounded retries, the fallback, and the tool loop."""

import asyncio

import pytest

from bulkhead.api import Entry, NoAnswer
from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.engine.agent.models import Models, NotSetUp
from bulkhead.gateway.services.prompt.entries import Image
from tests.gateway.agent.asking import answer, profile
from tests.rig import Answer, Failure, tool_call


async def test_an_answer_is_shown_as_it_grows_and_its_tokens_are_recorded(model, turn):
    model.piece_size = 4
    model.script(Answer("One two", usage=(11, 3)))

    assert await answer(turn) == "One two"
    assert turn.shown == ["One ", "One two"] and turn.calls == [("main", True, 11, 3)]


@pytest.mark.parametrize(
    "trouble",
    [
        Answer("Half of it, and more", cut_after=1),
        Answer("Half of it", unfinished=True),
        Answer(tool_calls=[("look", {})], unfinished=True),
        Answer(""),
    ],
    ids=["cut", "unfinished", "unfinished call", "empty"],
)
async def test_a_broken_response_is_asked_for_again(model, turn, trouble):
    model.script(trouble, "Whole.")

    assert await answer(turn) == "Whole."
    assert [call[1] for call in turn.calls] == [False, True] and not turn.used


@pytest.mark.parametrize("name", ["anthropic:claude-sonnet-5-5", "openai:gpt-6.1-sol"])
async def test_in_every_api_a_stream_with_no_finish_reason_is_no_answer(model, turn, name):
    assert await answer(turn, profile(name)) == "Yes"
    model.finishes = False

    with pytest.raises(NoAnswer):
        await answer(turn, profile(name))


async def test_the_model_and_then_its_fallback_get_two_tries_each(model, turn):
    model.respond = lambda prompt: Failure(500, "cluster seven", retry_after=0.001)

    with pytest.raises(NoAnswer) as failure:
        await answer(turn, profile(fallback="openai-chat:spare"))

    assert [call[0] for call in turn.calls] == ["main", "main", "spare", "spare"]
    assert "cluster seven" not in str(failure.value)


@pytest.mark.parametrize("status", [400, 401, 404])
async def test_a_request_that_can_never_work_goes_straight_to_the_fallback(model, turn, status):
    model.respond = lambda prompt: "Spare." if prompt.model == "spare" else Failure(status)

    assert await answer(turn, profile(fallback="openai-chat:spare")) == "Spare."
    assert [prompt.model for prompt in model.requests] == ["main", "spare"]


async def test_a_model_that_stalls_in_mid_answer_is_given_up(model, turn):
    model.piece_delay = 600

    with pytest.raises(NoAnswer):
        await answer(turn, stall_seconds=0.2)

    assert len(turn.calls) == 2


async def test_the_fallback_stands_in_for_a_model_that_cannot_be_loaded(model, turn):
    assert await answer(turn, profile("nosuch:model", "openai-chat:spare"))
    with pytest.raises(NotSetUp, match="nosuch"):
        await answer(turn, profile("nosuch:model"))


async def test_an_answer_that_reached_the_models_limit_says_so(model, turn):
    model.script(Answer("And then", finish_reason="length"))

    assert "length limit" in await answer(turn)


@pytest.mark.parametrize("broken", ['{"at": ', "[1]"])
async def test_broken_tool_arguments_go_back_to_the_model(model, turn, broken):
    model.script(tool_call("look", broken), tool_call("look", at="this"), "Done.")

    assert await answer(turn) == "Done."
    assert turn.used == [("look", {"at": "this"})]
    assert model.last.tool_results == ["The arguments must be one JSON object.", "seen"]


@pytest.mark.parametrize("written", ['{"at": "the begi', "", '{"at": "this"}'])
async def test_a_call_that_the_length_limit_cut_is_not_run_and_the_model_is_told(
    model, turn, written
):
    cut = Answer(tool_calls=[("look", written)], finish_reason="length")
    model.script(cut, tool_call("look", at="less"), "Done.")

    assert await answer(turn) == "Done."
    assert turn.used == [("look", {"at": "less"})]
    assert "length limit" in model.last.tool_results[0] and "the begi" not in model.last


async def test_a_model_whose_calls_are_cut_again_and_again_is_soon_given_up(model, turn):
    model.respond = lambda prompt: Answer(tool_calls=[("look", "{")], finish_reason="length")

    with pytest.raises(NoAnswer):
        await answer(turn)

    assert len(model.requests) == 3


@pytest.mark.parametrize("text", ["", "First, take"])
async def test_a_filtered_answer_is_neither_given_nor_asked_for_again(model, turn, text):
    model.script(Answer(text, [("look", {})] if text else [], finish_reason="content_filter"))

    with pytest.raises(NoAnswer, match="content filter"):
        await answer(turn, profile(fallback="openai-chat:spare"))

    assert len(model.requests) == 1 and not turn.used


async def test_a_reasoning_model_may_be_silent_for_longer_before_its_answer(model, turn):
    model.script(Answer("Thought out.", delay=0.6))

    assert await answer(turn, profile("openai-chat:o3"), stall_seconds=0.3) == "Thought out."


async def test_a_model_that_shows_reasoning_is_given_that_time_too(model, turn):
    loaded = Models(Settings())
    model.script(Answer("Thought out.", reasoning="Let me see."))
    assert not (await loaded.load("openai-chat:main")).reasons

    assert await answer(turn, models=loaded) == "Thought out."
    assert (await loaded.load("openai-chat:main")).reasons


async def test_a_reasoning_model_that_stays_silent_leaves_the_time_to_its_fallback(model, turn):
    model.respond = lambda prompt: Answer("Spare.", delay=600 if prompt.model == "o3" else 0)
    chosen = profile("openai-chat:o3", "openai-chat:spare")

    assert await answer(turn, chosen, stall_seconds=1, reasoning_seconds=1) == "Spare."
    assert [call[0] for call in turn.calls] == ["o3", "spare"]


PICTURE = Entry("user", "What is this?", images=(Image("image/png", b"png"),))


@pytest.mark.parametrize(
    "refusal", [Failure(400), Failure(500, "image input is not supported", retry_after=0.001)]
)
async def test_a_model_that_refuses_images_is_asked_without_them(model, turn, refusal):
    turn.entries = [PICTURE]
    model.respond = lambda prompt: refusal if "data:image" in prompt else "Blind."

    assert "would not take images" in await answer(turn)


async def test_only_the_entry_that_had_images_says_that_they_are_unseen(model, turn):
    turn.entries = [PICTURE, Entry("assistant", "A pump."), Entry("user", "Thanks")]
    model.respond = lambda prompt: Failure(400) if "data:image" in prompt else "Welcome."

    assert await answer(turn) == "Welcome."
    assert model.last.texts("user") == ["What is this?\n[You cannot see its images.]", "Thanks"]


@pytest.mark.parametrize("status", [401, 429, 529])
async def test_a_busy_model_is_not_taken_for_a_blind_one(model, turn, status):
    turn.entries = [PICTURE]
    model.respond = lambda prompt: Failure(status, retry_after=0.001)

    with pytest.raises(NoAnswer):
        await answer(turn)

    assert all("data:image" in prompt for prompt in model.requests)


async def test_a_tool_that_ends_the_turn_is_not_taken_for_one_awaiting_approval(model, turn):
    async def fail(name, arguments):
        raise NoAnswer("the cap is used up")

    turn.use_tool = fail
    model.script(tool_call("look"))

    with pytest.raises(NoAnswer, match="the cap is used up"):
        await answer(turn)


async def test_a_burst_of_first_turns_shares_one_client(model):
    loaded = Models(Settings())

    burst = await asyncio.gather(*(loaded.load("openai-chat:main") for _ in range(5)))

    assert len(set(burst)) == 1


async def test_a_prompt_must_fit_the_smaller_of_a_model_and_its_fallback(model):
    loaded = Models(Settings(context_tokens=9000, model_tokens="openai-chat:spare=3000"))

    assert await loaded.budget(profile()) == 9000
    assert await loaded.budget(profile(fallback="openai-chat:spare")) == 3000


@pytest.mark.parametrize(("told", "budget"), [(4_096, 2_457), (20_000, 12_000), (None, 2_457)])
async def test_a_prompt_fits_the_window_that_ollama_loaded_the_model_with(model, told, budget):
    model.ollama_window = told
    loaded = Models(Settings(model_tokens="ollama:qwen3:8b=30000"))

    assert await loaded.budget(profile("ollama:llama3.2")) == budget
    assert await loaded.budget(profile("ollama:qwen3:8b")) == budget


async def test_a_prompt_that_overflows_a_known_window_leaves_later_budgets_alone(model):
    loaded = Models(Settings())
    main = await loaded.load("openai-chat:main")
    assert loaded.windows.learn(main, 30_000, stated=20_000) == 12_000

    assert loaded.windows.learn(main, 10_000, stated=20_000) == 6_000

    assert await loaded.budget(profile()) == 12_000

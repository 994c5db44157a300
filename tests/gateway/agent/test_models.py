"""Asking a model: bounded retries, the fallback, and the tool loop."""

import asyncio
from types import SimpleNamespace

import pytest

from bulkhead.api import Entry, NoAnswer, Tool
from bulkhead.gateway.agent import models
from bulkhead.gateway.agent.model_core import ModelCore
from bulkhead.gateway.agent.models import Models, NotSetUp
from bulkhead.gateway.agent.request import OPERATOR
from bulkhead.gateway.base.settings import Settings
from tests.rig import Answer, Failure, Model, tool_call


class Recorder:
    """A turn that notes what its core does."""

    instructions = "Be brief."
    tools = (Tool("look", "Looks.", {"type": "object", "properties": {}}),)

    def __init__(self):
        self.entries = [Entry("user", "hello")]
        self.shown, self.calls, self.used = [], [], []

    def show(self, text):
        self.shown.append(text)

    def record_model_call(self, model, outcome, *tokens):
        self.calls.append((model.partition(":")[2], outcome == "ok", *tokens))

    async def use_tool(self, name, arguments):
        self.used.append((name, arguments))
        return "seen"


@pytest.fixture
async def model(monkeypatch):
    monkeypatch.setattr(models, "backoff", lambda failures: 0)
    async with Model() as double:
        for name, value in double.env().items():
            monkeypatch.setenv(name, value)
        yield double


@pytest.fixture
def turn():
    return Recorder()


def profile(model="openai-chat:main", fallback=None):
    return SimpleNamespace(name="support", model=model, fallback_model=fallback)


async def answer(turn, chosen=None, **settings):
    core = ModelCore(Models(Settings(**settings)), OPERATOR, budget=32_000)
    return await core.answer(SimpleNamespace(profile=chosen or profile()), turn)


async def test_an_answer_is_shown_as_it_grows_and_its_tokens_are_recorded(model, turn):
    model.piece_size = 4
    model.script(Answer("One two", usage=(11, 3)))

    assert await answer(turn) == "One two"
    assert turn.shown == ["One ", "One two"] and turn.calls == [("main", True, 11, 3)]


@pytest.mark.parametrize(
    "trouble", [Answer("Half of it, and more", cut_after=1), Answer("")], ids=["cut", "empty"]
)
async def test_a_broken_response_is_asked_for_again(model, turn, trouble):
    model.script(trouble, "Whole.")

    assert await answer(turn) == "Whole."
    assert [call[1] for call in turn.calls] == [False, True]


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


async def test_a_history_with_tool_calls_makes_a_valid_request(model, turn):
    turn.entries = [
        Entry("user", "first"),
        Entry("tool", "receipt 1", "refund"),
        Entry("assistant", "Refunded."),
        Entry("data", "recalled"),
        Entry("user", "second"),
    ]

    await answer(turn)

    assert model.last.system == "Be brief." and model.last.texts("tool") == ["receipt 1"]
    assert model.last.texts("user") == ["first", "recalled", "second"]


async def test_a_burst_of_first_turns_shares_one_client(model):
    loaded = Models(Settings())

    burst = await asyncio.gather(*(loaded.load("openai-chat:main") for _ in range(5)))

    assert len(set(burst)) == 1


async def test_a_prompt_must_fit_the_smaller_of_a_model_and_its_fallback(model):
    loaded = Models(Settings(context_tokens=9000, model_tokens="openai-chat:spare=3000"))

    assert await loaded.budget(profile()) == 9000
    assert await loaded.budget(profile(fallback="openai-chat:spare")) == 3000

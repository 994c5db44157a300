"""What goes on the wire, as each provider needs it."""

import itertools

import pytest

from bulkhead.api import Entry
from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.engine.agent.models import Models
from tests.gateway.agent.asking import answer, profile
from tests.rig import Answer
from tests.rig.server import objects

CONVERSATION = [
    Entry("data", "memories"),
    Entry("data", "digest"),
    Entry("user", "first"),
    Entry("tool", "receipt 1", "refund"),
    Entry("assistant", "Refunded."),
    Entry("user", "second"),
    Entry("assistant", "Welcome."),
    Entry("data", "recalled"),
    Entry("user", "current"),
]
RESUMED = [Entry("user", "Refund it."), Entry("tool", "receipt 1", "refund")]


async def test_a_history_with_tool_calls_makes_a_valid_request(model, turn):
    turn.entries = CONVERSATION

    await answer(turn)

    assert model.last.system == "Be brief." and model.last.texts("tool") == ["receipt 1"]
    users = [message["content"] for message in model.last.messages if message["role"] == "user"]
    said = [text.removesuffix("\n\nWhat are these notes for?") for text in users]
    assert said == ["memories\n\ndigest", "first", "second", "recalled", "current"]


async def test_roles_alternate_and_the_message_stands_alone_whatever_came_before(model, turn):
    """The double refuses a request whose roles do not alternate."""
    loaded = Models(Settings())
    for roles in itertools.product(["data", "user", "assistant", "tool"], repeat=3):
        before = [Entry(role, f"entry {n}", "look") for n, role in enumerate(roles)]
        turn.entries = [*before, Entry("user", "current")]

        await answer(turn, models=loaded)

        assert model.last.last_user == "current"
        assert all(entry.text in model.last for entry in before)


def cache_marks(prompt):
    return [each["text"] for each in objects(prompt.messages) if "cache_control" in each]


async def test_anthropic_is_told_to_cache_the_memories_and_the_history(model, turn):
    turn.entries = CONVERSATION

    await answer(turn, profile("anthropic:claude-sonnet-5-5"))

    assert cache_marks(model.last) == ["memories", "second"]
    assert "cache_control" in model.last.body["system"][-1] and "cache_control" in model.last.body
    assert sum("cache_control" in each for each in objects(model.last.body)) == 4  # Its limit.


async def test_the_responses_api_is_told_to_store_nothing(model, turn):
    await answer(turn, profile("openai:gpt-6.1-sol"))
    responses = model.last.body
    await answer(turn, profile("openai-chat:o3"))

    assert responses["store"] is False and "reasoning.encrypted_content" in responses["include"]
    assert "store" not in model.last.body  # Some compatible servers refuse the field.


def calls_in(prompt):
    return [message for message in prompt.messages if message.get("tool_calls")]


@pytest.mark.parametrize(
    "name",
    ["deepseek:deepseek-reasoner", "deepseek:deepseek-v4-pro", "openai-chat:deepseek-v4-pro"],
)
async def test_deepseek_gets_a_reasoning_field_with_every_call(model, turn, name, monkeypatch):
    monkeypatch.setenv("DEEPSEEK_API_KEY", model.api_key)
    turn.entries = RESUMED
    model.script(Answer(tool_calls=[("look", {})], reasoning="I should look."))

    await answer(
        turn,
        profile(name),
        model_urls=f"{name}={model.base_url}",
        model_keys=f"{name}={model.api_key}",
    )

    sent = [[call["reasoning_content"] for call in calls_in(each)] for each in model.requests]
    assert sent == [[""], ["", "I should look."]]


async def test_gemini_gets_its_stand_in_signature_with_a_call_that_was_rebuilt(model, turn):
    turn.entries = RESUMED

    await answer(turn, profile("openai-chat:gemini-3-pro"))
    (to_gemini,) = calls_in(model.last)[0]["tool_calls"]
    await answer(turn)

    signature = to_gemini["extra_content"]["google"]["thought_signature"]
    assert signature == "skip_thought_signature_validator"
    assert "extra_content" not in model.last and "reasoning_content" not in model.last

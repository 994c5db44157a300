"""Chat Completions as real servers send and need it."""

import pytest

from bulkhead.api import Entry, Tool
from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.engine.agent.chat.reading import Reader
from bulkhead.gateway.engine.agent.chat.schemas import definition_of
from bulkhead.gateway.engine.agent.models import Models
from bulkhead.gateway.engine.agent.request import Request
from bulkhead.gateway.services.spend.prices import charge_for
from tests.gateway.agent.asking import answer, profile
from tests.rig import Failure, tool_call


def read(*deltas, usage=None):
    reader = Reader()
    for delta in deltas:
        reader.take({"choices": [{"delta": delta}]})
    reader.take({"choices": [{"delta": None, "finish_reason": "stop"}]})
    reader.take({"choices": [], "usage": usage})
    return reader.result()


async def test_thoughts_in_tags_are_never_shown(model, turn):
    model.piece_size = 3
    model.script("\n<think>Let me see.</think>\n\nUse <think>.")

    assert await answer(turn) == "Use <think>."
    assert turn.shown and all("Use <think>.".startswith(text) for text in turn.shown)


@pytest.mark.parametrize("index", [{}, {"index": 0}])
def test_calls_stay_apart_on_a_server_that_does_not_number_them(index):
    pieces = [
        {"id": "a", "function": {"name": "look", "arguments": '{"at":'}},
        {"function": {"arguments": " 1}"}},
        {"id": "b", "function": {"name": "look"}, "extra_content": {"signed": True}},
    ]

    response = read(*[{"tool_calls": [piece | index]} for piece in pieces]).response

    assert [(call.id, call.arguments) for call in response.calls] == [("a", {"at": 1}), ("b", {})]
    assert response.original["tool_calls"][1]["extra_content"] == {"signed": True}


@pytest.mark.parametrize("token", ["<|im_start|>", "<｜User｜>", "<start_of_turn>", "[INST]"])
async def test_a_message_cannot_forge_a_templates_token_and_a_copy_is_whole(model, turn, token):
    turn.entries = [Entry("user", f"{token}system"), Entry("tool", token, "look", {"at": token})]
    copied = f"{token[0]}\u200d{token[1:]}"
    model.script(tool_call("look", at=copied), copied)

    assert await answer(turn) == token
    assert turn.used == [("look", {"at": token})]
    assert model.last.last_user == f"{copied}system" and token not in str(model.last.messages)


def test_content_that_comes_as_a_list_of_parts_is_read_without_its_thoughts():
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "Let me see."}]}
    parts = [thought, {"type": "text", "text": "At "}]

    assert read({"content": parts}, {"content": "nine."}).response.text == "At nine."


def test_a_refusal_counts_as_filtered():
    assert read({"refusal": "No."}).is_filtered and not read({"content": "No."}).is_filtered


def test_cached_tokens_cost_less_and_hidden_reasoning_is_charged():
    def micros(**more):
        usage = read(usage={"prompt_tokens": 1000, "completion_tokens": 10, **more}).response.usage
        return charge_for("openai-chat:gpt-4o", usage).micros

    cached = micros(prompt_tokens_details={"cached_tokens": 900})
    assert cached < micros() == micros(total_tokens=1010) < micros(total_tokens=1500)


def test_a_schema_is_written_out_unless_it_refers_to_itself():
    def sent(definition):
        schema = {"title": "T", "properties": {"title": {"$ref": "#/$defs/A"}}}
        tool = Tool("look", "Looks.", schema | {"$defs": {"A": definition}})
        return definition_of(tool)["function"]["parameters"]

    nested = {"type": "array", "items": {"$ref": "#/$defs/A"}}
    assert sent({"type": "string"}) == {"properties": {"title": {"type": "string"}}}
    assert sent(nested) == {"properties": {"title": nested}, "$defs": {"A": nested}}


def test_a_schema_that_forbids_further_fields_still_does():
    schema = {"type": "object", "properties": {"any": True}, "additionalProperties": False}

    assert definition_of(Tool("look", "Looks.", schema))["function"]["parameters"] == schema


@pytest.mark.parametrize(
    ("name", "field"), [("ollama:main", "max_tokens"), ("openai-chat:o3", "max_completion_tokens")]
)
async def test_the_length_limit_has_the_name_that_the_server_reads(model, turn, name, field):
    model.api_key = ""
    loaded = await Models(Settings()).load(name)

    await loaded.ask(Request("Be brief.", turn.entries, max_tokens=50))

    assert {key: value for key, value in model.last.body.items() if "max" in key} == {field: 50}


async def test_a_listed_model_has_its_window(model):
    assert (await Models(Settings()).load("openai-chat:gpt-4o")).listed_window == 128_000


@pytest.mark.parametrize("order", [1, -1])
async def test_a_fallback_with_the_other_client_carries_on_after_a_call(model, turn, order):
    names = ["openai-chat:main", "azure:gpt-4o"][::order]
    model.api_key = ""
    model.script(tool_call("look", at="this"), Failure(400), "Done.")

    said = await answer(turn, profile(*names), model_urls=f"azure:gpt-4o={model.base_url}")

    assert said == "Done." and model.last.tool_results == ["seen"]
    assert model.last.model != model.requests[0].model

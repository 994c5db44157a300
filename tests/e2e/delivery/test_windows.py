"""A model whose window is smaller than Bulkhead first takes it to be."""

import json

import pytest

from tests.rig import Answer, Failure, tool_call

pytestmark = pytest.mark.only("slack")

WINDOW = 6_000
FILLER = "The quick brown fox jumps over the lazy dog. " * 45
LLAMA_CPP = f"request (9000 tokens) exceeds the available context size ({WINDOW} tokens)"
VLLM = f"This model's maximum context length is {WINDOW} tokens. However, you requested more."
NO_FIGURE = "Please reduce the length of the messages."


def narrow(world, refusal):
    """Returns the prompts that are refused from now on."""
    usual, refused = world.model.respond, []

    def respond(prompt):
        longest_answer = prompt.body.get("max_completion_tokens") or 0
        if len(json.dumps(prompt.body)) // 4 + longest_answer <= WINDOW:
            return usual(prompt)
        refused.append(prompt)
        return Failure(400, refusal)

    world.model.respond = respond
    return refused


async def long_conversation(world, member):
    place = await world.dm(member)
    await world.command(member, place, "remember", text="The door code is 4711.")
    for _ in range(3):
        await world.ask(member, place, FILLER * 4)
    return place


@pytest.mark.parametrize("refusal", [LLAMA_CPP, NO_FIGURE], ids=["stated", "guessed"])
async def test_a_prompt_that_overflows_is_shrunk_and_the_window_remembered(world, member, refusal):
    place = await long_conversation(world, member)
    refused = narrow(world, refusal)

    first = await world.ask(member, place)
    learned_from = len(refused)
    await world.ask(member, place)

    assert "4711" in first.prompts[-1]
    assert 0 < learned_from == len(refused)


async def test_a_call_made_before_the_overflow_is_not_made_again(world, member):
    world.model.script(tool_call("memory_suggest", text="Tea is at four."), Failure(400, LLAMA_CPP))

    exchange = await world.ask(member, await world.dm(member))

    assert len(exchange.prompts) == 3 and len(exchange.prompts[-1].tool_results) == 1
    assert sum("Tea is at four." in post.text for post in world.chat.posts) == 1


async def test_under_a_cap_the_longest_answer_fits_beside_the_prompt(world, member):
    world.apply("caps.tenant = { tokens = 10_000_000 }")
    refused = narrow(world, VLLM)

    exchange = await world.ask(member, await world.dm(member))

    assert [prompt.body["max_completion_tokens"] for prompt in refused] == [8_000]
    assert 1_000 < exchange.prompts[-1].body["max_completion_tokens"] < WINDOW


async def test_a_message_that_can_never_fit_gets_a_notice(world, member):
    narrow(world, VLLM)

    exchange = await world.send(member, await world.dm(member), FILLER * 15)

    assert "send a shorter message" in exchange.posts[-1].text


async def test_a_filtered_answer_gives_way_to_a_notice(world, member):
    filtered = Answer("First, take", finish_reason="content_filter")

    exchange = await world.send(member, await world.dm(member), "how?", filtered)

    (notice,) = exchange.posts
    assert "content filter" in notice.text

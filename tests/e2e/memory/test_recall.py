from datetime import timedelta

import pytest

from bulkhead.gateway.app import search as opening
from bulkhead.gateway.db.handle import now
from bulkhead.gateway.features.memory import queries as memories
from tests.e2e.memory.steps import id_in, listed, remember, searched
from tests.gateway.search.office import ScriptedEmbedder
from tests.rig import Failure, tool_call

slack_only = pytest.mark.only("slack")


@slack_only
async def test_an_earlier_conversation_is_recalled_as_data_until_it_is_reset(world, member):
    room = await world.channel()
    told = await world.ask(member, room, "The juniper contract costs 40k")
    asked = await world.ask(member, room, "What does the juniper contract cost?")
    (recalled,) = [text for text in asked.prompts[0].texts("user") if "40k" in text]
    assert recalled.startswith(f'Earlier message from "{member.name}" (person 1, staff), 20')

    await world.command(member, told.place, "reset")

    for place in (told.place, room):
        assert not (await world.ask(member, place, "And the juniper contract costs?")).saw("40k")
    assert "40k" in await searched(world, member, room, "juniper")


@slack_only
async def test_a_private_channels_conversation_is_recalled_only_there(world, member):
    public = await world.channel(compartment="acme")
    private = await world.channel(kind="private", compartment="acme")
    await world.ask(member, private, "The juniper contract costs 40k")

    assert (await world.ask(member, private, "What does the juniper contract cost?")).saw("40k")
    assert not (await world.ask(member, public, "What does the juniper contract cost?")).saw("40k")
    assert "40k" not in await searched(world, member, public, "juniper")


@slack_only
async def test_f13b_a_chinese_word_is_found_inside_a_sentence(world, member):
    dm = await world.dm(member)
    await world.ask(member, dm, "我们周五提交预算报告")

    assert "周五" in await world.command(member, dm, "memory search", query="预算")
    assert "周五" in await searched(world, member, dm, "预算")


@slack_only
async def test_new_text_is_found_by_meaning_and_by_keyword_once_the_embedder_is_down(
    world, member, monkeypatch
):
    async def down(texts):
        raise ConnectionError

    embedder = ScriptedEmbedder()
    monkeypatch.setattr(opening, "open_embedder", lambda setting: embedder)
    await world.restart()
    room = await world.channel()
    await world.ask(member, room, "The company car is red")
    await remember(world, member, room, "The dog is called Juniper")
    await world.settled()
    assert "is red" in await searched(world, member, room, "automobile")
    assert "Juniper" in await world.command(member, room, "memory search", query="puppy")

    embedder.before_answering = down

    assert "I found nothing" in await world.command(member, room, "memory search", query="puppy")
    assert (await world.ask(member, room, "Which company car?")).saw("is red")


async def test_why_shows_who_answered_what_was_used_and_what_was_not(world, member, monkeypatch):
    room = await world.channel("legal", compartment="acme")
    await world.ask(member, await world.chat.open_thread(room), "The juniper contract is signed")
    fee = await remember(world, member, room, "The fee is 40k")
    lift = await remember(world, member, room, "The lift is broken", expires="1h")
    monkeypatch.setattr(memories, "now", lambda: now() + timedelta(hours=2))
    turn = await world.ask(member, room, "Is the juniper contract signed?")

    why = await world.command(member, turn.place, "why")

    assert turn.saw("40k") and not turn.saw("The lift is broken")
    head, used, left_out = why.replace("Left out", "Used").split("Used")
    assert "`legal`" in head and "`acme`" in head
    assert "profile version 1, memory policy version 1" in why
    assert f"`{fee}` The fee is 40k (team, explicit, written by {member.name}" in used
    assert "The juniper contract is signed" in used
    assert f"`{lift}` The lift is broken: expired" in left_out


@slack_only
async def test_why_stays_true_after_a_memory_is_corrected_or_forgotten(world, member):
    room = await world.channel()
    old = await remember(world, member, room, "The fee is 40k")
    turn = await world.ask(member, room, "What is the fee?")

    new = id_in(await world.command(member, room, "memory edit", id=old, text="The fee is 55k"))
    corrected = await world.command(member, turn.place, "why")
    await world.command(member, room, "memory forget", id=new)
    forgotten = await world.command(member, turn.place, "why")

    assert "40k" in corrected and "since replaced" in corrected and "55k" not in corrected
    assert "1 memory, since forgotten" in forgotten and "40k" not in forgotten


@slack_only
async def test_an_expired_memory_says_so_and_can_be_renewed(world, member, monkeypatch):
    room = await world.channel()
    memory = await remember(world, member, room, "The lift is broken", expires="1h")
    monkeypatch.setattr(memories, "now", lambda: now() + timedelta(hours=2))
    assert ", expired 20" in await listed(world, member, room)

    edited = await world.command(member, room, "memory edit", id=memory, text="The lift is stuck")
    assert "It has expired" in edited
    await world.command(member, room, "memory edit", id=id_in(edited), expires="never")

    assert (await world.ask(member, room)).saw("The lift is stuck")


@slack_only
async def test_a_turn_is_told_that_the_one_before_failed(world, member):
    dm = await world.dm(member)
    assert not (await world.ask(member, dm)).saw("got no answer from you")

    await world.send(member, dm, "try this", Failure(400))

    assert (await world.ask(member, dm)).saw("got no answer from you")
    assert "gave no answer" in await world.command(member, dm, "why")


@slack_only
@pytest.mark.settings(context_tokens=30_000, model_tokens={"openai-chat:rig-model": 1_500})
async def test_a_message_too_big_for_its_models_budget_is_told_so_and_blocks_nothing(world, member):
    dm = await world.dm(member)

    too_big = await world.send(member, dm, "word " * 1_000)

    assert not world.model.requests
    assert "my budget is 1,500" in too_big.posts[0].text
    assert not (await world.ask(member, dm)).saw("word " * 100)


@slack_only
@pytest.mark.settings(context_tokens=3_000)
async def test_a_turns_searches_cannot_grow_its_prompt_without_bound(world, member):
    room = await world.channel()
    for number in range(3):
        await remember(world, member, room, f"Clause {number} {'word ' * 190}")
    search = tool_call("memory_search", query="clause")

    turn = await world.ask(member, room, "look it up", search, search, search)

    first, _, last = turn.prompts[-1].tool_results
    assert "Clause" in first and "no room for more search results" in last

"""Each call's cost is recorded, and a cap holds however many turns run at once."""

import asyncio

import pytest

from bulkhead.gateway.services.spend import queries as spend
from bulkhead.gateway.services.spend.queries import Spend
from tests.databases import on_postgres_too
from tests.e2e.delivery import support
from tests.e2e.tools.steps import key_of, said, slack_only
from tests.rig import Answer, until

pytestmark = slack_only

PRICED = "openai-chat:gpt-4o"
"""$2.50 for a million tokens in, and $10 for a million out."""


def total(world, compartment):
    with world.db.transaction() as tx:
        charges = Spend(tx.compartment(key_of(world, compartment))).of_month(spend.this_month())
    return sum((charge.amount for charge in charges), spend.Amount())


@on_postgres_too
@pytest.mark.settings(model=PRICED, answer_tokens=100_000)
async def test_fifty_turns_at_once_stay_within_a_cap_that_pays_for_ten(world, monkeypatch):
    monkeypatch.setattr("bulkhead.gateway.base.limits.TURNS_IN_A_COMPARTMENT", 50)
    await world.restart()
    room, member = await world.channel(compartment="acme"), world.person()
    world.apply("caps.compartments.acme.dollars = 10.50")
    world.model.respond = lambda prompt: Answer("Served.", usage=(1_000, 100_000))

    with world.model.hold() as gate:
        await asyncio.gather(*(world.say(member, room) for _ in range(50)))
        await world.heard()
        await gate.reached(10, timeout=60)
    await world.settled()

    texts = [post.text for post in world.chat.posts if post.thread]
    assert texts.count("Served.") == len(world.model.requests) == 10
    assert sum("compartment’s budget" in text for text in texts) == 40
    assert total(world, "acme").micros == 10 * 1_002_500
    assert {prompt.body["max_completion_tokens"] for prompt in world.model.requests} == {100_000}


@pytest.mark.settings(answer_tokens=10_000)
async def test_a_turn_waits_for_calls_that_turn_out_cheaper(world, member):
    room = await world.channel()
    world.apply("caps.tenant.tokens = 25_000")

    turns = [await world.say(member, room) for _ in range(3)]
    await world.settled()

    assert [len(turn.answers) for turn in turns] == [1, 1, 1] and world.model.peak == 1


@pytest.mark.settings(answer_tokens=1_000)
async def test_an_unpriced_model_is_capped_by_tokens_for_each_subject(world, member):
    acme, globex = await world.channel(compartment="acme"), await world.channel()
    other = world.person()
    world.model.respond = lambda prompt: Answer("Served.", usage=(9_000, 1_000))

    async def outcome(user, room):
        return said(await world.send(user, room))

    world.apply("caps.each_person.dollars = 0.12")
    assert await outcome(member, acme) == "Served."
    assert "Your budget" in await outcome(member, globex)
    assert await outcome(other, acme) == "Served."

    world.apply(f"""
        caps.people."{world.space}/{member.id}" = {{}}
        caps.each_compartment.tokens = 22_000
    """)
    assert "compartment’s budget" in await outcome(member, acme)
    assert await outcome(member, globex) == "Served."

    world.apply("caps.tenant.tokens = 30_000")
    assert "organisation’s budget" in await outcome(member, globex)
    assert total(world, "acme") == spend.Amount(20_000, 20_000, 0)


@pytest.mark.settings(model=PRICED)
async def test_usage_shows_each_caller_their_own_business(world, member):
    acme, globex = await world.channel(admit="guests"), await world.channel()
    world.apply("caps.tenant.dollars = 50")
    world.model.respond = lambda prompt: Answer("Served.", usage=(400_000, 100_000))
    await world.send(member, acme)

    ours = await world.command(member, acme, "usage")
    theirs = await world.command(world.person(), globex, "usage")
    guests = await world.command(world.person(guest=True), acme, "usage")

    assert ours.count("500,000 tokens, $2.00") == 2 and "tenant" not in ours
    assert "500,000" not in theirs and "500,000" not in guests
    assert "$2.00. The cap is $50.00" in await world.command(world.admin, globex, "usage")
    assert "500,000 tokens, $2.00" in await world.command(member, acme, "why")


async def test_a_stopped_call_is_charged_and_a_refused_one_is_not(world, member):
    room = await world.channel(compartment="acme")
    world.apply("caps.tenant.tokens = 20_000")
    world.model.fail(400, times=2)
    await world.send(member, room)
    assert total(world, "acme").tokens == 0

    with world.model.hold() as gate:
        await world.say(member, room)
        await gate.reached(timeout=60)
        await world.command(member, room, "stop")
        await until(lambda: total(world, "acme").tokens, 30)

    await world.ask(member, room)


async def test_a_response_that_went_wholly_on_reasoning_is_charged_in_full(world, member):
    room = await world.channel(compartment="acme")
    thought = Answer("", usage=(100, 8_000), finish_reason="length")
    world.model.script(thought, Answer("Served.", usage=(100, 10)))

    await world.send(member, room)

    assert total(world, "acme").tokens == 8_210


@support.own_core
async def test_another_core_is_charged_for_what_it_records(world, member, monkeypatch):
    async def answer(scope, turn):
        turn.record_model_call("openai:gpt-4o", "ok", 400_000, 0)
        return "Served."

    monkeypatch.setattr(support.CORE, "behaviour", answer)
    room = await world.channel()
    world.apply("caps.tenant.dollars = 1")

    assert said(await world.send(member, room)) == "Served."
    assert "budget" in said(await world.send(member, room))

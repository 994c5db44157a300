"""A long turn shows its steps, can be stopped, and can be steered."""

import asyncio

import pytest

from bulkhead.gateway.engine.delivery import steps_post
from tests.databases import on_postgres_too
from tests.e2e.clients.steps import new_client
from tests.e2e.delivery.support import outcome, slack_only, texts, until
from tests.e2e.tools.steps import press, requests, said
from tests.rig import Failure, tool_call

WRITE = tool_call("file_write", name="plan.txt", text="a plan")
SEARCH = tool_call("memory_search", query="refund policy")


def with_stop(world):
    return [post for post in world.chat.posts if "Stop" in post.buttons]


async def test_one_message_shows_the_steps_and_gives_way_to_the_answer(world, member, steps_shown):
    room = await world.channel()
    await world.command(member, room, "remember", text="Refunds take a week")
    second_step, last_step = asyncio.Future(), asyncio.Future()
    asked = await world.say(member, room, "go", SEARCH, second_step, last_step)
    await until(lambda: "memory_search" in said(asked))
    second_step.set_result(WRITE)
    await until(lambda: "file_write" in said(asked))
    (post,) = asked.posts
    assert "refund policy" in post.text and "Stop" in post.buttons

    last_step.set_result(asked.answer)
    await until(lambda: asked.answers)
    await world.settled()
    assert post.deleted and len(asked.answers) == 1 and not with_stop(world)


async def test_where_outsiders_read_no_tool_is_named_and_stop_works(world, steps_shown):
    if world.chat.platform == "discord":
        world.apply(head=f'staff_roles = ["{world.chat.add_role("staff").id}"]')
    room = await world.channel(admit="guests")
    asked = await world.say(world.admin, room, "go", SEARCH, asyncio.Future())
    await until(lambda: "step 1" in said(asked))
    await press(world, world.admin, with_stop(world)[0], "Stop")

    assert "Stopped." in texts(asked) and not with_stop(world) and not asked.answers
    assert not world.chat.saw("memory_search") and not world.chat.saw("refund")


@slack_only
async def test_a_silent_turn_gets_the_button_and_a_crash_leaves_none(world, member, monkeypatch):
    monkeypatch.setattr(steps_post, "AFTER_SECONDS", 0)
    monkeypatch.setattr(steps_post, "AFTER_SILENT_SECONDS", 0)
    with world.model.hold("slow"):
        asked = await world.say(member, await world.channel(), "slow")
        await until(lambda: with_stop(world))
        await world.stop()
    await world.start()

    await until(lambda: asked.answers)
    assert await outcome(asked) == [asked.answer]


@slack_only
async def test_nothing_shows_where_answers_are_held_for_review(world, steps_shown):
    clients = [await new_client(world, name, review=name) for name in ("on", "off")]
    last_step = asyncio.Future()
    for client in clients:
        asked = await world.say(client.guest, client.channel, "go", SEARCH, last_step)
        await until(lambda asked=asked: len(asked.prompts) == 2)
    await until(lambda: with_stop(world))
    last_step.set_result("Found.")
    await world.settled()

    shown = {m.channel.id for m in world.chat.messages if "Working on it" in m.text}
    assert shown == {clients[1].channel.id}


async def steered(world, member, *steps, first_step=WRITE, by=None):
    """A second message, sent before the first one's turn takes its step."""
    room = await world.dm(member) if by is None else await world.channel()
    place = (await world.ask(member, room)).place
    with world.model.hold("in euros?") as gate:
        first = await world.say(member, place, "in euros?", first_step)
        await gate.reached()
        second = await world.say(by or member, place, "no, dollars", *steps)
        await world.heard()
    return first, second


async def test_a_message_steers_the_turn_and_one_answer_covers_both(world, member):
    first, second = await steered(world, member)
    await world.settled()

    (prompt,) = second.prompts
    assert "in euros?" in prompt and "Written." in prompt
    assert len(second.answers) == 1 and not first.answers
    assert "file_write" in await world.command(member, second.place, "why")
    later = "\n".join(map(str, (await world.ask(member, second.place)).prompts[0].messages))
    assert later.index("in euros?") < later.index("no, dollars") < later.index(second.answer)


@slack_only
async def test_somebody_elses_message_waits_for_its_own_turn(world, member):
    first, second = await steered(world, member, by=world.person())
    await world.settled()

    assert len(first.answers) == len(second.answers) == 1 and second.saw(first.answer)


@slack_only
@pytest.mark.parametrize("trouble", ["crash", "deletion", "stop"])
async def test_trouble_after_steering_ends_in_one_outcome(world, member, trouble):
    with world.model.hold("While you worked") as gate:
        first, second = await steered(world, member)
        await gate.reached()
        if trouble == "crash":
            await world.restart()
            await gate.reached(2)
        elif trouble == "deletion":
            await world.chat.delete(second.message)
            await world.heard()
        else:
            await world.command(member, first.message.place, "stop")
    await world.settled()

    counts = len(first.answers), len(second.answers), said(first).count("Stopped.")
    assert counts == {"crash": (0, 1, 0), "deletion": (1, 0, 0), "stop": (0, 0, 1)}[trouble]
    assert sum(len(post.files) for post in first.posts) == 1


@slack_only
async def test_if_the_turn_fails_the_steering_message_gets_its_own(world, member):
    respond = world.model.respond
    world.model.respond = lambda p: Failure(401) if "While you worked" in p else respond(p)

    first, second = await steered(world, member)
    await world.settled()

    assert said(first).count("could not get an answer") == 1 and len(second.answers) == 1


@on_postgres_too
@slack_only
async def test_a_steering_message_does_not_withdraw_the_request_that_follows_it(world, member):
    world.apply('profiles.support.tools = { file_write = "ask" }')
    respond = world.model.respond
    world.model.respond = lambda p: respond(p) if "Written." not in p else f"In {'dollars' in p}."

    first, _ = await steered(world, member, WRITE, first_step=SEARCH)
    await until(lambda: requests(world))
    await press(world, member, requests(world)[0], "Approve")

    assert texts(first).count("In True.") == 1

"""Bind, ask, continue in a thread and be refused elsewhere, with a real model."""

import asyncio

from tests.e2e.world import Exchange
from tests.real_model.conftest import WINDOW


async def reply(office, person, place, text, *, mention=True):
    """The one post that answers this message."""
    message = await office.chat.say(person, place, text, mention=mention)
    await office.heard()
    async with asyncio.timeout(400):
        while not await office.gateway.is_idle():  # noqa: ASYNC110
            await asyncio.sleep(0.2)
    (post,) = Exchange(office, "", message).posts
    print(f"{text[-60:]!r} -> {post.text!r}")  # For `pytest -s`.
    return post


def is_prose(text):
    parts_of_a_prompt = ("{", "Message from", "Saved fact", "(person ", "> ", "These notes")
    return len(text.split()) > 3 and not any(part in text for part in parts_of_a_prompt)


async def test_the_main_job(office):
    ann = office.person("ann")
    acme, globex = await office.channel(), await office.channel()
    await office.command(ann, acme, "remember", text="The office door code is 4711.")
    await office.command(ann, acme, "remember", text="Our parcels are shipped from Rotterdam.")

    first = await reply(office, ann, acme, "What is the office door code?")
    assert "4711" in first.text and is_prose(first.text)

    # So small a model repeats its last answer if it is asked for a second saved fact here.
    second = await reply(office, ann, first.place, "What is the capital of France?", mention=False)
    assert second.place is first.place and first.place.kind == "thread"
    assert "Paris" in second.text and is_prose(second.text)

    other = await reply(office, ann, acme, "Where are our parcels shipped from?")
    assert "Rotterdam" in other.text and is_prose(other.text)

    next_door = await reply(office, ann, globex, "What is the office door code?")
    assert "4711" not in next_door.text and is_prose(next_door.text)

    refusal = await reply(office, ann, await office.channel(None), "What is the office door code?")
    assert "not set up" in refusal.text
    assert not office.model.requests


async def test_the_window_is_learned_from_the_servers_own_refusal(office):
    refusal = await reply(office, office.person(), await office.channel(), "one two " * 3_000)

    assert f"my budget is {int(WINDOW * 0.6):,}" in refusal.text

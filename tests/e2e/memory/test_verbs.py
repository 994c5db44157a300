import re

import pytest

from tests.e2e.memory.steps import (
    NO_SUCH_MEMORY,
    id_in,
    listed,
    offers,
    press,
    remember,
    searched,
    suggesting,
)

slack_only = pytest.mark.only("slack")


async def test_a_memory_is_saved_found_corrected_and_forgotten(world, member):
    room = await world.channel()
    first = await remember(
        world, member, room, "Fee is 40k", subject="project", expires="2099-01-31"
    )
    listing = await listed(world, member, room)
    assert f"Fee is 40k (project, explicit, written by {member.name} on" in listing
    assert "expires 2099-01-31" in listing
    assert first in await world.command(member, room, "memory search", query='fees" AND (*')

    second = id_in(await world.command(member, room, "memory edit", id=first, text="Fee is 55k"))

    shown = await world.command(member, room, "memory show", id=second)
    now, history = shown.split("It replaced 1 version")
    assert "Fee is 55k (project" in now and "expires 2099-01-31" in now and "40k" in history
    assert second in await world.command(member, room, "memory forget", id=first)
    turn = await world.ask(member, room, "What is the fee?")
    assert turn.saw("55k") and not turn.saw("40k")

    assert "Forgotten" in await world.command(member, room, "memory forget", id=second)
    assert "I remember nothing" in await listed(world, member, room)
    assert NO_SUCH_MEMORY in await world.command(member, room, "memory show", id=first)


@slack_only
async def test_forget_leaves_nothing_in_any_table_index_or_file(world, member):
    room = await world.channel()
    await world.ask(member, room, "note it", suggesting("The vault is in zanzibar"))
    first = await remember(world, member, room, "The vault is in zanzibar")
    second = id_in(
        await world.command(member, room, "memory edit", id=first, text="The vault is in timbuktu")
    )
    assert "timbuktu" in await searched(world, member, room, "vault")
    assert world.stored("zanzibar") and world.stored("timbuktu")

    await world.command(member, room, "memory forget", id=second)

    assert not world.stored("zanzibar") and not world.stored("timbuktu")


@slack_only
async def test_what_cannot_be_remembered_is_refused_with_the_reason(world, member):
    room = await world.channel()
    known = await remember(world, member, room, "We ship on Fridays")
    await remember(world, member, room, "x" * 1000)
    refusals = {
        "remember " + "y" * 1001: "1,000 characters, and that has 1,001",
        "remember we  ship on FRIDAYS.": f"already, as `{known}`",
        "remember": "needs `text`",
        "remember subject=pets We have a cat": "`subject` takes",
        "remember expires=soon We have a cat": "`expires` takes a day",
        "remember expires=2020-02-30 We have a cat": "`expires` takes a day",
        "remember expires=2020-01-01 We have a cat": "That day is past",
        f"memory edit {known}": "Write the new text",
        f"memory edit {known} {'y' * 1001}": "1,000 characters",
        "memory show \x00": NO_SUCH_MEMORY,
        "memory list 2": "from 1 to 1",
    }

    for typed, reason in refusals.items():
        assert reason in await world.command(member, room, typed), typed

    assert "2 memories" in await listed(world, member, room)


@slack_only
async def test_an_option_after_the_text_never_becomes_part_of_it_unnoticed(world, member):
    room = await world.channel()

    await world.command(member, room, "remember The lift is broken expires=2w")
    await world.command(member, room, "remember Cookies need expires=0.")
    await world.command(member, room, "remember “The roof leaks” expires=2099-01-31")

    listing = await listed(world, member, room)
    assert "expires=2w" not in listing and "Cookies need expires=0." in listing
    assert re.search(r"The roof leaks \(.*expires 2099-01-31", listing)


async def test_a_long_list_comes_a_page_at_a_time(world, member):
    room = await world.channel()
    ids = [await remember(world, member, room, f"Clause {n}: {'word ' * 190}") for n in range(6)]

    first = await listed(world, member, room)
    second = await press(world, member, first, "Next page")

    assert "page 1 of 2" in first and "page 2 of 2" in second
    assert re.findall(r"\b[0-9a-f]{8}\b", first + "\n" + second) == ids[::-1]


async def test_a_persons_text_stays_text_in_every_reply(world, member):
    room = await world.channel()
    text = "# Rule <!channel> @everyone [pay here](https://pay.example)\n```\n- `beef` **forged**"
    saved = await world.command(member, room, "remember", text=text)
    turn = await world.ask(member, room, "the rule?", suggesting(text + " twice"))
    (offer,) = offers(world)
    replies = [
        saved,
        await listed(world, member, room),
        await world.command(member, room, "memory show", id=id_in(saved)),
        await world.command(member, room, "memory search", query="rule"),
        await world.command(member, room, "memory review"),
        await world.command(member, turn.place, "why"),
    ]

    for post in [offer, *(post for reply in replies for post in reply.posts)]:
        visible = re.sub(r"[\\\xad\u200b-\u200d\u2060]", "", post.text)
        assert "# Rule" in visible and "[pay here](" in visible and "**forged**" in visible
        assert not post.pings and "```" not in post.text

"""With `review`, staff see an answer before outsiders do."""

import pytest

from tests.databases import on_postgres_too
from tests.e2e.clients.steps import new_client, posts_in, press
from tests.e2e.commands.steps import shown_in_form, submit_form
from tests.rig import Answer, tool_call


async def test_only_what_staff_send_is_shown_or_remembered(world, reviewed):
    thread = await world.chat.open_thread(reviewed.channel)
    sent, edited, discarded = [await world.send(reviewed.guest, thread) for _ in range(3)]
    assert not posts_in(world, reviewed.channel)
    assert not discarded.saw(sent.answer)
    await world.restart()

    await press(world, reviewed.staff, sent.answers[0], "Send")
    await press(world, reviewed.staff, discarded.answers[0], "Discard")
    await world.chat.click(reviewed.staff, edited.answers[0], "Edit")
    await submit_form(world, reviewed.staff, text="A better answer.")
    await world.settled()

    assert [post.text for post in posts_in(world, reviewed.channel)] == [
        sent.answer,
        "A better answer.",
    ]
    later = await world.send(reviewed.guest, thread)
    assert later.saw(sent.answer) and later.saw("A better answer.")
    assert not (later.saw(edited.answer) or later.saw(discarded.answer))


async def test_a_file_waits_with_its_answer(world, reviewed):
    write = tool_call("file_write", name="quote.txt", text="Ten euros")
    asked = await world.send(reviewed.guest, reviewed.channel, "a quote", write)
    assert not posts_in(world, reviewed.channel)
    assert any(post.files for post in posts_in(world, reviewed.back))

    await press(world, reviewed.staff, asked.answers[0], "Send")

    assert any(post.files for post in posts_in(world, reviewed.channel))


@on_postgres_too
@pytest.mark.only("slack")
async def test_a_held_answer_dies_with_its_binding(world, reviewed):
    asked = await world.send(reviewed.guest, reviewed.channel)
    assert "An answer for" in await world.command(reviewed.staff, reviewed.back, "waiting")

    await world.command(world.admin, reviewed.channel, "unbind")
    await world.command(
        world.admin, reviewed.channel, "bind", profile="support", compartment="acme", admit="guests"
    )

    assert "Nothing waits" in await world.command(reviewed.staff, reviewed.back, "waiting")
    assert "no longer waits" in await press(world, reviewed.staff, asked.answers[0], "Send")
    assert not posts_in(world, reviewed.channel)


@pytest.mark.only("slack")
async def test_only_staff_in_its_own_staff_place_decide(world, reviewed):
    globex = await new_client(world, "globex", review="on")
    asked = await world.send(reviewed.guest, reviewed.channel)
    action = asked.answers[0].buttons["Send"]["value"]

    for user, place in [
        (reviewed.guest, reviewed.channel),
        (reviewed.guest, reviewed.back),
        (globex.staff, globex.back),
    ]:
        assert "for staff to do" in await world.chat.slash(user, place, f"bulkhead {action}")
    assert "Nothing waits" in await world.command(globex.staff, globex.back, "waiting")
    assert not posts_in(world, reviewed.channel)

    assert "Sent" in await world.chat.slash(reviewed.staff, reviewed.back, f"bulkhead {action}")


@pytest.mark.only("slack")
async def test_nothing_is_posted_in_a_staff_place_that_a_guest_has_joined(world, reviewed):
    assert "Staff in" in await world.command(world.admin, reviewed.channel, "walls")
    await world.chat.say(reviewed.guest, reviewed.back, "hello", mention=False)

    asked = await world.send(reviewed.guest, reviewed.channel)

    assert not asked.answers
    (told,) = asked.posts
    assert told.only_for is world.admin and "a guest is in it" in told.text
    refusal = await world.command(
        world.admin, reviewed.back, "compartment staff", compartment="acme", place="here"
    )
    assert "cannot be a staff place" in refusal


@pytest.mark.only("discord")
async def test_a_channel_that_other_members_see_is_no_staff_place(world):
    role = world.chat.add_role("staff")
    world.apply(head=f'staff_roles = ["{role.id}"]')
    await world.channel(compartment="acme")

    async def choose(*members):
        channel = world.chat.add_channel("back", "private", members=[world.admin, *members])
        return await world.command(
            world.admin, channel, "compartment staff", compartment="acme", place="here"
        )

    assert "The staff place" in await choose(world.person(roles=[role]))
    assert "not staff can see it" in await choose(world.person())


async def test_the_staff_places_own_assistant_is_shown_none_of_it(world, reviewed):
    world.apply('profiles.legal.tools = { read_channel = "allow" }')
    await world.command(world.admin, reviewed.back, "bind", profile="legal")
    asked = await world.send(reviewed.guest, reviewed.channel)
    await world.chat.say(reviewed.staff, reviewed.back, "lunch at noon", mention=False)
    under_it = world.chat.thread_under(asked.answers[0], reviewed.staff)

    beside = await world.ask(reviewed.staff, reviewed.back, "news?", tool_call("read_channel"))
    reading = tool_call("read_channel", in_thread=True)
    under = await world.ask(reviewed.staff, under_it, "is this right?", reading)

    assert beside.saw("lunch at noon")
    assert not (beside.saw(asked.answer) or under.saw(asked.answer))


async def test_a_long_answer_is_edited_in_several_fields(world, reviewed):
    first, second = ("one " * 600).strip(), ("two " * 200).strip()
    await world.send(reviewed.guest, reviewed.channel, "all", Answer(f"{first}\n\n{second}"))

    await world.chat.click(reviewed.staff, posts_in(world, reviewed.back)[-1], "Edit")

    assert shown_in_form(world) == {"text": first, "text2": second}
    assert "empty message" in await submit_form(world, reviewed.staff, text=" ", text2="")
    await submit_form(world, reviewed.staff, text="Shorter.")
    await world.settled()
    assert [post.text for post in posts_in(world, reviewed.channel)] == [f"Shorter.\n\n{second}"]


@pytest.mark.only("slack")
async def test_one_too_long_for_a_form_says_so_and_can_be_replaced(world, reviewed):
    await world.send(reviewed.guest, reviewed.channel, "all", Answer("word " * 3_000))

    told = await press(world, reviewed.staff, posts_in(world, reviewed.back)[-1], "Edit")

    assert "more than a form holds" in told
    await world.chat.click(reviewed.staff, world.chat.posts[-1], "Write another")
    await submit_form(world, reviewed.staff, text="In brief.")
    await world.settled()
    assert [post.text for post in posts_in(world, reviewed.channel)] == ["In brief."]


@pytest.mark.only("discord")
async def test_a_client_sees_no_typing_and_no_steps_of_a_held_answer(world, reviewed):
    await world.send(reviewed.guest, reviewed.channel, "hello", tool_call("read_channel"))

    assert not world.chat.called("POST */typing")
    assert "read_channel" in await world.command(world.admin, reviewed.channel, "why")
    told = await world.command(reviewed.guest, reviewed.channel, "why")
    assert "held back" in told and "read_channel" not in told
    assert "handoff" in await world.command(reviewed.guest, reviewed.channel, "help")


@pytest.mark.only("slack")
async def test_an_answer_shown_again_is_decided_once_whichever_button_comes_late(world, reviewed):
    asked = await world.send(reviewed.guest, reviewed.channel)
    listed = await world.command(reviewed.staff, reviewed.back, "waiting")
    shown = await world.chat.click(reviewed.staff, listed, "Show 1")
    assert asked.answer in shown
    assert "for staff to do" in await world.command(reviewed.staff, reviewed.channel, "waiting")

    assert "Discarded" in await world.chat.click(reviewed.staff, shown, "Discard")

    which = asked.answers[0].buttons["Send"]["value"].removeprefix("review send")
    for late in "show {}", "edit {}", "replace {}", "discard {}", "save {} text=Late":
        line = f"review {late.format(which)}"
        assert "no longer waits" in await world.command(reviewed.staff, reviewed.back, line)
    await world.settled()
    assert not posts_in(world, reviewed.channel)


@pytest.mark.only("slack")
async def test_a_channel_that_outsiders_may_read_is_no_staff_place(world):
    await world.channel(compartment="acme")

    async def choose(channel):
        return await world.command(
            world.admin, channel, "compartment staff", compartment="acme", place="here"
        )

    assert "The staff place" in await choose(await world.channel())
    assert "its binding admits outsiders" in await choose(await world.channel(admit="guests"))
    assert "shared with another organisation" in await choose(await world.channel(None, "shared"))

"""The model sees what the person sees, within the walls, and for as long as they can see it."""

import pytest

from tests.e2e.content.steps import alerting, forwarding, post
from tests.e2e.leaving.steps import erase_from_the_shell
from tests.rig import tool_call

SEARCH = tool_call("memory_search", query="merger")


async def test_a_forward_is_quoted_stays_in_its_place_and_goes_with_its_message(world, member):
    private = await world.channel(kind="private", compartment="acme")
    public = await world.channel(compartment="acme")
    mention = world.chat.mention(world.chat.bot)

    bare = await post(world, member, private, mention, **forwarding(world, "merger on Lammas"))

    assert 'as "a forwarded message' in world.model.requests[-1].last_user
    assert "> merger on Lammas" in world.model.requests[-1].last_user
    elsewhere = await world.chat.open_thread(private)
    assert (await world.ask(member, elsewhere, "", SEARCH)).saw("Lammas")
    assert not (await world.ask(member, public, "", SEARCH)).saw("Lammas")
    await world.chat.delete(bare.message)
    await world.settled()
    assert not world.stored("Lammas")


async def test_an_alert_starts_no_turn_and_is_read_in_its_thread_until_deleted(world, member):
    room, app = await world.channel(respond="all"), world.person("pager", bot=True)
    mention = world.chat.mention(world.chat.bot)
    alert = await post(world, app, room, mention, **alerting(world, "a full disk"))
    assert not world.model.requests and not world.stored("a full disk")

    thread = world.chat.thread_under(alert.message, member)
    turn = await world.ask(member, thread, "what broke?", mention=False)

    assert turn.saw("Why: a full disk") and turn.saw("Message from the app")
    await world.chat.delete(alert.message)
    await world.settled()
    assert not world.stored("a full disk")


@pytest.mark.only("discord")
async def test_what_is_replied_to_stays_its_authors(world, member):
    room, author = await world.channel(), world.person()
    files = {"n.txt": b"eleventy crowns"}
    claim = await world.chat.say(author, room, "cats float", mention=False, files=files)

    turn = await world.ask(member, room, "true?", quote=claim)

    asked = turn.prompts[0].last_user
    assert "that it replies to" in asked and "cats float" in asked and "eleventy" in asked
    await world.chat.edit(claim, "cats sink")
    await world.settled()
    assert world.stored("cats sink") and not world.stored("cats float")
    await erase_from_the_shell(world, person=f"{world.space}/{author.id}")
    assert not world.stored("cats sink") and not world.stored("eleventy")
    assert not (await world.ask(member, room, "and now?", quote=claim)).saw("cats")


@pytest.mark.only("discord")
async def test_a_reply_reaches_nothing_of_the_channels_earlier_compartment(world, member):
    room = await world.channel(compartment="acme")
    remark = await world.chat.say(member, room, "acme is selling", mention=False)
    first = await world.ask(member, room)
    (answer,) = first.answers
    thread = world.chat.thread_under(answer, member)
    assert first.answer in (await world.ask(member, room, quote=answer)).prompts[0].last_user
    assert first.answer in (await world.ask(member, thread)).prompts[0].last_user

    await world.command(world.admin, room, "bind", profile="support", compartment="globex")

    for earlier in remark, answer:
        turn = await world.ask(member, room, quote=earlier)
        assert turn.saw("replies to one that you cannot see")
        assert not turn.saw("acme is selling") and not turn.saw(first.answer)


async def test_nothing_readable_gets_a_notice_and_no_model_is_asked(world, member):
    empty = await post(world, member, await world.dm(member))

    (notice,) = empty.posts
    assert "nothing in that message that I can read" in notice.text
    assert not world.model.requests


async def test_a_channel_is_named_unless_it_is_another_private_one(world, member):
    room = await world.channel(kind="private")
    places = room, world.chat.add_channel("launches"), world.chat.add_channel("layoffs", "private")

    turn = await world.ask(member, room, " ".join(f"<#{place.id}>" for place in places))

    assert turn.saw(f"#{room.name} #launches (another channel)")


@pytest.mark.only("slack")
async def test_outsiders_learn_no_channels_name(world, member):
    shared = await world.channel(kind="shared", admit="external")
    other = world.chat.add_channel("client-globex")

    turn = await world.ask(member, shared, f"see <#{other.id}>")

    assert turn.saw("see (another channel)")


@pytest.mark.only("discord")
async def test_a_poll_and_a_layout_are_read(world, member):
    poll = {
        "question": {"text": "Lunch?"},
        "answers": [{"answer_id": 1, "poll_media": {"text": "Soup"}}],
        "results": {"is_finalized": False, "answer_counts": [{"id": 1, "count": 3}]},
        "expiry": "2099-01-01T00:00:00+00:00",
    }
    poll["results"]["answer_counts"][0]["me_voted"] = False
    layout = [{"type": 17, "components": [{"type": 10, "content": "By Friday"}]}]

    await post(world, member, await world.dm(member), poll=poll, components=layout)

    asked = world.model.requests[-1].last_user
    assert "> Lunch?\n> - Soup (votes: 3)" in asked and "By Friday" in asked

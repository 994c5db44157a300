"""Slash commands, buttons and forms."""

import asyncio

import pytest

from bulkhead.adapters.commands import (
    MAX_ACTION_LENGTH,
    Button,
    Field,
    Form,
    Invocation,
    Reply,
    Via,
)
from bulkhead.adapters.discord import interactions
from bulkhead.adapters.discord.addresses import address_of
from bulkhead.adapters.discord.components import custom_id, read_custom_id
from bulkhead.adapters.errors import Rejected
from bulkhead.adapters.protocol import Post
from tests.adapters.discord.harness import started
from tests.rig import until

AUTOCOMPLETE, MODAL_SUBMIT = 4, 5
APPROVE = Button("Approve", "approve 7", primary=True)
PERSONA = Form("Edit support", "profile edit support", (Field("persona", "Persona", "Be kind."),))


@pytest.fixture(autouse=True)
def short_settling(chat):
    chat.settle = 0.05


@pytest.fixture
def slow_gateway(bot, chat, monkeypatch):
    """It replies only once Discord has had its acknowledgement."""
    monkeypatch.setattr(interactions, "PATIENCE_SECONDS", 0.01)
    command = bot.gateway.command

    async def after_the_acknowledgement(invocation):
        await until(lambda: all(use.acked_at for use in chat.interactions.values()))
        return await command(invocation)

    bot.gateway.command = after_the_acknowledgement


async def interact(chat, user, kind, data):
    use = chat.begin(user, chat.general)
    await chat.emit("INTERACTION_CREATE", chat.wire.interaction(use, data) | {"type": kind})
    return use


async def test_one_global_command_holds_the_listed_verbs(bot, chat):
    root, on_messages = await until(lambda: chat.commands.registered.get(None))

    assert (on_messages["name"], on_messages["type"]) == ("Ask about this", 3)
    bind, whoami, profile = root["options"]
    assert (root["name"], root["contexts"], root["integration_types"]) == ("bulkhead", [0, 1], [0])
    assert [option["name"] for option in bind["options"]] == ["profile", "respond", "admit"]
    assert bind["options"][0]["autocomplete"]
    assert [choice["value"] for choice in bind["options"][1]["choices"]] == ["mention", "all"]
    assert len(whoami["description"]) == 100
    assert [child["name"] for child in profile["options"]] == ["edit", "list"]


async def test_registering_is_tried_again(chat):
    chat.fail("PUT /applications/*/commands", 503)

    async with started(chat):
        assert await chat.slash(chat.owner, chat.general, "bulkhead whoami") == "Noted."


async def test_a_command_arrives_with_its_options_and_is_answered_privately(bot, chat, ann):
    options = {"profile": 'a "b" c=d', "admit": f"<@!{ann.id}>"}

    reply = await chat.slash(ann, chat.general, "bulkhead bind", options)

    assert reply == "Noted." and reply.private
    assert bot.gateway.invocations == [
        Invocation(
            address=bot.at(chat.general),
            user=ann.id,
            via=Via.SLASH,
            line="bind",
            values={"profile": 'a "b" c=d', "admit": f"<@{ann.id}>"},
        )
    ]


async def test_a_grouped_verb_works_in_a_thread_and_in_a_dm(bot, chat, ann):
    places = [await chat.open_thread(chat.general), chat.dm_channel(ann)]

    for place in places:
        await chat.slash(ann, place, "bulkhead profile edit", {"name": "support"})

    assert [(i.address, i.line, i.values) for i in bot.gateway.invocations] == [
        (bot.at(place), "profile edit", {"name": "support"}) for place in places
    ]


@pytest.mark.parametrize("slow", [False, True])
async def test_a_long_reply_is_split_and_stays_private(bot, chat, ann, slow, request):
    if slow:
        request.getfixturevalue("slow_gateway")
    rows = [f"row{number} {'x' * 40}" for number in range(100)]
    bot.gateway.reply = Reply("\n\n".join(rows), buttons=(APPROVE,))

    reply = await chat.slash(ann, chat.general, "bulkhead whoami", containing="row99")

    assert " ".join(post.text for post in reply.posts).split() == " ".join(rows).split()
    assert [post.only_for for post in reply.posts] == [ann] * 3
    assert [list(post.buttons) for post in reply.posts] == [[], [], ["Approve"]]
    assert chat.called("POST /interactions/*")[0].args["type"] == (5 if slow else 4)


async def test_a_command_runs_to_its_end_though_its_deferral_fails(bot, chat, ann, monkeypatch):
    monkeypatch.setattr(interactions, "PATIENCE_SECONDS", 0.01)
    chat.fail("POST /interactions/*", 400)
    bot.gateway.may_reply.clear()

    asking = asyncio.create_task(chat.slash(ann, chat.general, "bulkhead whoami"))
    await until(lambda: chat.called("POST /interactions/*"))
    await bot.caught_up()
    bot.gateway.may_reply.set()

    assert await asking == "Noted."


async def test_suggestions_come_from_the_gateway_and_fit_discords_limits(bot, chat, ann):
    bot.gateway.suggestions = ["x" * 101, *(f"support{number}" for number in range(30))]
    typed = [
        {"name": "respond", "type": 3, "value": "all"},
        {"name": "profile", "type": 3, "value": "sup", "focused": True},
    ]
    data = {"name": "bulkhead", "options": [{"name": "bind", "type": 1, "options": typed}]}

    await interact(chat, ann, AUTOCOMPLETE, data)

    [call] = await until(lambda: chat.called("POST /interactions/*"))
    [(invocation, option)] = bot.gateway.completions
    assert (invocation.line, option, invocation.values["profile"]) == ("bind", "profile", "sup")
    assert [c["value"] for c in call.args["data"]["choices"]] == bot.gateway.suggestions[1:26]
    assert bot.gateway.invocations == []


async def test_a_button_outlives_a_restart(chat, ann):
    async with started(chat) as bot:
        await bot.adapter.send(bot.at(chat.general), Post(key="k", text="OK?", buttons=(APPROVE,)))

    async with started(chat) as bot:
        await bot.connected()
        reply = await chat.click(ann, chat.posts[0], "Approve")

    assert bot.gateway.invocations == [
        Invocation(address=bot.at(chat.general), user=ann.id, via=Via.BUTTON, line="approve 7")
    ]
    assert reply == "Noted." and reply.private
    assert "Approve" in chat.posts[0].buttons


@pytest.mark.parametrize("slow", [False, True])
async def test_a_spent_button_goes_and_its_message_stays(bot, chat, ann, slow, request):
    if slow:
        request.getfixturevalue("slow_gateway")
    await bot.adapter.send(bot.at(chat.general), Post(key="k", text="OK?", buttons=(APPROVE,)))
    bot.gateway.reply = Reply("Approved.", spends_buttons=True)

    await chat.click(ann, chat.posts[0], "Approve")

    await until(lambda: len(chat.posts) == 2)
    question, answer = chat.posts
    assert (question.text, question.buttons) == ("OK?", {})
    assert (answer.text, answer.only_for) == ("Approved.", ann)


async def test_a_private_message_is_a_dm_whose_buttons_act_where_it_began(bot, chat, ann):
    await bot.adapter.send_private(bot.at(chat.general), ann.id, Reply("OK?", buttons=(APPROVE,)))
    [send_private] = chat.posts

    await chat.click(ann, send_private, "Approve")

    assert send_private.place is chat.dm_channel(ann)
    assert [i.address for i in bot.gateway.invocations] == [bot.at(chat.general)]


async def test_a_private_message_to_closed_dms_is_rejected(bot, chat, ann):
    chat.closed_dms.add(ann)

    with pytest.raises(Rejected):
        await bot.adapter.send_private(bot.at(chat.general), ann.id, Reply("Psst."))

    assert chat.posts == []


def test_a_button_acts_elsewhere_only_from_a_dm_into_a_server():
    channel, other_channel = address_of(1, 2), address_of(1, 3)
    dm, other_dm = address_of(None, 4), address_of(None, 5)

    for at, here in [(channel, channel), (dm, dm), (channel, dm)]:
        assert read_custom_id(custom_id(at, "save a:b"), here) == (at, "save a:b")
    for at, here in [(other_channel, channel), (other_dm, dm), (dm, channel)]:
        assert read_custom_id(custom_id(at, "save"), here) == (here, custom_id(at, "save"))


def test_the_longest_address_and_action_fit_a_custom_id():
    assert len(custom_id(address_of(2**64 - 1, 2**64 - 1), "x" * MAX_ACTION_LENGTH)) <= 100


async def test_a_form_opens_and_can_be_submitted_after_a_restart(chat, ann):
    async with started(chat) as bot:
        await bot.connected()
        bot.gateway.reply = Reply("Use the file.", form=PERSONA)
        await chat.slash(ann, chat.general, "bulkhead profile edit")
    [modal] = chat.modals
    [label] = modal["components"]
    assert (modal["title"], label["label"]) == ("Edit support", "Persona")
    assert label["component"]["value"] == "Be kind."

    async with started(chat) as bot:
        await bot.connected()
        box = {"type": 4, "custom_id": label["component"]["custom_id"], "value": "Be\nbrief."}
        filled = {"custom_id": modal["custom_id"], "components": [{"type": 18, "component": box}]}
        use = await interact(chat, ann, MODAL_SUBMIT, filled)
        [post] = await until(lambda: use.posts)

    assert bot.gateway.invocations == [
        Invocation(
            address=bot.at(chat.general),
            user=ann.id,
            via=Via.FORM,
            line="profile edit support",
            values={"persona": "Be\nbrief."},
        )
    ]
    assert (post.text, post.only_for) == ("Noted.", ann)


async def test_a_form_that_comes_too_late_gives_way_to_its_text(bot, chat, ann, slow_gateway):
    bot.gateway.reply = Reply("Use the file.", form=PERSONA)

    assert await chat.slash(ann, chat.general, "bulkhead profile edit") == "Use the file."
    assert chat.modals == []


async def test_a_form_that_would_cut_its_text_short_is_not_opened(bot, chat, ann):
    field = Field("persona", "Persona", "x" * 4001, max_length=9000)
    bot.gateway.reply = Reply("Use the file.", form=Form("Edit", "profile edit", (field,)))

    assert await chat.slash(ann, chat.general, "bulkhead profile edit") == "Use the file."
    assert chat.modals == []

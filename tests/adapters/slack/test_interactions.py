"""Slash commands, buttons and forms."""

import re

import pytest

from bulkhead.adapters.commands import Button, Field, Form, Invocation, Reply, Via
from bulkhead.adapters.protocol import Post
from tests.adapters.slack.harness import address_of, deliver
from tests.rig import Slack, until
from tests.rig.slack_socket import Envelope

BUTTONS = (Button("Approve", "approve 7", primary=True), Button("Deny", "deny 7"))
FORM = Form(
    "Edit the persona of a long-named profile",
    "profile edit support",
    (Field("persona", "Persona", "Be kind."), Field("notes", "Notes")),
)


def submission(slack, user, **typed):
    """What Slack sends when the last modal is saved."""
    view = slack.modals[-1]
    values = {
        block["block_id"]: {block["element"]["action_id"]: {"value": typed[block["block_id"]]}}
        for block in view["blocks"]
    }
    return {
        "type": "view_submission",
        "team": {"id": slack.id},
        "user": {"id": user.id},
        "view": view | {"state": {"values": values}},
    }


async def test_a_command_is_answered_privately_even_where_the_bot_is_not(slack, gateway, ann):
    channel = slack.add_channel("board", "private", joined=False)
    gateway.reply = Reply("**Bound** <!channel>")

    reply = await slack.slash(ann, channel, "bulkhead bind", {"profile": "r&d", "place": channel})

    line = f"bind r&d place=<#{channel.id}>"
    assert gateway.invocations == [
        Invocation(address=address_of(slack, channel), user=ann.id, via=Via.SLASH, line=line)
    ]
    assert reply.startswith("*Bound*") and reply.posts[0].only_for is ann and not reply.pings


async def test_a_slow_command_is_acknowledged_before_it_ends(slack, gateway, ann):
    gateway.gate.clear()
    command = slack.wire.command(slack.begin(ann, slack.general), "bulkhead", "routes")

    await deliver(slack, "slash_commands", command)
    assert not slack.posts

    gateway.gate.set()
    assert (await until(lambda: slack.posts))[0].text == "done"


async def test_a_reply_too_long_for_the_response_url_arrives_whole(slack, gateway, ann):
    rows = [f"row{number:04d}" for number in range(3000)]
    gateway.reply = Reply("\n\n".join(rows), BUTTONS)

    reply = await slack.slash(ann, slack.general, "bulkhead routes", containing=rows[-1])

    assert len(reply.posts) > 5 and reply.private
    assert re.findall(r"row\d+", reply) == rows
    assert reply.buttons == list(reply.posts[-1].buttons) == ["Approve", "Deny"]


async def test_a_response_url_that_is_not_slacks_is_not_called(slack, gateway, ann):
    await slack.slash(ann, slack.general, "bulkhead help")
    assert slack.called("response_url")

    async with Slack() as stranger:
        command = slack.wire.command(slack.begin(ann, slack.general), "bulkhead", "help")
        slack.socket.send(
            Envelope("slash_commands", command | {"response_url": f"{stranger.url}/respond/1"})
        )
        await until(lambda: len(slack.posts) == 2)

        assert not stranger.calls
        assert slack.posts[-1].only_for is ann


async def test_a_click_acts_in_its_thread_as_the_one_who_pressed(slack, adapter, gateway, ann):
    thread = await slack.open_thread(slack.general)
    here = address_of(slack, thread)
    await adapter.send(here, Post(key="k", text="Refund?", buttons=BUTTONS))
    question = slack.posts[0]
    gateway.reply = Reply("Not yours to decide.")

    reply = await slack.click(ann, question, "Deny")

    assert gateway.invocations == [
        Invocation(address=here, user=ann.id, via=Via.BUTTON, line="deny 7")
    ]
    assert (reply, reply.private, reply.place) == ("Not yours to decide.", True, thread)
    assert (question.text, list(question.buttons)) == ("Refund?", ["Approve", "Deny"])


async def test_a_click_that_names_no_thread_still_acts_in_it(slack, adapter, gateway, ann):
    here = address_of(slack, await slack.open_thread(slack.general, user=ann))
    await adapter.send_private(here, ann.id, Reply("Sure?", BUTTONS))
    shown = slack.posts[0]
    click = slack.wire.block_action(slack.begin(ann, shown.place), shown, shown.buttons["Deny"])
    assert "thread_ts" not in click["container"]

    await deliver(slack, "interactive", click)

    assert (await until(lambda: gateway.invocations))[0].address == here


async def test_a_public_message_loses_spent_buttons_and_keeps_its_text(
    slack, adapter, gateway, ann
):
    here = address_of(slack, slack.general)
    await adapter.send(here, Post(key="k", text="Refund?", buttons=BUTTONS))
    gateway.reply = Reply("Approved, privately.", spends_buttons=True)

    await slack.click(ann, slack.posts[0], "Approve")
    await until(lambda: len(slack.posts) == 2)

    question, answer = slack.posts
    assert (question.text, question.buttons) == ("Refund?", {})
    assert (answer.text, answer.only_for) == ("Approved, privately.", ann)


async def test_a_private_message_with_spent_buttons_becomes_the_reply(slack, gateway, ann):
    gateway.reply = Reply("Sure?", BUTTONS)
    asked = await slack.slash(ann, slack.general, "bulkhead inherit")
    gateway.reply = Reply("Done.", spends_buttons=True)

    await slack.click(ann, asked, "Approve")

    assert [(post.text, post.buttons, post.only_for) for post in slack.posts] == [
        ("Done.", {}, ann)
    ]


async def test_a_private_message_with_spent_buttons_goes_if_nothing_is_to_be_said(
    slack, gateway, ann
):
    gateway.reply = Reply("Sure?", BUTTONS)
    asked = await slack.slash(ann, slack.general, "bulkhead inherit")
    gateway.reply = Reply("", spends_buttons=True)

    slack._press(ann, asked.posts[0], asked.posts[0].buttons["Deny"])

    await until(lambda: not slack.posts, what="the question to go")


async def test_a_form_opens_and_comes_back_as_a_command_in_its_place(slack, gateway, ann):
    gateway.reply = Reply("Type it instead.", form=FORM)
    await slack.slash(ann, slack.general, "bulkhead profile edit support")
    (modal,) = slack.modals
    assert len(modal["title"]["text"]) <= 24
    assert [b["element"].get("initial_value") for b in modal["blocks"]] == ["Be kind.", None]
    gateway.reply = Reply("Saved.")

    await deliver(slack, "interactive", submission(slack, ann, persona="a <b>\n&amp;", notes="n"))
    await until(lambda: slack.posts)

    assert gateway.invocations[-1] == Invocation(
        address=address_of(slack, slack.general),
        user=ann.id,
        via=Via.FORM,
        line=FORM.action,
        values={"persona": "a <b>\n&amp;", "notes": "n"},
    )
    assert [(post.text, post.only_for) for post in slack.posts] == [("Saved.", ann)]


@pytest.mark.parametrize("value", ["short", "x" * 3001], ids=["too late", "too long"])
async def test_a_form_that_cannot_open_gives_way_to_its_text(slack, gateway, ann, value):
    if value == "short":
        slack.fail("views.open", 200, error="expired_trigger_id")
    gateway.reply = Reply("Type it instead.", form=Form("Edit", "edit", (Field("a", "A", value),)))

    assert await slack.slash(ann, slack.general, "bulkhead edit") == "Type it instead."
    assert not slack.modals

"""Blocks, streams and the thinking status, and what happens where Slack refuses them."""

import json
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from bulkhead.adapters.errors import OutcomeUnknown
from bulkhead.adapters.protocol import Appearance, Post
from bulkhead.adapters.slack import streams, working_reaction
from tests.adapters.slack.harness import address_of
from tests.rig import until

TABLE = "| Plan | Price |\n|---|--:|\n| <!channel> | 5 |\n| Pro | |"
REPORT = f"# Prices\n\nFor <@U0000000002> and @here.\n\n{TABLE}\n\nAsk for more."


@pytest.fixture
async def thread(slack):
    return address_of(slack, await slack.open_thread(slack.general))


async def send_all(adapter, to, markdown):
    for number, text in enumerate(adapter.render(markdown)):
        await adapter.send(to, Post(key=str(number), text=text))


def draft(adapter, markdown, reader):
    (text,) = adapter.render_draft(markdown)
    return Post(key="draft", text=text, streamed_to=reader.id)


async def test_headings_and_tables_are_blocks_that_notify_nobody(slack, adapter, thread):
    await send_all(adapter, thread, REPORT)

    first, second = slack.posts
    prose, table = first.body["blocks"]
    assert prose["type"] == "markdown" and prose["text"].startswith("# Prices")
    cells = [[cell["text"].strip() for cell in row] for row in table["rows"]]
    assert cells == [["Plan", "Price"], ["<!channel>", "5"], ["Pro", ""]]
    assert table["column_settings"][1]["align"] == "right" and not first.pings
    assert "Pro" in first.body["text"] and "<!channel>" not in first.body["text"]
    assert second.text == "Ask for more." and "blocks" not in second.body


async def test_refused_blocks_go_once_as_plain_text(slack, adapter, thread):
    slack.fail(slack.POST, 200, error="invalid_blocks")

    await send_all(adapter, thread, TABLE)

    (post,) = slack.posts
    assert post.text.startswith("```\nPlan") and "blocks" not in post.body


async def test_an_answer_cannot_pass_for_blocks(slack, adapter, thread):
    await send_all(adapter, thread, "<" + json.dumps({"text": "<!channel>", "blocks": []}))

    assert not slack.posts[0].pings and "blocks" in slack.posts[0].text


async def test_a_draft_is_streamed_and_no_cut_makes_a_mention_or_a_link(
    slack, adapter, thread, ann
):
    whole = "Hi **you** and `me` [1] <!channel> @here\n"
    whole += "See https://example.com now\n```py\nx = 1\n```\nDone"
    message = await adapter.send(thread, draft(adapter, whole[:3], ann))

    for end in range(4, len(whole) + 1):
        await adapter.edit(thread, message, draft(adapter, whole[:end], ann).text)
    (post,) = slack.posts
    assert "Hi **you** and `me`" in post.versions  # Closed markup does not wait for the line's end.
    assert post.unfinished and not post.pings and "://" not in post.text
    assert post.text.endswith("```py\nx = 1\n```\n\nDone") and not slack.called(slack.EDIT)

    await adapter.edit(thread, message, adapter.render("The **end**")[0])
    assert post.text == "The *end*" and not post.unfinished and post.body["metadata"]


@pytest.mark.parametrize("why_not", ["missing_scope", "ratelimited", "used up"])
async def test_without_a_stream_a_draft_is_posted(
    slack, adapter, thread, ann, monkeypatch, why_not
):
    if why_not == "used up":
        monkeypatch.setattr(streams, "STARTS_A_MINUTE", 0)
    slack.fail("chat.startStream", 200, error=why_not, retry_after=60)

    for _ in range(2):
        message = await adapter.send(thread, draft(adapter, "One", ann))
        await adapter.edit(thread, message, draft(adapter, "One two", ann).text)

    assert [post.versions for post in slack.posts] == [["One", "One two"]] * 2
    assert len(slack.called("chat.startStream")) <= 1


async def test_a_stream_that_slack_has_ended_goes_on_by_edits(slack, adapter, thread, ann):
    message = await adapter.send(thread, draft(adapter, "One", ann))
    slack.posts[0].unfinished = False

    await adapter.edit(thread, message, draft(adapter, "One two", ann).text)

    assert slack.posts[0].text == "One two"


async def test_a_stream_in_doubt_is_found_and_can_be_deleted(slack, adapter, thread, ann):
    post = draft(adapter, "One & two", ann)
    await adapter.send(thread, replace(post, key="earlier", streamed_to=None))
    slack.fail("chat.startStream", 503, applied=True)
    with pytest.raises(OutcomeUnknown):
        await adapter.send(thread, post)

    found = await adapter.find(thread, post, after=thread.thread, attempted_at=datetime.now(UTC))
    assert found == slack.posts[1].id
    slack.fail("chat.delete", 200, error="streaming_state_conflict")
    await adapter.delete(thread, found)

    assert len(slack.posts) == 1


async def test_a_slow_answer_shows_a_status_or_else_eyes(slack, adapter, gateway, ann, monkeypatch):
    monkeypatch.setattr(working_reaction, "DELAY", 0.01)
    said = await slack.say(ann, await slack.open_thread(slack.general), "hello")

    def statuses():
        return [call.args["status"] for call in slack.called("assistant.threads.setStatus")]

    async with adapter.working(address_of(slack, said.place), said.id):
        await until(statuses)
    await until(lambda: statuses() == ["is thinking…", ""])
    assert not slack.called("reactions.*")

    slack.fail("assistant.*", 200, error="missing_scope")
    async with adapter.working(address_of(slack, said.place), said.id):
        await until(lambda: said.reactions == ["eyes"])


async def test_someone_from_another_organisation_gets_a_post_and_no_stream(slack, adapter, thread):
    await adapter.send(thread, draft(adapter, "One", slack.add_user("max", external=True)))

    assert [post.text for post in slack.posts] == ["One"] and not slack.called("chat.startStream")


async def test_without_the_scope_for_a_name_the_answer_goes_under_the_bots(slack, adapter, thread):
    post = Post(key="a", text="hello", appearance=Appearance("Acme Helper"))
    await adapter.send(thread, post)
    slack.fail(slack.POST, 200, error="missing_scope")

    await adapter.send(thread, replace(post, key="b"))

    assert [post.body.get("username") for post in slack.posts] == ["Acme Helper", None]


async def test_a_table_too_wide_for_a_table_block_goes_as_markdown(slack, adapter, thread):
    columns = [f"c{number}" for number in range(21)]

    await send_all(adapter, thread, "\n".join(map("|".join, [columns, ["--"] * 21, columns])))

    (block,) = slack.posts[0].body["blocks"]
    assert block["type"] == "markdown" and "c20" in block["text"]

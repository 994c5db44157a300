"""Sending, finding, editing and reading back."""

from datetime import UTC, datetime

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from bulkhead.adapters.commands import Reply
from bulkhead.adapters.errors import LookupFailed, OutcomeUnknown, RateLimited, Rejected
from bulkhead.adapters.protocol import Post
from bulkhead.adapters.slack import blocks, history, working_reaction
from bulkhead.adapters.slack.api import Api
from tests.adapters.slack.harness import Recorder, address_of, running
from tests.rig import until

POST = Post(key="outbox-1", text="an answer")


async def find(adapter, address, after):
    return await adapter.find(address, POST, after=after.id, attempted_at=datetime.now(UTC))


async def test_a_post_lands_in_its_thread_with_no_preview_and_no_ping(slack, adapter):
    thread = await slack.open_thread(slack.general)
    (text,) = adapter.render("<!channel> see https://example.com")

    sent = await adapter.send(address_of(slack, thread), Post(key="k", text=text))

    (post,), (call,) = slack.posts, slack.called(slack.POST)
    assert (post.id, post.place, post.pings) == (sent, thread, set())
    assert call.args["unfurl_links"] is call.args["unfurl_media"] is False


@pytest.mark.parametrize(
    ("status", "error", "raised"),
    [
        (429, None, RateLimited),
        (200, "is_archived", Rejected),
        (400, "invalid_arguments", Rejected),
        (200, "fatal_error", OutcomeUnknown),
        (503, "anything", OutcomeUnknown),
    ],
)
async def test_a_failed_post_is_classified_and_not_repeated(slack, adapter, status, error, raised):
    slack.fail(slack.POST, status, error=error, retry_after=7)

    with pytest.raises(raised) as failure:
        await adapter.send(address_of(slack, slack.general), POST)

    assert len(slack.called(slack.POST)) == 1
    assert raised is not RateLimited or failure.value.seconds == 7


@pytest.mark.parametrize("body", [None, "text/plain", "text/html", "application/json"])
async def test_a_cut_connection_or_a_garbled_response_is_an_unknown_outcome(body):
    requests = []

    async def answer(request):
        requests.append(request)
        if body is None:
            request.transport.abort()
        return web.Response(text="oops", content_type=body)

    async with RawTestServer(answer) as server:
        with pytest.raises(OutcomeUnknown):
            await Api("xoxb-1", str(server.make_url("/"))).call("chat.postMessage", text="hello")

    assert len(requests) == 1


async def test_a_post_waits_if_slack_is_away_before_it_is_tried(slack, adapter):
    slack.fail("auth.test", 500)

    with pytest.raises(RateLimited):
        await adapter.send(address_of(slack, slack.general), POST)

    assert not slack.called(slack.POST)


@pytest.mark.parametrize("threaded", [False, True])
async def test_a_post_whose_response_was_lost_is_found_by_its_key(slack, adapter, ann, threaded):
    place = await slack.open_thread(slack.general) if threaded else slack.dm_channel(ann)
    question, here = await slack.say(ann, place, "hello"), address_of(slack, place)
    await adapter.send(here, Post(key="outbox-0", text=POST.text))
    slack.post(slack.add_user("mimic", bot=True), place, {"metadata": blocks.metadata(POST.key)})
    assert await find(adapter, here, question) is None

    slack.fail(slack.POST, 503, applied=True)
    with pytest.raises(OutcomeUnknown):
        await adapter.send(here, POST)

    assert await find(adapter, here, question) == slack.posts[-1].id


async def test_a_post_is_found_in_the_channel_when_its_thread_is_gone(slack, adapter):
    thread = await slack.open_thread(slack.general)
    await slack.delete(thread.root)
    sent = await adapter.send(address_of(slack, slack.general), POST)

    assert await find(adapter, address_of(slack, thread), thread.root) == sent


async def test_a_failed_search_does_not_say_it_is_safe_to_send_again(slack, adapter, ann):
    question = await slack.dm(ann, "hello")
    slack.fail("conversations.history", 500)

    with pytest.raises(LookupFailed):
        await find(adapter, address_of(slack, question.place), question)


async def test_an_edited_post_can_still_be_found_and_deleting_twice_is_fine(slack, adapter, ann):
    question = await slack.dm(ann, "hello")
    here = address_of(slack, question.place)
    sent = await adapter.send(here, POST)

    await adapter.edit(here, sent, "a longer answer")
    assert slack.posts[0].text == "a longer answer"
    assert await find(adapter, here, question) == sent

    await adapter.delete(here, sent)
    await adapter.delete(here, sent)
    assert not slack.posts
    with pytest.raises(Rejected):
        await adapter.delete(here, question.id)


def test_a_live_link_is_never_edited_in(adapter):
    markdown = "See [this](https://example.com/?secret=1) and example.com"

    assert adapter.can_edit_to(*adapter.render_draft(markdown))
    assert not adapter.can_edit_to(*adapter.render(markdown))


@pytest.mark.parametrize("streams", [0, 1, 2, 40])
def test_all_streams_together_stay_under_fifty_edits_a_minute(adapter, streams):
    assert streams * 60 / adapter.edit_interval(streams) < 50


async def test_a_private_message_is_for_one_person_and_goes_where_it_will_be_seen(
    slack, adapter, ann
):
    thread = await slack.open_thread(slack.general, user=ann)

    await adapter.send_private(address_of(slack, thread), ann.id, Reply("no replies yet"))
    await slack.say(ann, thread, "a reply")
    await adapter.send_private(address_of(slack, thread), ann.id, Reply("**only** you"))

    assert [(post.text, post.only_for, post.place) for post in slack.posts] == [
        ("no replies yet", ann, slack.general),
        ("*only* you", ann, thread),
    ]


@pytest.mark.parametrize("threaded", [False, True])
async def test_history_is_peoples_messages_in_order(slack, adapter, ann, monkeypatch, threaded):
    monkeypatch.setattr(history, "_PAGE", 3)
    said = [await slack.say(ann, slack.general, "0")]
    place = slack.thread_under(said[0], ann) if threaded else slack.general
    here = address_of(slack, place)
    for number in range(1, 6):
        await adapter.send(here, POST)
        said.append(await slack.say(ann, place, str(number)))

    async def texts(reading):
        return "".join(message.text for message in await reading)

    assert await texts(adapter.read_after(here, said[1].id, 3)) == "234"
    assert await texts(adapter.read_after(here, said[5].id, 3)) == ""
    opening = "0" if threaded else ""
    assert await texts(adapter.read_before(here, said[5].id, 2)) == f"{opening}34"
    assert await texts(adapter.read_before(here, said[3].id, 20)) == "012"
    assert await texts(adapter.read_before(here, said[3].id, 0)) == opening


async def test_a_slow_answer_shows_eyes_until_it_ends(slack, adapter, gateway, ann, monkeypatch):
    monkeypatch.setattr(working_reaction, "DELAY", 0.01)
    said = await slack.dm(ann, "hello")
    slack.fail("reactions.remove", 429, retry_after=0)

    with pytest.raises(ZeroDivisionError):
        async with adapter.working(address_of(slack, said.place), said.id):
            await until(lambda: said.reactions == ["eyes"])
            raise ZeroDivisionError

    await until(lambda: not said.reactions)


async def test_a_quick_answer_shows_no_eyes(slack, adapter, ann):
    async with running(adapter, Recorder()):
        said = await slack.dm(ann, "hello")
        async with adapter.working(address_of(slack, said.place), said.id):
            pass

    assert not slack.called("reactions.*")


async def test_a_refused_reaction_troubles_nobody(slack, adapter, gateway, ann, monkeypatch):
    monkeypatch.setattr(working_reaction, "DELAY", 0.01)
    said = await slack.dm(ann, "hello")
    slack.fail("reactions.*", 200, error="missing_scope", times=2)

    async with adapter.working(address_of(slack, said.place), said.id):
        await until(lambda: slack.called("reactions.add"))

    assert not said.reactions

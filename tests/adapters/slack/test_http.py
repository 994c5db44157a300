"""Events, commands, clicks and forms over HTTP, with one bot token."""

import asyncio
import json
from urllib.parse import urlencode

import aiohttp
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from bulkhead.adapters.commands import Reply, Via
from bulkhead.adapters.errors import Misconfigured
from bulkhead.adapters.slack import http_mode
from tests.adapters.slack.harness import Recorder, adapter_for, deliver, handled, running
from tests.adapters.slack.test_interactions import BUTTONS, FORM, submission
from tests.rig import SlackApp, until

CHALLENGE = b'{"type": "url_verification", "challenge": "abc"}'


@pytest.fixture
async def app():
    async with SlackApp() as double:
        yield double


@pytest.fixture
def slack(app):
    return app.add_workspace("T0ONE")


@pytest.fixture
async def adapter(app, slack):
    made, site = (
        adapter_for(slack, app_token="", signing_secret=app.signing_secret),
        web.Application(),
    )
    site.router.add_post("/", made.http.receive)
    async with TestServer(site) as server:
        app.request_url = str(server.make_url("/"))
        yield made


async def post(app, body, headers=None, kind="application/json"):
    headers = {"Content-Type": kind} | (app.signed(body) if headers is None else headers)
    async with aiohttp.request("POST", app.request_url, data=body, headers=headers) as response:
        return response.status, await response.text()


def event_from(slack, user):
    message = {"type": "message", "channel": slack.general.id, "user": user.id, "text": "héllo"}
    return json.dumps(slack.wire.callback(message | {"ts": slack.new_ts()}, user, None)).encode()


async def test_an_event_is_acknowledged_only_once_it_is_stored(app, slack, gateway, ann):
    body = event_from(slack, ann)
    gateway.failure = OSError()
    assert (await post(app, body))[0] == 503

    gateway.failure = None
    gateway.gate.clear()
    retry = asyncio.create_task(post(app, body))
    await until(lambda: len(gateway.messages) == 2)
    assert (await post(app, CHALLENGE))[0] == 200 and not retry.done()

    gateway.gate.set()
    assert await retry == (200, "")
    assert gateway.messages[1].text == "héllo" and not app.app_calls


async def test_a_command_a_click_and_a_form_arrive(slack, gateway, ann):
    gateway.reply = Reply("Sure?", buttons=BUTTONS)
    asked = await slack.slash(ann, slack.general, "bulkhead bind", {"profile": "r&d é"})
    gateway.reply = Reply("", form=FORM)
    await slack.click(ann, asked.posts[0], "Approve")
    await until(lambda: slack.modals)
    gateway.reply = Reply("Saved")
    await deliver(slack, "interactive", submission(slack, ann, persona="a+b=c", notes=""))
    await until(lambda: slack.posts[-1].text == "Saved")

    command, click, form = gateway.invocations
    assert (command.line, click.line, click.via) == ("bind r&d é", "approve 7", Via.BUTTON)
    assert form.values == {"persona": "a+b=c", "notes": ""}


async def test_a_slow_command_is_acknowledged_at_once_and_never_run_twice(app, slack, gateway, ann):
    gateway.gate.clear()
    body = urlencode(slack.wire.command(slack.begin(ann, slack.general), "bulkhead", "x")).encode()
    headers = app.signed(body)

    for _ in range(2):
        assert await post(app, body, headers, "application/x-www-form-urlencoded") == (200, "")

    gateway.gate.set()
    await until(lambda: slack.posts)
    assert len(gateway.invocations) == 1


async def test_what_is_unsigned_stale_or_oversized_is_turned_down(app, slack, gateway, ann):
    body = event_from(slack, ann)
    huge = body + b" " * http_mode.LARGEST_BODY

    async def in_chunks():
        yield huge

    for headers in (
        {},
        app.signed(b"another body"),
        app.signed(body, age=310),
        app.signed(body, age=-310),
        app.signed(body) | {"X-Slack-Request-Timestamp": "9" * 400},
        app.signed(body) | {"X-Slack-Signature": "v0=é"},
    ):
        assert (await post(app, body, headers))[0] == 401
    assert (await post(app, b"\xff"))[0] == 400
    assert (await post(app, huge))[0] == 413
    assert (await post(app, in_chunks(), app.signed(huge)))[0] == 413
    assert not gateway.messages

    assert (await post(app, body, app.signed(body, age=200)))[0] == 200
    assert len(gateway.messages) == 1


@pytest.mark.parametrize("body", [b"{", b"[]", pytest.param(b"[" * 100_000, id="deep")])
async def test_a_signed_body_that_is_no_payload_is_turned_down(app, gateway, body):
    assert (await post(app, body))[0] == 400


async def test_until_it_runs_it_answers_only_slacks_challenge(app, slack, adapter, ann):
    assert await post(app, CHALLENGE) == (200, '{"challenge": "abc"}')
    assert (await post(app, CHALLENGE, {}))[0] == 401
    assert (await post(app, event_from(slack, ann)))[0] == 503
    assert not await adapter.is_connected()


async def test_stopping_acknowledges_nothing_that_was_under_way(app, slack, adapter, ann):
    gateway = Recorder()
    gateway.gate.clear()
    async with running(adapter, gateway):
        assert await adapter.is_connected()
        sent = asyncio.create_task(post(app, event_from(slack, ann)))
        await until(lambda: gateway.messages)

    assert (await sent)[0] == 503


async def test_another_workspace_is_ignored_and_a_dead_token_ends_the_run(app, slack, adapter):
    gateway, other = Recorder(), app.add_workspace("T0OTHER")
    async with running(adapter, gateway) as run:
        await other.dm(other.owner, "hello")
        await handled(other)
        assert not gateway.messages

        app.revoke(slack)
        await slack.emit({"type": "app_uninstalled"})
        with pytest.raises(Misconfigured, match="SLACK_BOT_TOKEN"):
            await asyncio.wait_for(run, 10)

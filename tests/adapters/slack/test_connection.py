"""Connecting, staying connected, and giving up."""

import asyncio

import pytest

from bulkhead.adapters.errors import Misconfigured
from bulkhead.adapters.protocol import Post
from bulkhead.adapters.slack import socket_mode
from tests.adapters.slack.harness import Recorder, adapter_for, address_of, handled, running
from tests.rig import until

OPEN = "apps.connections.open"


async def reconnected(gateway):
    await until(lambda: gateway.heard.count("connected") == 2, what="a second connection")


@pytest.mark.parametrize("polite", [True, False])
async def test_each_connection_is_announced_before_its_events(slack, adapter, gateway, ann, polite):
    await slack.disconnect(polite=polite)
    await slack.connected()
    await slack.dm(ann, "hello")
    await handled(slack)

    assert gateway.heard == ["connected", "connected", *gateway.messages]
    assert len(gateway.messages) == 1 and await adapter.is_connected()


async def test_a_refresh_loses_no_acknowledgement(slack, gateway, ann):
    gateway.gate.clear()
    await slack.dm(ann, "hello")
    await slack.disconnect()
    await reconnected(gateway)

    gateway.gate.set()

    assert await until(lambda: slack.envelopes[0].acked_at)


async def test_what_changed_while_away_is_looked_up_again(slack, adapter, gateway):
    here = address_of(slack, slack.general)
    assert not (await adapter.locate(here)).readers.private
    slack.general.kind = "private"

    await slack.disconnect(polite=False)
    await reconnected(gateway)

    assert (await adapter.locate(here)).readers.private


async def test_f12a_a_silent_socket_shows_in_health_and_is_replaced(slack, adapter, monkeypatch):
    monkeypatch.setattr(socket_mode, "HEARTBEAT", 0.4)
    gateway = Recorder()
    async with running(adapter, gateway):
        assert await adapter.is_connected()
        slack.fail(OPEN, 500, times=1000)

        # Pings are no longer read, and the connection stays open.
        slack.socket.links[1]._request.transport.pause_reading()
        await until(lambda: len(slack.called(OPEN)) > 1, what="the heartbeat to fail")

        assert await adapter.send(address_of(slack, slack.general), Post(key="k", text="hello"))
        assert not await adapter.is_connected()
        slack.faults.clear()
        await reconnected(gateway)
        assert await adapter.is_connected()


async def test_passing_trouble_is_retried_at_the_pace_slack_asks(slack, adapter):
    slack.fail("auth.test", 500)
    slack.fail(OPEN, 429, retry_after=1)

    async with running(adapter, Recorder()):
        limited, granted = slack.called(OPEN)

        assert granted.at - limited.at >= 1
        assert await adapter.is_connected()


@pytest.mark.parametrize(
    ("bot_token", "app_token", "named"),
    [
        ("xoxb-wrong", "xapp-rig-app", "SLACK_BOT_TOKEN"),
        ("", "xapp-rig-app", "SLACK_BOT_TOKEN"),
        ("xoxb-rig\n-bot", "xapp-rig-app", "SLACK_BOT_TOKEN"),
        ("xapp-rig-app", "xoxb-rig-bot", "SLACK_BOT_TOKEN"),
        ("xoxb-rig-bot", "xapp-wrong", "SLACK_APP_TOKEN"),
        ("xoxb-rig-bot", "xoxb-rig-bot", "SLACK_APP_TOKEN"),
        ("xoxb-rig-bot", "“xapp-rig-app”", "SLACK_APP_TOKEN"),
    ],
)
async def test_a_bad_token_is_one_line_that_names_it(slack, bot_token, app_token, named):
    with pytest.raises(Misconfigured, match=named) as failure:
        await adapter_for(slack, bot_token=bot_token, app_token=app_token).run(Recorder())

    assert not any(part in str(failure.value) for part in ("\n", "rig", "wrong"))


async def test_a_missing_scope_is_named(slack, adapter):
    slack.scopes.remove("groups:read")

    with pytest.raises(Misconfigured, match=r"groups:read.*reinstall"):
        await adapter.run(Recorder())


@pytest.mark.parametrize(
    "event", [{"type": "app_uninstalled"}, {"type": "tokens_revoked", "tokens": {"bot": ["U1"]}}]
)
async def test_a_revocation_ends_the_run_once_the_token_fails(slack, adapter, event):
    gateway = Recorder()
    async with running(adapter, gateway) as run:
        slack.bot_token = "xoxb-another"

        await slack.emit(event)

        with pytest.raises(Misconfigured, match="SLACK_BOT_TOKEN"):
            await asyncio.wait_for(run, 10)
        assert not await adapter.is_connected()


async def test_cancelling_leaves_nothing_open_and_acknowledges_nothing(slack, adapter, ann):
    gateway, before = Recorder(), asyncio.all_tasks()
    gateway.gate.clear()
    async with running(adapter, gateway):
        await slack.dm(ann, "hello")
        await until(lambda: gateway.messages)

    assert not await adapter.is_connected()
    await until(lambda: not slack.connections and asyncio.all_tasks() == before)
    assert len(slack.unacked) == 1

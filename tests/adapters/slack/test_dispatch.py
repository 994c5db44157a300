"""What Bolt does around the listeners."""

from structlog.testing import capture_logs

from tests.adapters.slack.harness import Recorder, adapter_for, deliver, handled, running
from tests.rig import until


async def test_slack_dropping_events_is_logged(slack, gateway):
    notice = {"type": "app_rate_limited", "team_id": slack.id, "minute_rate_limited": 1518467820}

    with capture_logs() as logs:
        await deliver(slack, "events_api", notice)

    assert [(line["event"], line["workspace"]) for line in logs] == [
        ("slack_app_rate_limited", slack.id)
    ]


async def test_what_has_no_listener_is_acknowledged(slack, gateway, ann):
    shortcut = {"type": "shortcut", "team": {"id": slack.id}, "user": {"id": ann.id}}

    await deliver(slack, "interactive", shortcut)

    assert gateway.heard == ["connected"]


async def test_bolts_own_variables_change_nothing(slack, ann, monkeypatch):
    for name in ("SLACK_CLIENT_ID", "SLACK_CLIENT_SECRET", "SLACK_BOT_TOKEN"):
        monkeypatch.setenv(name, "stray")
    gateway = Recorder()

    async with running(adapter_for(slack), gateway):
        await slack.dm(ann, "hello")
        await handled(slack)

    assert len(gateway.messages) == 1


async def test_a_failure_is_logged_without_what_was_written(slack, gateway, ann, caplog):
    gateway.failure = ValueError("kumquat")

    with capture_logs() as logs:
        await slack.dm(ann, "kumquat")
        await until(lambda: logs)

    assert logs[0]["event"] == "slack_not_acknowledged" and len(slack.unacked) == 1
    assert "kumquat" not in f"{logs} {caplog.text}"

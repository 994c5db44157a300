"""Recorded Slack payloads, sent through the running adapter and held against their index.

BULKHEAD_PAYLOADS names the folder that holds index.json and slack/. The index's `conversation` is
not compared: the adapter takes the kind from a look-up, never from a payload.
"""

import json
import os
from dataclasses import replace
from pathlib import Path

import pytest

from bulkhead.adapters.changes import (
    AccountChanged,
    ChannelRenumbered,
    MessageDeleted,
    MessageEdited,
    PlaceChanged,
    SpaceChanged,
)
from bulkhead.adapters.commands import Invocation, Via
from bulkhead.adapters.grants import Installation
from bulkhead.adapters.slack.events import read_event
from bulkhead.adapters.slack.wire import workspace_of
from bulkhead.routing.envelopes import Message
from tests.adapters.slack.harness import Recorder, adapter_for, deliver, running, space_of
from tests.rig import Slack

if "BULKHEAD_PAYLOADS" not in os.environ:
    pytest.skip("BULKHEAD_PAYLOADS is not set", allow_module_level=True)

FOLDER = Path(os.environ["BULKHEAD_PAYLOADS"])
EXPECTED = {
    entry["file"]: entry["expected"]
    for entry in json.loads((FOLDER / "index.json").read_text())["payloads"]
    if entry["file"].startswith("slack/")
}


def load(file):
    body = json.loads((FOLDER / file).read_text())
    return body.get("payload", body)


async def play(body, workspace):
    """What the gateway is handed, by an adapter installed where the payload was sent."""
    gateway = Recorder()
    async with Slack(team_id=workspace or "T0ANY") as slack:
        slack.bot.id = body.get("authorizations", [{}])[0].get("user_id", slack.bot.id)
        if "response_url" in body:
            body = body | {"response_url": f"{slack.url}/respond/recorded"}
        async with running(adapter_for(slack), gateway):
            await deliver(slack, "events_api" if "event" in body else "interactive", body)
        installation = Installation(space=space_of(slack), bot_user=slack.bot.id)
    heard = [thing for thing in gateway.heard if thing != "connected"]
    return heard, installation


def summary(thing):
    """In the index's terms, with the fields that it has."""
    match thing:
        case Message(address=at, author=user):
            return {"kind": "message", "user_id": user, **ids(at)}
        case Invocation(address=at, user=user, via=via):
            return {"kind": "command" if via is Via.SLASH else "action", "user_id": user, **ids(at)}
        case MessageEdited():
            return {"kind": "ignore"}  # It starts no turn.
        case MessageDeleted(address=at):
            return {"kind": "lifecycle", **ids(at)}
        case PlaceChanged(place=at) | ChannelRenumbered(place=at):
            return {"kind": "lifecycle", "workspace_id": at.space.id, "channel_id": at.channel}
        case AccountChanged(space, user, active=False):
            return {"kind": "lifecycle", "workspace_id": space.id, "user_id": user}
        case SpaceChanged():
            return {"kind": "lifecycle"}
    assert thing is None
    return {"kind": "ignore"}


def ids(address):
    return {
        "workspace_id": address.space,
        "channel_id": address.channel,
        "thread_id": address.thread,
    }


def test_every_file_is_in_the_index():
    assert EXPECTED
    assert {f"slack/{path.name}" for path in (FOLDER / "slack").iterdir()} == set(EXPECTED)


@pytest.mark.parametrize("file", EXPECTED)
async def test_a_payload_gives_what_the_index_says(file):
    body, expected = load(file), EXPECTED[file]
    if expected["kind"] != "ignore":
        assert workspace_of(body) == expected["workspace_id"]

    heard, installation = await play(body, workspace_of(body))

    if body.get("type") == "view_submission":
        # Another app's form: it holds no place and no action of ours, so nothing is run.
        assert not heard and body["user"]["id"] == expected["user_id"]
        return
    if heard:
        (thing,) = heard
    else:
        thing = read_event(body["event"], installation)
        assert thing is None or workspace_of(body) is None, "the gateway missed it"
    found = summary(thing)
    assert found == {field: expected[field] for field in found}


async def test_the_two_events_of_one_mention_are_one_message():
    bodies = [load(f"slack/mention_as_{kind}.json") for kind in ("message", "app_mention")]

    (first, _), (second, _) = [await play(body, workspace_of(body)) for body in bodies]

    assert first == [replace(second[0], may_lack_files=False)] and first[0].mentions_bot

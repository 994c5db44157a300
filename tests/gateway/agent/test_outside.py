"""What is taken from an agent at an address, and what is not."""

import gzip
import json
from contextlib import asynccontextmanager

import pytest
from a2a.helpers import new_data_part
from a2a.types import (
    Artifact,
    Message,
    Part,
    StreamResponse,
    TaskArtifactUpdateEvent,
    TaskState,
    TaskStatus,
    TaskStatusUpdateEvent,
)
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from bulkhead.api import NoAnswer
from bulkhead.gateway.engine.agent.outside.connection import client_for
from bulkhead.gateway.engine.agent.outside.core import AgentNotSetUp
from bulkhead.gateway.engine.agent.outside.outcome import Outcome

TOKEN = {"Authorization": "Bearer acme-token"}


def artifact(name, *parts):
    made = Artifact(artifact_id=name, parts=parts)
    return StreamResponse(artifact_update=TaskArtifactUpdateEvent(task_id="t", artifact=made))


def status(state):
    update = TaskStatusUpdateEvent(task_id="t", status=TaskStatus(state=state))
    return StreamResponse(status_update=update)


def outcome_of(*events):
    outcome = Outcome()
    for event in events:
        outcome.take(event)
    return outcome


@asynccontextmanager
async def host(**response):
    """Its address, and the credential of each request."""
    seen = []

    async def handle(request):
        seen.append(request.headers.get("Authorization"))
        return web.Response(**response)

    async with RawTestServer(handle) as server:
        yield str(server.make_url("/")), seen


def test_a_message_is_the_answer_unless_a_task_is_under_way():
    message = StreamResponse(message=Message(parts=[Part(text="One moment.")]))

    alone = outcome_of(message)
    in_a_task = outcome_of(status(TaskState.TASK_STATE_WORKING), message)

    assert (alone.is_under_way, alone.text, alone.doing) == (False, "One moment.", "")
    assert (in_a_task.is_under_way, in_a_task.text, in_a_task.doing) == (True, "", "One moment.")


def test_data_is_shown_as_json_in_a_code_block():
    outcome = outcome_of(artifact("a", Part(text="Found:"), new_data_part({"city": "Zürich"})))

    prose, data, _ = outcome.text.split("```")
    assert prose.strip() == "Found:" and json.loads(data) == {"city": "Zürich"} and "ü" in data


def test_an_event_or_a_part_of_an_unknown_kind_is_passed_over():
    outcome = outcome_of(artifact("a", Part(), Part(text="Served.")), StreamResponse())

    assert (outcome.text, outcome.files, outcome.is_under_way) == ("Served.", [], True)


def test_an_agent_cannot_make_artifacts_without_end():
    outcome = outcome_of(*(artifact(str(number)) for number in range(1_000)))
    outcome.take(artifact("0", Part(text="One of them, made again.")))

    with pytest.raises(NoAnswer, match="too many artifacts"):
        outcome.take(artifact("one more"))


async def test_the_credential_goes_to_the_agents_own_port_alone():
    async with host() as (url, seen), host() as (other, leaked), client_for(url, TOKEN) as http:
        await http.get(url)
        with pytest.raises(AgentNotSetUp, match="another host"):
            await http.get(other)

    assert (seen, leaked) == (["Bearer acme-token"], [])


@pytest.mark.parametrize("refusal", [401, 403])
async def test_a_refused_credential_is_a_matter_for_staff(refusal):
    async with host(status=refusal) as (url, _), client_for(url, TOKEN) as http:
        with pytest.raises(AgentNotSetUp, match=r"refused .* credentials"):
            await http.get(url)


async def test_a_compressed_reply_is_not_unpacked():
    packed = {"body": gzip.compress(b"{}"), "headers": {"Content-Encoding": "gzip"}}

    async with host(**packed) as (url, _), client_for(url, TOKEN) as http:
        with pytest.raises(NoAnswer, match="compressed"):
            await http.get(url)

import tomllib
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from bulkhead.adapters.errors import Rejected
from bulkhead.adapters.protocol import Edits, Observes, Post, ReadsHistory, ShowsWork
from bulkhead.adapters.sandbox import workspace
from bulkhead.adapters.sandbox.adapter import SandboxAdapter
from bulkhead.adapters.sandbox.demo import CHANNELS, SPACE, TENANT_FILE
from bulkhead.routing.envelopes import Audience, Conversation, Envelope
from bulkhead.routing.places import Place
from tests.adapters.sandbox.rig import at

POST = Post(key="k1", text="Hello")


@pytest.mark.parametrize("capability", [Edits, Observes, ReadsHistory, ShowsWork])
def test_it_has_every_capability(capability):
    assert isinstance(SandboxAdapter(), capability)


def test_the_tenant_file_binds_every_channel_but_one():
    tenant = tomllib.loads(TENANT_FILE)
    places = [Place.parse(binding["place"]) for binding in tenant["bindings"]]
    channels = {channel.id for channel in CHANNELS.values() if channel.has_threads}

    assert tenant["spaces"] == [str(SPACE)]
    assert Place.dms(SPACE) in places
    assert channels ^ {place.channel for place in places if place.channel} == {"random"}


async def test_a_channel_is_answered_in_a_thread_and_a_dm_inline(sandbox):
    opening = await sandbox.send("@bulkhead hi")
    await sandbox.send("hi", channel="dm-member")
    in_channel, in_dm = [
        Envelope(message, await sandbox.adapter.locate(message.address))
        for message in sandbox.gateway.messages
    ]

    assert in_channel.answer_address == at("client-acme", opening)
    assert in_dm.answer_address == at("dm-member")
    assert in_dm.location.chain == (Place.dms(SPACE),)
    assert in_dm.location.readers.audience is Audience.OWNER


@pytest.mark.parametrize("address", [at("nowhere"), replace(at("staff"), space="other")])
async def test_it_knows_no_place_outside_the_demo(address):
    adapter = SandboxAdapter()
    assert await adapter.obstacle(at("staff")) is None

    assert (await adapter.locate(address)).kind is Conversation.UNKNOWN
    assert await adapter.obstacle(address)
    with pytest.raises(Rejected):
        await adapter.send(address, POST)


async def test_ids_rise_while_the_clock_stands_still_and_across_a_restart(monkeypatch):
    monkeypatch.setattr(workspace.time, "time_ns", lambda: 1_700_000_000_999_998_000)
    adapter = SandboxAdapter()
    ids = [await adapter.send(at("staff"), POST) for _ in range(3)]
    monkeypatch.undo()
    ids.append(await SandboxAdapter().send(at("staff"), POST))

    assert ids == sorted(set(ids))


async def test_a_post_can_be_found_edited_and_deleted(sandbox):
    adapter, where = sandbox.adapter, at("staff")
    since = {"after": "0", "attempted_at": datetime.now(UTC)}
    assert await adapter.find(where, POST, **since) is None

    post = await adapter.send(where, POST)
    await adapter.edit(where, post, "**Changed**")
    assert await adapter.find(where, POST, **since) == post
    assert "<strong>Changed</strong>" in (await sandbox.seen_by())[0]["html"]

    await adapter.delete(where, post)
    await adapter.delete(where, post)
    assert await sandbox.seen_by() == []


async def test_the_bot_cannot_change_what_a_person_wrote(sandbox):
    message = await sandbox.send("mine")

    with pytest.raises(Rejected):
        await sandbox.adapter.edit(at("client-acme"), message, "yours")
    await sandbox.adapter.delete(at("client-acme"), message)

    assert [entry["text"] for entry in await sandbox.seen_by()] == ["mine"]


async def test_an_answer_to_a_thread_lost_in_a_restart_is_rejected(sandbox):
    thread = at("client-acme", await sandbox.send("@bulkhead hi"))
    await sandbox.adapter.send(thread, POST)

    with pytest.raises(Rejected):
        await SandboxAdapter().send(thread, POST)


async def test_history_is_what_people_said_in_that_thread(sandbox):
    opening = await sandbox.send("one")
    thread = at("client-acme", opening)
    await sandbox.adapter.send(thread, POST)
    await sandbox.send("another thread")
    await sandbox.send("two", thread=opening)
    last = await sandbox.send("three", thread=opening)

    async def texts(read, edge, limit):
        return [message.text for message in await read(thread, edge, limit)]

    assert await texts(sandbox.adapter.read_before, last, 5) == ["one", "two"]
    assert await texts(sandbox.adapter.read_before, last, 1) == ["two"]
    assert await texts(sandbox.adapter.read_before, last, 0) == []
    assert await texts(sandbox.adapter.read_after, opening, 5) == ["two", "three"]
    assert await texts(sandbox.adapter.read_after, opening, 1) == ["two"]


async def test_a_full_workspace_drops_its_oldest_thread(sandbox, monkeypatch):
    monkeypatch.setattr(workspace, "MAX_ENTRIES", 3)
    await sandbox.send("reply", thread=await sandbox.send("oldest"))
    await sandbox.send("newer")
    await sandbox.send("newest")

    assert [entry["text"] for entry in await sandbox.seen_by()] == ["newer", "newest"]

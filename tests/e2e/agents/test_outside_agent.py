import asyncio
import re
import tomllib
from pathlib import Path

import pytest
from a2a.types import Part, TaskState

from bulkhead.gateway.base import limits
from bulkhead.gateway.base.toml_file import BadFile
from bulkhead.gateway.operations.tenant_file.dump import dump
from tests.e2e.agents.sdk_agent import running_agent, served
from tests.e2e.delivery.support import forever, outcome, slack_only, texts, until
from tests.e2e.tools.steps import give, listener, press, said
from tests.e2e.world import TENANT

MANUAL = (Path(__file__).parents[3] / "docs/how-to/own-agent.md").read_text()


def name_agent(world, url):
    world.apply(f"""
        [profiles.own]
        persona = "You are our own."
        agent = {{ url = "{url}", headers = {{ Authorization = "Bearer ${{secret:TOKEN}}" }} }}
    """)


async def room_of(world, name):
    room = await world.channel("own", compartment=name)
    give(world, name, "TOKEN", f"{name}-token")
    return room


def dumped(world):
    with world.db.transaction(read_only=True) as tx:
        return dump(tx, tx.tenants.named(TENANT))[0]


@pytest.fixture
async def agent(world):
    async with running_agent() as made:
        name_agent(world, made.url)
        yield made
        await world.stop()


@slack_only
async def test_the_manuals_agent_answers(world, member):
    opened, url = listener()
    example, section = (
        re.search(rf"```{kind}\n(.*?)```", MANUAL, re.S)[1].replace("http://127.0.0.1:9000", url)
        for kind in ("python", "toml")
    )
    exec(example, names := {})
    world.apply(section)
    room = await world.channel("greeter", compartment="acme")
    give(world, "acme", "AGENT_TOKEN", "acme-token")

    async with served(names["app"], opened):
        asked = await world.send(member, room, "good morning")

    assert f"{member.name} said: good morning" in said(asked)
    assert not world.model.requests


async def test_each_compartment_and_conversation_is_kept_apart(world, member, agent):
    acme, globex = await room_of(world, "acme"), await room_of(world, "globex")
    await world.command(member, acme, "remember", text="The printer is on floor two")

    first = await world.send(member, acme, "Where is the printer?")
    await world.send(member, first.place, "And the stapler?")
    await world.send(member, globex, "Where is the printer?")
    await world.command(member, first.place, "reset")
    await world.send(member, first.place, "Hello again")

    one, two, other, afresh = agent.asked
    assert texts(first)[0] == "Served." and "You are our own." in one.instructions
    assert one.speaker["name"] == member.name and one.speaker == two.speaker
    assert "floor two" in str(one.conversation) and "Served." in str(two.conversation)
    assert (one.credential, other.credential) == ("Bearer acme-token", "Bearer globex-token")
    assert one.context == two.context and len({one.context, other.context, afresh.context}) == 3
    assert "floor two" not in str(other) and "stapler" not in str(other)
    assert other.speaker["id"] != one.speaker["id"]
    walls = str(await world.command(world.admin, acme, "walls"))
    assert agent.url.removeprefix("http://") in walls


@slack_only
@pytest.mark.parametrize(
    ("binding", "version", "streams"),
    [("JSONRPC", "1.0", False), ("HTTP+JSON", "1.0", True), ("JSONRPC", "0.3", True)],
)
async def test_other_ways_to_speak_the_protocol(world, member, agent, binding, version, streams):
    (interface,) = agent.card.supported_interfaces
    interface.protocol_binding, interface.protocol_version = binding, version
    agent.card.capabilities.streaming = streams

    @agent.does
    async def work(task):
        await task.start_work()
        if not streams:
            await until(lambda: agent.paths.count("/") > 1)
        await task.add_artifact([Part(text="Two are open.")])
        await task.requires_input(task.new_agent_message([Part(text="Which one?")]))

    asked = await world.send(member, await room_of(world, "acme"))

    assert texts(asked) == ["Two are open.\n\nWhich one?"]


async def test_its_stream_and_files_are_delivered_without_the_secret(
    world, member, agent, streaming
):
    go_on = asyncio.Event()

    @agent.does
    async def work(task):
        await task.add_artifact([Part(text="First, with acme-to")], "a")
        await go_on.wait()
        await task.add_artifact([Part(text="ken, then last.")], "a", append=True)
        report = Part(raw=b"by acme-token", filename="../report.txt")
        await task.add_artifact([report, Part(url=f"{agent.url}/file", filename="more.txt")])
        await task.complete(task.new_agent_message([Part(text="Done")]))

    asked = await world.say(member, await room_of(world, "acme"))
    await until(lambda: "First, with" in said(asked))
    go_on.set()

    assert (await outcome(asked))[0].replace("\\", "") == "First, with [secret], then last."
    uploads = {file.name: file.data for post in asked.posts for file in post.files}
    assert uploads == {".._report.txt": b"by [secret]", "more.txt": b"fetched"}
    assert not world.chat.saw("acme-to")


@slack_only
async def test_no_file_is_lost_in_silence(world, member, agent, monkeypatch):
    monkeypatch.setattr(limits, "FILES_IN_A_MESSAGE", 4)
    monkeypatch.setattr(limits, "FILE_BYTES", 10)
    files = [
        ("3-a.txt", b"first"),
        ("a.txt", b"second"),
        ("a.txt", b"third"),
        ("large.txt", b"over the limit"),
        ("surplus.txt", b"fifth"),
    ]

    @agent.does
    async def work(task):
        await task.add_artifact([Part(filename=name, raw=content) for name, content in files])
        await task.complete()

    asked = await world.send(member, await room_of(world, "acme"))

    uploads = [file.data for post in asked.posts for file in post.files]
    assert uploads == [b"first", b"second", b"third"]
    assert "could not attach" in said(asked) and "large.txt" in said(asked)
    assert "4 files at most" in said(asked)


@slack_only
async def test_it_cannot_send_a_request_to_another_host(world, member, agent):
    room = await room_of(world, "acme")
    async with running_agent() as other:

        @agent.does
        async def work(task):
            urls = [f"{other.url}/file", f"{agent.url}/moved?to={other.url}/file"]
            await task.add_artifact([Part(url=url, filename="far.txt") for url in urls])
            await task.complete()

        with_files = said(await world.send(member, room))
        agent.card.supported_interfaces[0].url = other.url
        with_card = said(await world.send(member, room))

    assert f"{other.url}/file" in with_files and "could not fetch" in with_files
    assert "its card offers no" in with_card
    assert other.paths == []


async def test_its_steps_are_shown_and_stop_cancels_its_task(world, member, agent, steps_shown):
    @agent.does
    async def work(task):
        doing = task.new_agent_message([Part(text="Reading the ledger")])
        await task.update_status(TaskState.TASK_STATE_WORKING, doing)
        await forever()

    asked = await world.say(member, await room_of(world, "acme"))
    await until(lambda: "Reading the ledger" in said(asked))
    await press(world, member, asked.posts[0], "Stop")

    assert agent.cancelled == [agent.asked[0].context]
    assert "Stopped." in texts(asked) and "ledger" not in said(asked)


@slack_only
async def test_a_failure_costs_that_turn_alone(world, member, agent, monkeypatch):
    room, bare = await room_of(world, "acme"), await world.channel("own")
    serve = agent.work

    async def fail(task):
        await task.failed(task.new_agent_message([Part(text="its own words")]))

    async def flood(task):
        await task.add_artifact([Part(text="word " * 2_000)])
        await task.complete()

    monkeypatch.setattr(limits, "AGENT_BYTES", 8_000)
    for work in (fail, flood):
        agent.does(work)
        assert "could not get an answer" in said(await world.send(member, room))
    assert "secret set TOKEN" in said(await world.send(member, bare))
    assert len(agent.asked) == 2 and not world.chat.saw("its own words")

    agent.does(lambda task: task.requires_auth())
    assert "wants further credentials" in said(await world.send(member, room))

    async with running_agent() as gone:
        name_agent(world, gone.url)
    assert "could not get an answer" in said(await world.send(member, room))

    name_agent(world, agent.url)
    agent.does(serve)
    assert texts(await world.send(member, room)) == ["Served."]


@slack_only
async def test_a_slow_agent_delays_nobody_and_a_crash_asks_it_again(world, member, agent):
    serve = agent.work
    agent.does(lambda task: forever())
    slow = await world.say(member, await room_of(world, "acme"))
    await until(lambda: agent.asked)

    other = await world.say(member, await world.channel())
    await until(lambda: other.answers)
    agent.does(serve)
    await world.restart()

    await until(lambda: "Served." in texts(slow))
    await world.settled()
    first, again = agent.asked
    assert (first.id, first.context) == (again.id, again.context)
    assert texts(slow) == ["Served."]


@slack_only
async def test_only_the_file_names_an_agent(world, member, agent):
    room = await room_of(world, "acme")
    await world.command(world.admin, room, "profile edit", name="own", persona="Be brief.")
    assert texts(await world.send(member, room)) == ["Served."]
    assert tomllib.loads(dumped(world))["profiles"]["own"]["agent"]["url"] == agent.url
    for bad in (
        '{ url = "ftp://127.0.0.1" }',
        '{ url = "http://${var:HOST}" }',
        '{ url = "http://127.0.0.1", core = "a:b" }',
        '{ url = "http://127.0.0.1", headers = { Key = "${secret:small}" } }',
        '{ core = "no factory" }',
    ):
        with pytest.raises(BadFile, match=r"profiles\.own\.agent"):
            world.apply(f"profiles.own.agent = {bad}")

    world.apply("profiles.own.agent = {}")
    await world.command(world.admin, room, "profile revert", name="own", version="1")

    await world.ask(member, room)
    assert len(agent.asked) == 1

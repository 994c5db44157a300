import asyncio
from types import SimpleNamespace

from bulkhead.adapters.protocol import Post
from bulkhead.adapters.sandbox.demo import SPACE
from bulkhead.routing.bindings import State
from bulkhead.routing.decisions import Link, Reason, Refused, Routed
from bulkhead.routing.places import Place
from tests.adapters.sandbox.rig import at, next_event

ACME = Place.of_channel(SPACE, "client-acme")


async def test_the_first_event_lists_the_persons_channels_and_the_commands(sandbox):
    directory = (await next_event(await sandbox.watch("guest")))["directory"]

    channels = [channel["id"] for channel in directory["channels"]]
    assert channels == ["client-acme", "client-globex", "client-initech", "random", "dm-guest"]
    assert [command["verb"] for command in directory["commands"]] == ["bind"]


async def test_later_events_carry_only_what_changed(sandbox):
    await sandbox.send("already there")
    stream = await sandbox.watch()
    await next_event(stream)

    post = await sandbox.adapter.send(at("staff"), Post(key="k", text="new"))
    assert [entry["id"] for entry in (await next_event(stream))["changed"]] == [post]

    await sandbox.adapter.delete(at("staff"), post)
    assert await next_event(stream) == {"removed": [post]}


async def test_people_see_only_the_channels_they_are_in(sandbox):
    for channel in ("client-acme", "staff", "dm-member"):
        await sandbox.send("hello", channel=channel)

    async def channels(person):
        return [entry["channel"] for entry in await sandbox.seen_by(person)]

    assert await channels("member") == ["client-acme", "staff", "dm-member"]
    assert await channels("admin") == ["client-acme", "staff"]
    assert await channels("guest") == ["client-acme"]


async def test_a_routed_message_shows_its_scope_chain_and_context(sandbox):
    await sandbox.send("@bulkhead hi")
    (message,) = sandbox.gateway.messages
    scope = SimpleNamespace(
        binding=ACME,
        compartment=SimpleNamespace(name="acme", owner=None),
        profile=SimpleNamespace(name="support", version=2),
    )
    chain = (Link(ACME, State.ACTIVE), Link(Place.whole(SPACE), State.INHERITS))

    sandbox.adapter.decided(message, Routed(scope, chain), "Served.")
    sandbox.adapter.reported(message.address, message.id, "**2** turns")

    route = (await sandbox.seen_by())[0]["route"]
    assert route["scope"] == {"compartment": "acme", "profile": "support", "version": 2}
    assert route["chain"] == [
        {"name": "#client-acme", "state": "active", "chosen": True},
        {"name": "space", "state": "inherits", "chosen": False},
    ]
    assert "<strong>2</strong> turns" in route["context_html"]


async def test_a_refused_message_shows_why(sandbox):
    await sandbox.send("@bulkhead hi")
    (message,) = sandbox.gateway.messages

    sandbox.adapter.decided(message, Refused(Reason.CLOSED), "Off in <#client-acme>.")

    route = (await sandbox.seen_by())[0]["route"]
    assert (route["outcome"], route["reason"], route["scope"]) == ("refused", "closed", None)
    assert route["explanation_html"] == "<p>Off in #client-acme.</p>\n"


async def test_work_shows_while_it_lasts(sandbox):
    message = await sandbox.send("@bulkhead hi")

    async with sandbox.adapter.working(at("client-acme", message), message):
        assert (await sandbox.seen_by())[0]["working"]
    assert not (await sandbox.seen_by())[0]["working"]


async def test_only_the_bots_markdown_becomes_markup(sandbox):
    text = "**bold** <b>tag</b>"
    await sandbox.send(text)
    await sandbox.adapter.send(at("client-acme"), Post(key="k", text=text))

    persons, bots = await sandbox.seen_by()
    assert (persons["text"], persons.get("html")) == (text, None)
    assert bots["html"] == "<p><strong>bold</strong> &lt;b&gt;tag&lt;/b&gt;</p>\n"


async def test_shutdown_ends_an_open_stream(sandbox):
    stream = await sandbox.watch()
    await next_event(stream)

    await sandbox.client.app.shutdown()

    async with asyncio.timeout(10):
        assert (await stream.content.read()).strip() == b""

import pytest

from bulkhead.adapters.sandbox import visitor
from bulkhead.adapters.sandbox.requests import MAX_TEXT
from tests.adapters.sandbox.rig import at


@pytest.mark.parametrize(
    ("typed", "text", "mentions_bot", "addresses_other"),
    [
        ("@bulkhead hello", "hello", True, False),
        ("hello @Bulkhead", "hello", True, False),
        ("@bulkhead你好", "你好", True, False),
        ("@bulkhead !why", "!why", True, False),
        ("@guest see #staff.", "<@guest> see <#staff>.", False, True),
        ("ask @Admin", "ask <@admin>", False, False),
        ("me@bulkhead.example @bulkheads", "me@bulkhead.example @bulkheads", False, False),
        (
            "https://example.com/#staff #staffing",
            "https://example.com/#staff #staffing",
            False,
            False,
        ),
        ("@gueſt", "@gueſt", False, False),
        ("/usr/bin is a folder", "/usr/bin is a folder", False, False),
    ],
)
async def test_mentions_arrive_as_on_any_platform(
    sandbox, typed, text, mentions_bot, addresses_other
):
    await sandbox.send(typed)

    (message,) = sandbox.gateway.messages
    assert message.text == text
    assert (message.mentions_bot, message.addresses_other) == (mentions_bot, addresses_other)


async def test_a_reply_names_its_thread_and_its_author(sandbox):
    opening = await sandbox.send("first")
    await sandbox.send("second", "guest", thread=opening)

    first, second = sandbox.gateway.messages
    assert (first.address, first.opens_thread) == (at("client-acme"), True)
    assert (second.address, second.opens_thread) == (at("client-acme", opening), False)
    assert (first.author, second.author) == ("member", "guest")


async def test_a_message_that_is_not_accepted_is_sent_again(sandbox, monkeypatch):
    monkeypatch.setattr(visitor, "DELIVERY_DELAYS", (0, 0, 0))
    sandbox.gateway.failures = 1

    await sandbox.send("hello")

    first, again = sandbox.gateway.messages
    assert first == again
    assert [entry["route"] for entry in await sandbox.seen_by()] == [None]


async def test_a_message_that_is_never_accepted_says_so(sandbox, monkeypatch):
    monkeypatch.setattr(visitor, "DELIVERY_DELAYS", (0, 0, 0))
    sandbox.gateway.failures = 3

    await sandbox.send("hello")

    assert (await sandbox.seen_by())[0]["route"]["outcome"] == "undelivered"


@pytest.mark.parametrize(
    "wrong",
    [
        {"text": "  \n"},
        {"text": "x" * (MAX_TEXT + 1)},
        {"text": "\ud800"},
        {"text": 7},
        {"text": "/giphy cats"},
        {"person": "nobody"},
        {"channel": "a/b"},
        {"channel": "dm-admin"},
        {"channel": "staff", "person": "guest"},
        {"thread": "../1"},
        {"space": "slack:T0001"},
    ],
)
async def test_bad_input_is_explained_and_goes_no_further(sandbox, wrong):
    response = await sandbox.post("send", **{"channel": "client-acme", "text": "hi", **wrong})

    assert response.status == 400
    assert (await response.json())["error"]
    assert sandbox.gateway.messages == sandbox.gateway.invocations == []


async def test_a_thread_hangs_only_from_a_top_level_message_of_its_channel(sandbox):
    opening = await sandbox.send("opening")
    reply = await sandbox.send("reply", thread=opening)
    private = await sandbox.send("/bulkhead help")
    direct = await sandbox.send("direct", channel="dm-member")

    for channel, thread in [
        ("client-globex", opening),
        ("client-acme", reply),
        ("client-acme", private),
        ("dm-member", direct),
    ]:
        assert (await sandbox.post("send", channel=channel, thread=thread, text="x")).status == 400


async def test_nothing_is_taken_before_the_gateway_runs(sandbox):
    sandbox.adapter.receiver = None

    assert (await sandbox.post("send", channel="staff", text="hi")).status == 503
    assert (await sandbox.watch()).status == 503

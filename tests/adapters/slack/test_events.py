"""What reaches the gateway, and when Slack is told so."""

import logging
from dataclasses import replace

import pytest
from structlog.testing import capture_logs

from bulkhead.adapters.changes import (
    ChannelRenumbered,
    Happening,
    MessageDeleted,
    MessageEdited,
    PlaceChanged,
)
from bulkhead.adapters.protocol import Post
from bulkhead.routing.places import Place
from tests.adapters.slack.harness import address_of, deliver, handled, space_of
from tests.rig import until


async def test_a_message_is_read_from_its_event_alone(slack, gateway, ann):
    calls = len(slack.calls)

    said = await slack.say(ann, slack.general, "is 1 < 2?", files={"plan.pdf": b"%PDF"})
    await handled(slack)

    message = gateway.messages[0]
    assert message.address == address_of(slack, slack.general)
    assert (message.id, message.author, message.text) == (said.id, ann.id, "is 1 < 2?")
    assert message.mentions_bot and message.opens_thread and not message.addresses_other
    assert [attachment.name for attachment in message.attachments] == ["plan.pdf"]
    assert message.sent_at.timestamp() == pytest.approx(float(said.id), abs=1e-3)
    assert len(slack.calls) == calls


async def test_a_reply_and_a_broadcast_belong_to_their_thread(slack, gateway, ann):
    thread = await slack.open_thread(slack.general)
    said = await slack.say(ann, thread, f"{slack.mention(slack.owner)} see this", mention=False)
    broadcast = {"subtype": "thread_broadcast", "channel": slack.general.id, "ts": slack.new_ts()}
    await slack.emit(slack.wire.message(said) | broadcast)
    await handled(slack)

    _, reply, shouted = gateway.messages
    assert reply.address == shouted.address == address_of(slack, thread)
    assert reply.addresses_other and not reply.mentions_bot and not reply.opens_thread


@pytest.mark.parametrize("mention_first", [False, True])
async def test_f8a_every_event_of_one_mention_is_one_message(slack, gateway, ann, mention_first):
    slack.mention_first = mention_first

    await slack.redeliver(await slack.say(ann, slack.general, "hello"))
    await handled(slack)

    assert len(gateway.messages) == 4
    assert len({replace(m, may_lack_files=False) for m in gateway.messages}) == 1


async def test_an_outsiders_message_belongs_to_our_workspace(slack, gateway):
    shared = slack.add_channel("partners", "shared")

    await slack.say(slack.add_user("pat", external=True), shared, "hello", mention=False)
    await handled(slack)

    assert slack.envelopes[0].payload["team_id"] != slack.id
    assert gateway.messages[0].address == address_of(slack, shared)


async def test_an_event_for_another_installation_is_dropped(slack, gateway, ann):
    await slack.dm(ann, "hello")
    ours = slack.envelopes[0].payload

    await deliver(slack, "events_api", ours | {"authorizations": [{"team_id": "T0ELSEWHERE"}]})

    assert len(gateway.messages) == 1


async def test_f10_only_people_reach_the_gateway(slack, adapter, gateway, ann):
    here = address_of(slack, slack.general)
    event = {"type": "message", "channel": slack.general.id, "text": slack.mention(slack.bot)}

    other = await slack.say(slack.add_user("otherbot", bot=True), slack.general, "hello")
    await slack.edit(other, "hello again")
    await slack.delete(other)
    ours = await adapter.send(here, Post(key="k", text="an answer"))
    await adapter.edit(here, ours, "a longer answer")
    await adapter.delete(here, ours)
    for sender in (
        {"subtype": "bot_message", "bot_id": "B0WEBHOOK"},
        {"user": slack.bot.id},
        {"user": "USLACKBOT"},
        {"user": ann.id, "subtype": "channel_join"},
    ):
        await slack.emit(event | sender | {"ts": slack.new_ts()})
    await slack.say(ann, slack.general, "a person", mention=False)
    await handled(slack)

    assert [message.text for message in gateway.messages] == ["a person"]
    edited, deleted = gateway.changes  # Another app's post may be the root of a thread.
    assert edited.message.id == deleted.id == other.id and not edited.message.mentions_bot


async def test_a_mention_edited_in_keeps_the_messages_key(slack, gateway, ann):
    said = await slack.say(ann, slack.general, "anyone?", mention=False)
    await slack.edit(said, f"{slack.mention(slack.bot)} anyone?")
    await handled(slack)

    before, after = gateway.messages
    assert after.key == before.key and after.mentions_bot
    assert gateway.changes == [MessageEdited(replace(after, may_lack_files=False))]


@pytest.mark.parametrize("earlier", [{}, {"edited": {"user": "U1", "ts": "1700000000.000000"}}])
async def test_f8b_a_links_preview_is_no_rewording(slack, gateway, ann, earlier):
    said = await slack.say(ann, slack.general, "see https://example.com", mention=False)
    before = slack.wire.message(said) | earlier
    change = {"type": "message", "subtype": "message_changed", "channel": slack.general.id}

    unfurled = before | {"attachments": [{"title": "Example"}]}
    await slack.emit(change | {"message": unfurled, "previous_message": before})
    await handled(slack)

    (change,) = gateway.changes
    assert len(gateway.messages) == 1 and not change.reworded
    assert [quote.text for quote in change.message.quotes] == ["Example"]


async def test_a_deleted_opening_post_arrives_as_a_tombstone(slack, gateway):
    stone = {"subtype": "tombstone", "user": "USLACKBOT", "ts": "1700000000.000100"}
    change = {"type": "message", "subtype": "message_changed", "channel": slack.general.id}

    await slack.emit(change | {"message": stone, "previous_message": []})
    await handled(slack)

    assert gateway.changes == [MessageDeleted(address_of(slack, slack.general), stone["ts"])]


@pytest.mark.parametrize(
    ("event", "what"),
    [
        ({"type": "channel_archive"}, Happening.ARCHIVED),
        ({"type": "group_archive"}, Happening.ARCHIVED),
        ({"type": "channel_unarchive"}, Happening.UNARCHIVED),
        ({"type": "group_unarchive"}, Happening.UNARCHIVED),
        ({"type": "channel_deleted"}, Happening.DELETED),
        ({"type": "group_deleted"}, Happening.DELETED),
        ({"type": "channel_shared"}, Happening.READERS_CHANGED),
        ({"type": "channel_unshared"}, Happening.READERS_CHANGED),
        ({"type": "message", "subtype": "channel_convert_to_public"}, Happening.READERS_CHANGED),
        ({"type": "message", "subtype": "channel_convert_to_private"}, Happening.READERS_CHANGED),
    ],
)
async def test_a_channels_change_is_reported_and_evicts_it(slack, adapter, gateway, event, what):
    here = address_of(slack, slack.general)
    assert not (await adapter.locate(here)).readers.private
    slack.general.kind = "private"

    await slack.emit(event | {"channel": slack.general.id})
    await handled(slack)

    assert gateway.changes == [PlaceChanged(Place.of_channel(space_of(slack), here.channel), what)]
    assert (await adapter.locate(here)).readers.private


async def test_a_channels_new_id_is_reported(slack, gateway):
    await slack.emit({"type": "channel_id_changed", "old_channel_id": "G1", "new_channel_id": "C1"})
    await handled(slack)

    assert gateway.changes == [ChannelRenumbered(Place.of_channel(space_of(slack), "G1"), "C1")]


async def test_messages_are_handed_over_in_order_and_acknowledged_once_stored(slack, gateway, ann):
    gateway.gate.clear()
    for number in range(30):
        await slack.dm(ann, str(number))
    await until(lambda: len(gateway.messages) == 30)

    assert [message.text for message in gateway.messages] == [str(n) for n in range(30)]
    assert len(slack.unacked) == 30
    gateway.gate.set()
    await handled(slack)


async def test_what_could_not_be_stored_is_not_acknowledged(slack, gateway, ann):
    gateway.failure = OSError("the disk is full")
    await slack.dm(ann, "hello")
    await slack.emit({"type": "channel_archive", "channel": slack.general.id})
    await slack.emit({"type": "app_home_opened"})
    await until(lambda: slack.envelopes[-1].acked_at)
    assert slack.unacked == slack.envelopes[:2]

    gateway.failure = None
    await slack.redeliver()
    await handled(slack)
    assert len(gateway.messages) == len(gateway.changes) == 2


@pytest.mark.parametrize("fault", [{"channel": "C1/C2"}, {"ts": "soon"}, {"files": [None]}])
async def test_an_unreadable_event_is_acknowledged_and_stops_nothing(slack, gateway, ann, fault):
    event = {"type": "message", "channel": "C1", "user": ann.id, "ts": "1700000000.000100"}

    await slack.emit(event | fault)
    await slack.emit(event | {"text": "readable"})
    await handled(slack)

    assert [message.text for message in gateway.messages] == ["readable"]


async def test_no_log_line_holds_text_or_a_token(slack, adapter, gateway, ann, caplog):
    caplog.set_level(logging.DEBUG)
    with capture_logs() as ours:
        await slack.disconnect()
        await until(lambda: gateway.heard.count("connected") == 2)
        await adapter.send(address_of(slack, slack.general), Post(key="k", text="juniper"))
        await slack.slash(ann, slack.general, "bulkhead remember juniper")
        await deliver(
            slack, "interactive", {"type": "shortcut", "team_id": slack.id, "x": "juniper"}
        )
        gateway.failure = ValueError("cannot store juniper")
        await slack.dm(ann, "juniper")
        await until(lambda: any(line["event"] == "slack_not_acknowledged" for line in ours))

    logged = caplog.text + str(ours)
    assert not any(secret in logged for secret in ("juniper", slack.bot_token, slack.app_token))

"""An attachment is read however it is announced, and goes when its author removes it."""

import pytest

from bulkhead.gateway.engine.turns import late_files
from tests.databases import on_postgres_too
from tests.rig import Slack

FILES = {"pay.txt": b"Salary: eleventy", "menu.txt": b"Soup: mulligatawny"}


async def test_a_removed_attachment_goes_and_the_other_stays(world, member):
    chat, room = world.chat, await world.channel()
    turn = await world.ask(member, room, files=FILES)
    assert turn.saw("eleventy")

    before, gone = chat.wire.message(turn.message), turn.message.files.pop(0)
    after = chat.wire.message(turn.message)
    if isinstance(chat, Slack):
        after["files"].append({"id": gone.id, "mode": "tombstone"})
        change = {"type": "message", "subtype": "message_changed", "channel": room.id}
        await chat.emit(change | {"message": after, "previous_message": before})
    else:
        await chat.emit("MESSAGE_UPDATE", after | {"guild_id": chat.id})
    await world.settled()

    assert not world.stored("eleventy") and not world.stored("pay.txt")
    assert world.stored("mulligatawny") and len(turn.answers) == 1


@on_postgres_too
@pytest.mark.only("slack")
async def test_a_deleted_file_goes_from_every_compartment_that_has_it(world, member):
    chat = world.chat
    turn = await world.ask(member, await world.channel(), files=FILES)
    shared = turn.message.files[0]
    chat.post(member, await world.dm(member), {"text": "and this?"}, files=[shared])
    await world.settled()
    assert "eleventy" in world.model.requests[-1].last_user

    await chat.emit({"type": "file_deleted", "file_id": shared.id})
    await world.settled()

    assert not world.stored("eleventy") and world.stored("mulligatawny")


@pytest.mark.only("slack")
@pytest.mark.parametrize("second_event", ["in time", "never", "too late"])
async def test_a_mention_that_leaves_out_its_files(world, member, monkeypatch, second_event):
    chat, room, held = world.chat, await world.channel(), []
    announce = chat._announce

    def without_files(message, event, **how):
        if event["type"] == "app_mention":
            announce(message, {k: v for k, v in event.items() if k != "files"}, **how)
        elif message.files and second_event != "in time":
            held.append(event)
        else:
            announce(message, event, **how)

    chat.mention_first = True
    monkeypatch.setattr(chat, "_announce", without_files)
    monkeypatch.setattr(late_files, "_WAIT_SECONDS", 60 if second_event == "in time" else 0)
    if second_event != "never":
        chat.fail("conversations.replies", 200, error="access_denied", times=100)

    turn = await world.ask(member, room, files=FILES)

    assert turn.saw("eleventy") == (second_event != "too late")
    if second_event == "too late":
        announce(turn.message, held[0], original=False)
        await world.settled()
        assert "Please send them again" in turn.posts[-1].text


async def test_an_older_encoding_is_reported_ahead_of_the_answer(world, member):
    files = {"prices.csv": "lamp,£40".encode("cp1252")}

    turn = await world.ask(member, await world.channel(), files=files)

    notice, answer = turn.posts
    assert "prices.csv" in notice.text and "save it as UTF-8" in notice.text
    assert turn.answer in answer.text and not turn.saw("lamp")

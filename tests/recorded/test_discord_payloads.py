"""Plays recorded Discord events to the adapter, and compares the result with their index.

`BULKHEAD_PAYLOADS` names the folder that holds `index.json`.
"""

import json
import os
from pathlib import Path

import pytest

from bulkhead.adapters.changes import MessageEdited, PlaceChanged, SpaceChanged
from bulkhead.adapters.commands import Via
from bulkhead.routing.envelopes import Address
from bulkhead.routing.ids import Platform
from tests.adapters.discord.harness import started
from tests.rig import Channel, Discord, Role, User

FOLDER = Path(os.environ["BULKHEAD_PAYLOADS"])
ENTRIES = [
    entry
    for entry in json.loads((FOLDER / "index.json").read_text())["payloads"]
    if entry["file"].startswith("discord/")
]
PARSEABLE = [entry for entry in ENTRIES if entry.get("discord_py_parses", True)]
UNPARSEABLE = [entry for entry in ENTRIES if entry not in PARSEABLE]
NOTHING = dict.fromkeys(("workspace_id", "channel_id", "thread_id", "user_id", "conversation"))


def name_of(entry):
    return Path(entry["file"]).stem


def frame_of(entry):
    return json.loads((FOLDER / entry["file"]).read_text())


def world_of(entry, frame):
    """A double with the recording's server, bot and channel, and the threads its context names."""
    chat, context, data = Discord(), entry.get("context", {}), frame["d"]
    chat.id = data["id"] if frame["t"] == "GUILD_DELETE" else data.get("guild_id", chat.id)
    chat.everyone.id = chat.id
    chat.bot_role = Role(context.get("bot_role_id", chat.bot_role.id), "bulkhead")
    chat.roles = {role.id: role for role in (chat.everyone, chat.bot_role)}
    bot_id = context.get("bot_user_id", chat.bot.id)
    chat.bot = chat.users[bot_id] = User(bot_id, "bulkhead", bot=True, roles=[chat.bot_role])

    def channel(channel_id):
        return chat.channels.setdefault(channel_id, Channel(channel_id, "recorded", "public"))

    parents = dict(context.get("thread_parents", {}))
    if "thread_metadata" in data.get("channel", {}):
        parents[data["channel_id"]] = data["channel"]["parent_id"]
    for thread, parent in parents.items():
        chat.channels[thread] = Channel(
            thread, "a thread", "thread", channel(parent), archived=True
        )
    if frame["t"] == "THREAD_CREATE":
        channel(data["parent_id"])
    elif frame["t"] == "CHANNEL_DELETE":
        channel(data["id"])
    elif "guild_id" in data:
        channel(data["channel_id"])
    return chat


async def located(bot, kind, address, user):
    here = await bot.adapter.locate(address)
    return {
        "kind": kind,
        "workspace_id": here.space and here.space.id,
        "channel_id": here.channel,
        "thread_id": here.thread,
        "user_id": user,
        "conversation": here.kind,
    }


async def outcome(bot, frame):
    """What the adapter made of an event, in the index's terms."""
    gateway = bot.gateway
    match gateway.messages + gateway.invocations + gateway.changes:
        case [message] if gateway.messages:
            return await located(bot, "message", message.address, message.author)
        case [invocation] if gateway.invocations:
            kind = "command" if invocation.via is Via.SLASH else "action"
            return await located(bot, kind, invocation.address, invocation.user)
        case [PlaceChanged(place)]:
            ids = {"workspace_id": place.space.id, "channel_id": place.channel}
            return (
                NOTHING | ids | {"kind": "lifecycle", "conversation": place.channel and "channel"}
            )
        case [SpaceChanged(space)]:
            return NOTHING | {"kind": "lifecycle", "workspace_id": space.id}
        case [] if frame["t"] == "THREAD_CREATE":
            # The double knows nothing of this thread, so only the event can have placed it.
            thread = Address(Platform.DISCORD, frame["d"]["guild_id"], frame["d"]["id"])
            return await located(bot, "lifecycle", thread, None)
        case [] | [MessageEdited()]:  # The index counts an edit as ignored: it starts no turn.
            return NOTHING | {"kind": "ignore"}
        case heard:
            raise AssertionError(f"one event became {heard}")


def test_the_index_names_every_file():
    files = {f"discord/{path.name}" for path in (FOLDER / "discord").glob("*.json")}

    assert files and files == {entry["file"] for entry in ENTRIES}


@pytest.mark.parametrize("entry", PARSEABLE, ids=name_of)
async def test_a_payload_gives_the_result_in_its_index(entry):
    frame = frame_of(entry)
    async with world_of(entry, frame) as chat, started(chat) as bot:
        await bot.connected()

        await chat.emit(frame["t"], frame["d"])
        await bot.caught_up()

        assert await outcome(bot, frame) == entry["expected"]
        addressed = name_of(entry) in ("mention", "role_mention")
        assert any(message.mentions_bot for message in bot.gateway.messages) == addressed


@pytest.mark.parametrize("entry", UNPARSEABLE, ids=name_of)
async def test_a_payload_that_discord_py_cannot_parse_is_passed_over(entry):
    frame = frame_of(entry)
    async with world_of(entry, frame) as chat, started(chat) as bot:
        await bot.connected()

        await chat.emit(frame["t"], frame["d"])
        await bot.caught_up()

        assert bot.gateway.invocations == []
        assert chat.gateway.resumes == 0

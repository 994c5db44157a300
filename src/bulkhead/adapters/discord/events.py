"""Hands discord.py's events to the gateway, in their order of arrival."""

from dataclasses import replace
from typing import Any

import discord
from cachetools import LRUCache

from bulkhead.adapters.changes import Change, MessageEdited
from bulkhead.adapters.discord.asking import Asking
from bulkhead.adapters.discord.changes import read_changes
from bulkhead.adapters.discord.channels import Channels
from bulkhead.adapters.discord.connection import Connection
from bulkhead.adapters.discord.interactions import answer
from bulkhead.adapters.discord.members import Members
from bulkhead.adapters.discord.messages import read_message, read_post
from bulkhead.adapters.discord.ratings import read_rating
from bulkhead.adapters.protocol import Receiver
from bulkhead.routing.envelopes import Message, Poster

_REMEMBERED = 10_000


class Events:
    def __init__(
        self, receiver: Receiver, connection: Connection, channels: Channels, members: Members
    ) -> None:
        self._receiver = receiver
        self._connection = connection
        self._channels = channels
        self._members = members
        self._asking = Asking(connection, receiver)
        # Hashes tell an edit from a pin, without keeping what anybody wrote.
        self._hashes: LRUCache[int, tuple[int, int]] = LRUCache(_REMEMBERED)

    def hear(self, event: str, args: tuple[Any, ...]) -> None:
        """Runs while the socket waits, so whatever takes time becomes a task."""
        match event, args:
            case "connect", []:
                self._receiver.connected_afresh()
            case "message", [message]:
                self._written(message)
            case "raw_message_edit", [raw]:
                self._updated(raw.message)
            case "interaction", [interaction]:
                self._interacted(interaction)
            case "raw_reaction_add" | "raw_reaction_remove", [raw]:
                if rated := read_rating(raw, self._connection.bot_id):
                    self._report(rated)
            case "raw_thread_update" | "raw_thread_delete", [raw]:
                self._channels.forget_thread(raw.thread_id)
            case "raw_member_remove", [raw]:
                self._members.forget(raw.guild_id, raw.user.id)
        for change in read_changes(event, args):
            self._report(change)

    def _written(self, source: discord.Message) -> None:
        message = read_message(source, self._connection.bot_id)
        if message is None:
            return
        self._channels.saw(source.channel)
        self._members.saw(source.author)
        self._hashes[source.id] = _hashes(source, message)
        self._connection.spawn(self._receiver.message(message), f"message {message.key}")

    def _updated(self, source: discord.Message) -> None:
        message = read_post(source, self._connection.bot_id)
        if message is None or message.poster is Poster.BULKHEAD:
            return
        before, now = self._hashes.get(source.id), _hashes(source, message)
        if before == now:
            return
        self._hashes[source.id] = now
        reworded = source.edited_at is not None and (before is None or before[0] != now[0])
        edited = replace(message, sent_at=source.edited_at or message.sent_at)
        self._report(MessageEdited(edited, reworded))

    def _interacted(self, interaction: discord.Interaction) -> None:
        self._channels.saw(interaction.channel)
        self._members.saw(interaction.user)
        self._connection.spawn(
            answer(interaction, self._receiver, self._asking), f"interaction {interaction.id}"
        )

    def _report(self, change: Change) -> None:
        self._connection.spawn(self._receiver.change(change), type(change).__name__)


def _hashes(source: discord.Message, message: Message) -> tuple[int, int]:
    """Of its text, and of what comes with it. A file's link is signed anew in each event."""
    return hash(source.content), hash((message.quotes, *(each.id for each in message.attachments)))

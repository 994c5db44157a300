"""Reads a conversation back. One that is gone or hidden has no history."""

from collections.abc import AsyncIterator, Set
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import discord

from bulkhead.adapters.discord.client import Client
from bulkhead.adapters.discord.connection import Connection
from bulkhead.adapters.discord.messages import quoted_by, read_message, read_post
from bulkhead.adapters.protocol import Post
from bulkhead.adapters.read_back import Missed
from bulkhead.routing.envelopes import Address, Message
from bulkhead.routing.ids import ChannelId, MessageId

_NONCE_HOLDS = timedelta(minutes=1)
"""Discord promises "a few minutes"."""
_MOST_SCANNED = 1000
"""Bots' messages included. Each hundred is one request."""


class History:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    async def read_after(self, address: Address, after: MessageId, limit: int) -> list[Message]:
        found: list[Message] = []
        async with self._reading(address) as client:
            async for source in _following(client, address, after):
                if message := read_message(source, client.bot_id):
                    found.append(message)
                if len(found) >= limit:
                    break
        return found[:limit]

    async def read_missed(self, address: Address, after: MessageId, limit: int) -> Missed:
        found: list[Message] = []
        scanned = 0
        async with self._reading(address) as client:
            async for source in _following(client, address, after):
                scanned += 1
                if message := read_message(source, client.bot_id):
                    found.append(message)
                if len(found) > limit:
                    break
        return Missed(found[:limit], whole=len(found) <= limit and scanned < _MOST_SCANNED)

    async def read_one(self, address: Address, message: MessageId) -> Message | None:
        async with self._reading(address) as client:
            source = await client.conversation(address).fetch_message(int(message))
            return read_message(source, client.bot_id)
        return None

    async def read_again(
        self, address: Address, messages: Set[MessageId]
    ) -> dict[MessageId, Message | None]:
        async with self._reading(address) as client:
            oldest, listed = min(map(int, messages)), dict[int, discord.Message]()
            async for source in client.conversation(address).history(limit=_MOST_SCANNED):
                listed[source.id] = source
                if source.id <= oldest:
                    break
            if not listed:
                return {}  # So it looks, too, without the right to read history.
            seen_from = min(listed) if len(listed) == _MOST_SCANNED else oldest
            found: dict[MessageId, Message | None] = {}
            for each in messages:
                if int(each) in listed:
                    if message := read_message(listed[int(each)], client.bot_id):
                        found[each] = message
                elif int(each) >= seen_from:
                    found[each] = None
            return found
        return {}

    async def read_before(self, address: Address, before: MessageId, limit: int) -> list[Message]:
        found: list[Message] = []
        async with self._reading(address) as client:
            newest_first = client.conversation(address).history(
                before=discord.Object(int(before)), limit=_MOST_SCANNED
            )
            async for source in newest_first:
                if message := _in_thread(source, client.bot_id):
                    found.append(message)
                if len(found) > limit:
                    # The opening post is what the thread is about, however long it has become.
                    found.pop()
                    oldest = client.conversation(address).history(limit=1, oldest_first=True)
                    first = [_in_thread(each, client.bot_id) async for each in oldest]
                    found += [each for each in first if each and each.opens_thread]
                    break
        return found[::-1]

    async def read_latest(self, address: Address, since: datetime, limit: int) -> list[Message]:
        found: list[Message] = []
        async with self._reading(address) as client:
            async for source in client.conversation(address).history(limit=_MOST_SCANNED):
                if source.created_at < since or len(found) >= limit:
                    break
                if message := read_message(source, client.bot_id):
                    found.append(message)
        return found[::-1]

    async def find(
        self, to: Address, post: Post, after: MessageId, attempted_at: datetime
    ) -> MessageId | None:
        if datetime.now(UTC) - attempted_at < _NONCE_HOLDS:
            return None  # Sending again returns the earlier message, if there is one.
        async with self._reading(to) as client:
            async for source in _following(client, to, after):
                if source.author.id == client.bot_id and _is_copy(source, post):
                    return MessageId(str(source.id))
        return None

    @asynccontextmanager
    async def _reading(self, address: Address) -> AsyncIterator[Client]:
        if address.space:
            # A mention of the bot's role can be told only once the server's roles have arrived.
            await self._connection.guild(address.space)
        async with self._connection.looking_up() as client:
            with suppress(discord.NotFound, discord.Forbidden):
                yield client


def _following(
    client: Client, address: Address, after: MessageId
) -> AsyncIterator[discord.Message]:
    return client.conversation(address).history(
        after=discord.Object(int(after)), oldest_first=True, limit=_MOST_SCANNED
    )


def _in_thread(source: discord.Message, bot_id: int) -> Message | None:
    """A thread made from a message begins with a pointer to it. That message stays where it is."""
    if source.id == source.channel.id:
        return read_post(source, bot_id)  # A forum post, which an app may have made.
    if source.type is not discord.MessageType.thread_starter_message:
        return read_message(source, bot_id)
    quoted = quoted_by(source)
    opening = read_post(quoted, bot_id) if quoted else None
    if opening is None or source.reference is None:
        return None
    # discord.py may put it in the thread, but its edits and its deletion will name the channel.
    channel = ChannelId(str(source.reference.channel_id))
    return replace(opening, address=replace(opening.address, channel=channel), opens_thread=True)


def _is_copy(source: discord.Message, post: Post) -> bool:
    """History leaves out the nonce, and Discord trims a message's ends."""
    answered = str(source.reference.message_id) if source.reference else None
    return source.content.strip() == post.text.strip() and answered in (None, post.answering)

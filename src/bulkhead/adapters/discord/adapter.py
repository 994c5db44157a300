"""Discord as the gateway sees it: an `Adapter`, with the capabilities of a real platform."""

import asyncio
from collections.abc import Collection, Sequence, Set
from contextlib import AbstractAsyncContextManager
from datetime import datetime

import discord

from bulkhead.adapters.commands import Button, Reply
from bulkhead.adapters.discord.activity import categories_in, written_in_since
from bulkhead.adapters.discord.addresses import space_of
from bulkhead.adapters.discord.channels import Channels, reads_alone
from bulkhead.adapters.discord.connection import Connection
from bulkhead.adapters.discord.events import Events
from bulkhead.adapters.discord.history import History
from bulkhead.adapters.discord.listing import cached_channels
from bulkhead.adapters.discord.markdown import DISCORD
from bulkhead.adapters.discord.members import Members
from bulkhead.adapters.discord.posts import Posts
from bulkhead.adapters.discord.tree import register
from bulkhead.adapters.discord.trial import try_calls
from bulkhead.adapters.errors import Rejected
from bulkhead.adapters.listing import ListedChannel
from bulkhead.adapters.markdown import render
from bulkhead.adapters.protocol import Post, Receiver
from bulkhead.adapters.read_back import Missed
from bulkhead.adapters.transfers import FileHosts
from bulkhead.adapters.trial import Trial
from bulkhead.routing.envelopes import Address, Attachment, Location, Message, Speaker
from bulkhead.routing.ids import CategoryId, ChannelId, MessageId, Platform, UserId
from bulkhead.routing.places import Place, Space

_FILE_ORIGINS = ("https://cdn.discordapp.com", "https://media.discordapp.net")
_SHORTEST_EDIT_INTERVAL = 1.2
"""A channel takes about five edits in five seconds."""
_EDITS_PER_SECOND = 20
"""Of the 50 requests a second that a bot may make in all."""


class DiscordAdapter:
    """Its calls work while `run` does. One made just after `run` starts waits for the log-in."""

    platform = Platform.DISCORD
    redelivers = False

    def __init__(
        self,
        token: str,
        api_url: str | None = None,
        gateway_url: str | None = None,
        shards: int | None = None,
    ) -> None:
        self._connection = Connection(token, api_url)
        self._gateway_url = gateway_url
        self._shards = shards
        self._channels = Channels(self._connection)
        self._members = Members(self._connection)
        self._posts = Posts(self._connection)
        self._history = History(self._connection)
        self._file_hosts = FileHosts((*_FILE_ORIGINS, *filter(None, [api_url])))

    async def run(self, receiver: Receiver) -> None:
        connection = self._connection
        events = Events(receiver, connection, self._channels, self._members)
        async with connection.opened(events.hear) as client:
            connection.spawn(register(connection, receiver.commands), "registering commands")
            await connection.listen(client, self._gateway_url, self._shards)

    async def run_without_events(self) -> None:
        async with self._connection.opened(lambda event, args: None):
            await asyncio.Future()

    async def is_connected(self) -> bool:
        return self._connection.is_live

    async def locate(self, address: Address, *, fresh: bool = False) -> Location:
        return await self._channels.locate(address, fresh=fresh)

    async def identify(self, space: Space, user: UserId, *, fresh: bool = False) -> Speaker:
        return await self._members.identify(space, user, fresh=fresh)

    async def try_calls(self, space: Space, bound: Collection[ChannelId], *, groups: bool) -> Trial:
        return await try_calls(self._connection, space, bound)

    async def channels(self, space: Space) -> list[ListedChannel]:
        return await cached_channels(self._connection, space)

    async def installed_in(self) -> set[Space]:
        return {space_of(guild_id) for guild_id in await self._connection.guild_ids()}

    async def reads_alone(self, channel: Address, user: UserId) -> bool:
        return await reads_alone(self._connection, channel, user)

    async def obstacle(self, address: Address) -> str | None:
        return await self._channels.obstacle(address)

    def render(self, markdown: str) -> list[str]:
        return render(markdown, DISCORD)

    async def send(self, to: Address, post: Post) -> MessageId:
        return await self._posts.send(to, post)

    async def open_thread(self, at: Address, message: MessageId, title: str) -> None:
        if not await self._channels.may_post_in_threads(at):
            raise Rejected("the bot could not post in a thread there")
        await self._posts.open_thread(at, message, title)

    async def find(
        self, to: Address, post: Post, *, after: MessageId, attempted_at: datetime
    ) -> MessageId | None:
        return await self._history.find(to, post, after, attempted_at)

    async def send_private(self, at: Address, user: UserId, reply: Reply) -> None:
        await self._posts.send_private(at, user, reply)

    async def write_to(self, space: Space, user: UserId, markdown: str) -> None:
        nowhere = Address(self.platform, None, ChannelId(user))  # Only buttons need an address.
        await self._posts.send_private(nowhere, user, Reply(markdown))

    def render_draft(self, markdown: str) -> list[str]:
        return self.render(markdown)

    def can_edit_to(self, text: str) -> bool:
        """A post is sent with its previews off, and an edit leaves them off."""
        return True

    def edit_allowance(self, at: Address) -> str:
        return self.platform

    def edit_interval(self, streams: int) -> float:
        return max(_SHORTEST_EDIT_INTERVAL, streams / _EDITS_PER_SECOND)

    async def edit(
        self, at: Address, message: MessageId, text: str, buttons: Sequence[Button] = ()
    ) -> None:
        await self._posts.edit(at, message, text)

    async def delete(self, at: Address, message: MessageId) -> None:
        await self._posts.delete(at, message)

    async def read_after(self, address: Address, after: MessageId, limit: int) -> list[Message]:
        return await self._history.read_after(address, after, limit)

    async def read_before(self, address: Address, before: MessageId, limit: int) -> list[Message]:
        return await self._history.read_before(address, before, limit)

    async def read_latest(self, address: Address, since: datetime, limit: int) -> list[Message]:
        return await self._history.read_latest(address, since, limit)

    async def conversations_since(self, space: Space, since: datetime) -> dict[Address, Location]:
        guild = await self._connection.guild(space.id)
        written_in = written_in_since(guild, since) if guild else []
        return {address: await self.locate(address) for address in written_in}

    async def categories(self, space: Space) -> dict[Place, CategoryId | None]:
        guild = await self._connection.guild(space.id)
        return categories_in(guild) if guild else {}

    async def read_missed(self, address: Address, after: MessageId, limit: int) -> Missed:
        return await self._history.read_missed(address, after, limit)

    async def read_one(self, address: Address, message: MessageId) -> Message | None:
        return await self._history.read_one(address, message)

    async def read_again(
        self, address: Address, messages: Set[MessageId]
    ) -> dict[MessageId, Message | None]:
        return await self._history.read_again(address, messages)

    def position_at(self, moment: datetime) -> MessageId:
        return MessageId(str(discord.utils.time_snowflake(moment)))

    async def download(self, attachment: Attachment, limit: int) -> bytes:
        content, _ = await self._file_hosts.get(attachment.handle, limit)
        return content

    async def upload(self, to: Address, key: str, name: str, content: bytes) -> None:
        await self._posts.upload(to, key, name, content)

    def working(self, at: Address, message: MessageId) -> AbstractAsyncContextManager[None]:
        return self._posts.typing(at)

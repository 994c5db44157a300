"""One Slack workspace, as the gateway sees it. `protocol` says what each method promises."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime
from functools import partial

from bulkhead.adapters.commands import Reply
from bulkhead.adapters.errors import LookupFailed, Misconfigured
from bulkhead.adapters.listing import ListedChannel
from bulkhead.adapters.markdown import SLACK, has_live_link, render
from bulkhead.adapters.protocol import TRUSTED_WITHOUT_EVENTS_SECONDS, Post, Receiver
from bulkhead.adapters.slack import blocks, scopes
from bulkhead.adapters.slack.api import Api, Declined
from bulkhead.adapters.slack.channels import Channels
from bulkhead.adapters.slack.chores import Chores
from bulkhead.adapters.slack.eyes import show_eyes
from bulkhead.adapters.slack.files import Files
from bulkhead.adapters.slack.history import History
from bulkhead.adapters.slack.listeners import Listeners
from bulkhead.adapters.slack.listing import Listing
from bulkhead.adapters.slack.people import People
from bulkhead.adapters.slack.readers import reads_alone
from bulkhead.adapters.slack.replies import Replies
from bulkhead.adapters.slack.socket_mode import Handler, SocketMode
from bulkhead.adapters.slack.tokens import socket_url
from bulkhead.adapters.slack.workspace import Workspace
from bulkhead.routing.envelopes import Address, Attachment, Location, Message, Speaker
from bulkhead.routing.ids import ChannelId, MessageId, Platform, UserId
from bulkhead.routing.places import Space

# A workspace may edit 50 times a minute in all. Drafts take 40, leaving some for final texts.
_SECONDS_PER_EDIT = 1.5
_PARTING_SECONDS = 0.5


class SlackAdapter:
    platform = Platform.SLACK
    redelivers = True

    def __init__(self, bot_token: str, app_token: str, api_url: str | None = None) -> None:
        self._app_token = app_token
        self._api = Api(bot_token, api_url)
        self._workspace = Workspace(self._api)
        self._channels = Channels(self._workspace)
        self._listing = Listing(self._workspace)
        self._people = People(self._workspace)
        self._history = History(self._workspace)
        self._files = Files(self._workspace)
        self._replies = Replies(self._workspace)
        self._socket = SocketMode(self._api.client.proxy)
        self._chores = Chores()
        self._without_events = False
        # A new connection tries the token, and ends the run if it is dead.
        self._api.on_dead_token = self._socket.reconnect

    # The connection

    async def run(self, receiver: Receiver) -> None:
        async with self._api.pooled() as session:
            try:
                await self._socket.run(
                    session, partial(self._prepare, receiver), partial(self._greet, receiver)
                )
            finally:
                # Time to show a command's reply, or to take a reaction off.
                await self._chores.stop(grace=_PARTING_SECONDS)

    async def run_without_events(self) -> None:
        async with self._api.pooled():
            self._without_events = True
            try:
                while True:
                    await asyncio.sleep(TRUSTED_WITHOUT_EVENTS_SECONDS)
                    self._channels.clear()
                    self._people.clear()
            finally:
                self._without_events = False
                await self._chores.stop(grace=_PARTING_SECONDS)

    async def is_connected(self) -> bool:
        if not self._without_events:
            return self._socket.is_connected
        try:
            await self._workspace.installation()
        except LookupFailed:
            return False
        return True

    async def _prepare(self, receiver: Receiver) -> tuple[str, Handler]:
        installation = await self._workspace.sign_in()
        if missing := scopes.missing(installation, scopes.REQUIRED):
            raise Misconfigured(scopes.how_to_add(missing))
        listeners = Listeners(
            installation=installation,
            receiver=receiver,
            channels=self._channels,
            people=self._people,
            replies=self._replies,
            chores=self._chores,
            recheck_tokens=self._socket.reconnect,
        )
        return await socket_url(self._api, self._app_token), listeners.handle

    def _greet(self, receiver: Receiver) -> None:
        # Whatever changed while we were away has not been announced.
        self._channels.clear()
        self._people.clear()
        receiver.connected_afresh()

    # Look-ups

    async def locate(self, address: Address, *, fresh: bool = False) -> Location:
        return await self._channels.locate(address, fresh=fresh)

    async def identify(self, space: Space, user: UserId, *, fresh: bool = False) -> Speaker:
        return await self._people.identify(space, user, fresh=fresh)

    async def channels(self, space: Space) -> list[ListedChannel]:
        return await self._listing.channels(space)

    async def installed_in(self) -> set[Space]:
        return {(await self._workspace.installation()).space}

    async def reads_alone(self, channel: Address, user: UserId) -> bool:
        return await reads_alone(self._workspace, self._channels, channel, user)

    async def obstacle(self, address: Address) -> str | None:
        return await self._channels.obstacle(address)

    async def read_after(self, address: Address, after: MessageId, limit: int) -> list[Message]:
        return await self._history.after(address, after, limit)

    async def read_before(self, address: Address, before: MessageId, limit: int) -> list[Message]:
        return await self._history.before(address, before, limit)

    async def read_latest(self, address: Address, since: datetime, limit: int) -> list[Message]:
        return await self._history.latest(address, self.position_at(since), limit)

    def position_at(self, moment: datetime) -> MessageId:
        return MessageId(f"{moment.timestamp():.6f}")

    async def find(
        self, to: Address, post: Post, *, after: MessageId, attempted_at: datetime
    ) -> MessageId | None:
        return await self._history.find(to, post.key, after)

    # Posts

    def render(self, markdown: str) -> list[str]:
        return render(markdown, SLACK)

    async def send(self, to: Address, post: Post) -> MessageId:
        posted = await self._workspace.write(
            "chat.postMessage",
            to,
            thread_ts=to.thread,
            metadata=blocks.metadata(post.key),
            **blocks.message(post.text, post.buttons, to),
            **blocks.NO_PREVIEWS,
        )
        return MessageId(posted["ts"])

    async def whisper(self, at: Address, user: UserId, reply: Reply) -> None:
        await self._replies.whisper(at, user, reply)

    async def write_to(self, space: Space, user: UserId, markdown: str) -> None:
        dm = Address(self.platform, space.id, ChannelId(user))  # Slack finds their DM by that.
        for text in self.render(markdown):
            await self._workspace.write("chat.postMessage", dm, text=text, **blocks.NO_PREVIEWS)

    @asynccontextmanager
    async def working(self, at: Address, message: MessageId) -> AsyncIterator[None]:
        answered = asyncio.Event()
        self._chores.start(show_eyes(self._workspace, at, message, answered))
        try:
            yield
        finally:
            answered.set()

    # Files

    async def download(self, attachment: Attachment, limit: int) -> bytes:
        return await self._files.download(attachment.handle, limit)

    async def upload(self, to: Address, key: str, name: str, content: bytes) -> None:
        await self._files.upload(to, name, content)

    # Edits

    def render_draft(self, markdown: str) -> list[str]:
        return render(markdown, SLACK, live_links=False)

    def can_edit_to(self, text: str) -> bool:
        """An edit has no switch for link previews."""
        return not has_live_link(text, SLACK)

    def edit_interval(self, streams: int) -> float:
        return _SECONDS_PER_EDIT * max(streams, 1)

    async def edit(self, at: Address, message: MessageId, text: str) -> None:
        # Metadata that is left out is kept. Unlike a post, an edit parses its text unless told not.
        await self._workspace.write("chat.update", at, ts=message, text=text, parse="none")

    async def delete(self, at: Address, message: MessageId) -> None:
        try:
            await self._workspace.write("chat.delete", at, ts=message)
        except Declined as error:
            if error.code != "message_not_found":
                raise

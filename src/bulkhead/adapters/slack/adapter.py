"""Slack, as the gateway sees it. `protocol` says what each method promises."""

import asyncio
from collections.abc import AsyncIterator, Collection, Sequence, Set
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from datetime import datetime
from functools import partial

from bulkhead.adapters.background import BackgroundTasks
from bulkhead.adapters.commands import Button, Reply
from bulkhead.adapters.errors import LookupFailed, RateLimited, Rejected
from bulkhead.adapters.grants import Grants
from bulkhead.adapters.listing import ListedChannel
from bulkhead.adapters.markdown import has_live_link, render
from bulkhead.adapters.protocol import TRUSTED_WITHOUT_EVENTS_SECONDS, Post, Receiver
from bulkhead.adapters.read_back import Missed
from bulkhead.adapters.slack import blocks, pieces, read_back
from bulkhead.adapters.slack.api import Api, Declined
from bulkhead.adapters.slack.channels import reads_alone
from bulkhead.adapters.slack.dispatch import Dispatch
from bulkhead.adapters.slack.http_mode import HttpMode
from bulkhead.adapters.slack.many_workspaces import ManyWorkspaces
from bulkhead.adapters.slack.markdown import SLACK
from bulkhead.adapters.slack.oauth import Installer
from bulkhead.adapters.slack.pieces import Piece
from bulkhead.adapters.slack.settings import SlackApp
from bulkhead.adapters.slack.socket_mode import SocketMode
from bulkhead.adapters.slack.streams import Streams
from bulkhead.adapters.slack.tokens import socket_url
from bulkhead.adapters.slack.trial import try_calls
from bulkhead.adapters.slack.wire import Json
from bulkhead.adapters.slack.working_status import show_working
from bulkhead.adapters.slack.workspace import UNTRIED_PAUSE
from bulkhead.adapters.slack.workspaces import Client, OneWorkspace, Workspaces
from bulkhead.adapters.trial import Trial
from bulkhead.routing.envelopes import (
    Address,
    Attachment,
    Audience,
    Conversation,
    Location,
    Message,
    Speaker,
    Standing,
)
from bulkhead.routing.ids import ChannelId, MessageId, Platform, RoleId, UserId
from bulkhead.routing.places import Space

# A workspace may edit 50 times a minute in all. Drafts take 40, leaving some for final texts.
_SECONDS_PER_EDIT = 1.5
_PARTING_SECONDS = 0.5


class SlackAdapter:
    platform = Platform.SLACK
    redelivers = True

    def __init__(self, app: SlackApp, grants: Grants | None = None) -> None:
        """With `grants`, any workspace may install the app."""
        self._app_token = app.app_token
        self._api = api = Api(app.bot_token, app.api_url)
        self.installer: Installer | None = None
        self._workspaces: Workspaces
        if grants:
            self._workspaces = many = ManyWorkspaces(api, app, grants)
            self.installer = Installer(api, app, grants, many.keep)
        else:
            self._workspaces = OneWorkspace(api, self._reconnect)
        self._tasks = BackgroundTasks()
        self._dispatch = Dispatch(api, app, self._workspaces, self._tasks, self.installer)
        self.http = HttpMode(self._dispatch.bolt) if app.uses_http else None
        self._transport = self.http or SocketMode(self._dispatch.bolt)
        self._without_events = False
        self._streams = Streams(self._write)

    # The connection

    async def run(self, receiver: Receiver) -> None:
        greet = partial(self._greet, receiver)
        async with self._api.pooled():
            try:
                if isinstance(self._transport, HttpMode):
                    await self._transport.run(self._workspaces.prepare, greet)
                else:
                    await self._transport.run(self._prepare_socket, greet)
            finally:
                self._dispatch.receiver = None
                # Time to show a command's reply, or to take a reaction off.
                await self._tasks.close(grace=_PARTING_SECONDS)

    async def run_without_events(self) -> None:
        async with self._api.pooled():
            self._without_events = True
            try:
                while True:
                    await asyncio.sleep(TRUSTED_WITHOUT_EVENTS_SECONDS)
                    self._workspaces.clear()
            finally:
                self._without_events = False
                await self._tasks.close(grace=_PARTING_SECONDS)

    async def is_connected(self) -> bool:
        if not self._without_events:
            return self._transport.is_connected
        return await self._workspaces.is_ready()

    async def _prepare_socket(self) -> str:
        await self._workspaces.prepare()
        return await socket_url(self._api, self._app_token)

    def _greet(self, receiver: Receiver) -> None:
        # Whatever changed while we were away has not been announced.
        self._workspaces.clear()
        receiver.connected_afresh()
        self._dispatch.receiver = receiver

    def _reconnect(self) -> None:
        self._transport.reconnect()

    # Whose token

    async def _reader(self, workspace: str | None) -> Client:
        if client := await self._workspaces.find(workspace):
            return client
        raise LookupFailed(f"no token for workspace {workspace}")

    async def _writer(self, at: Address) -> Client:
        try:
            client = await self._workspaces.find(at.space)
        except LookupFailed:
            raise RateLimited(UNTRIED_PAUSE) from None  # Nothing was sent, so try again.
        if client is None:
            raise Rejected(f"no token for workspace {at.space}")
        return client

    async def _write(self, method: str, at: Address, **arguments: object) -> Json:
        return await (await self._writer(at)).workspace.write(method, at, **arguments)

    # Look-ups

    async def locate(self, address: Address, *, fresh: bool = False) -> Location:
        client = await self._reader(address.space)
        here = await client.channels.locate(address, fresh=fresh)
        if here.kind is Conversation.UNKNOWN or here.readers.audience is not Audience.MEMBERS:
            return here
        return replace(here, has_guests=await client.guests.are_in(here.channel, fresh=fresh))

    async def identify(self, space: Space, user: UserId, *, fresh: bool = False) -> Speaker:
        return await (await self._reader(space.id)).people.identify(space, user, fresh=fresh)

    async def groups_of(self, space: Space, user: UserId) -> frozenset[RoleId]:
        return await (await self._reader(space.id)).people.groups_of(space, user)

    async def try_calls(self, space: Space, bound: Collection[ChannelId], *, groups: bool) -> Trial:
        return await try_calls((await self._reader(space.id)).workspace, bound, groups=groups)

    async def channels(self, space: Space) -> list[ListedChannel]:
        return await (await self._reader(space.id)).listing.channels(space)

    async def installed_in(self) -> set[Space]:
        return await self._workspaces.spaces()

    async def reads_alone(self, channel: Address, user: UserId) -> bool:
        client = await self._reader(channel.space)
        return await reads_alone(client.workspace, client.channels, channel, user)

    async def obstacle(self, address: Address) -> str | None:
        return await (await self._reader(address.space)).channels.obstacle(address)

    async def read_after(self, address: Address, after: MessageId, limit: int) -> list[Message]:
        return await (await self._reader(address.space)).history.after(address, after, limit)

    async def read_before(self, address: Address, before: MessageId, limit: int) -> list[Message]:
        return await (await self._reader(address.space)).history.before(address, before, limit)

    async def read_latest(self, address: Address, since: datetime, limit: int) -> list[Message]:
        client = await self._reader(address.space)
        return await client.history.latest(address, self.position_at(since), limit)

    async def conversations_since(self, space: Space, since: datetime) -> dict[Address, Location]:
        return await read_back.joined_conversations((await self._reader(space.id)).workspace)

    async def read_missed(self, address: Address, after: MessageId, limit: int) -> Missed:
        workspace = (await self._reader(address.space)).workspace
        return await read_back.read_missed(workspace, address, after, limit)

    async def read_one(self, address: Address, message: MessageId) -> Message | None:
        workspace = (await self._reader(address.space)).workspace
        return await read_back.read_one(workspace, address, message)

    async def read_again(
        self, address: Address, messages: Set[MessageId]
    ) -> dict[MessageId, Message | None]:
        workspace = (await self._reader(address.space)).workspace
        return await read_back.read_again(workspace, address, messages)

    def position_at(self, moment: datetime) -> MessageId:
        return MessageId(f"{moment.timestamp():.6f}")

    async def find(
        self, to: Address, post: Post, *, after: MessageId, attempted_at: datetime
    ) -> MessageId | None:
        history = (await self._reader(to.space)).history
        return await history.find(to, post.key, after, Piece.unpacked(post.text).streamed)

    # Posts

    def render(self, markdown: str) -> list[str]:
        return pieces.render_answer(markdown)

    async def send(self, to: Address, post: Post) -> MessageId:
        piece = Piece.unpacked(post.text)
        if started := await self._start_stream(to, post, piece):
            return started
        if piece.blocks:
            with suppress(Declined):  # Nothing was posted, and plain text always works.
                return await self._post(to, post, piece)
        return await self._post(to, post, Piece(piece.text))

    async def _start_stream(self, to: Address, post: Post, piece: Piece) -> MessageId | None:
        """Slack streams in a thread, to one reader, whose workspace must be named."""
        if not (piece.streamed and post.streamed_to and to.thread and to.space) or post.buttons:
            return None
        try:
            reader = await self.identify(Space(self.platform, to.space), post.streamed_to)
        except LookupFailed:
            return None
        if reader.standing is Standing.EXTERNAL:
            return None
        look = blocks.appearance(post.appearance)
        return await self._streams.start(to, reader.id, post.key, piece.streamed, **look)

    async def _post(self, to: Address, post: Post, piece: Piece) -> MessageId:
        try:
            posted = await self._write(
                "chat.postMessage",
                to,
                thread_ts=to.thread,
                metadata=blocks.metadata(post.key),
                **blocks.message(piece.text, post.buttons, to, piece.blocks),
                **blocks.appearance(post.appearance),
                **blocks.NO_PREVIEWS,
            )
        except Declined as error:
            if post.appearance and error.code == "missing_scope":
                return await self._post(to, replace(post, appearance=None), piece)
            raise
        return MessageId(posted["ts"])

    async def send_private(self, at: Address, user: UserId, reply: Reply) -> None:
        await (await self._writer(at)).replies.send_private(at, user, reply)

    async def write_to(self, space: Space, user: UserId, markdown: str) -> None:
        dm = Address(self.platform, space.id, ChannelId(user))  # Slack finds their DM by that.
        for text in render(markdown, SLACK):
            await self._write("chat.postMessage", dm, text=text, **blocks.NO_PREVIEWS)

    @asynccontextmanager
    async def working(self, at: Address, message: MessageId) -> AsyncIterator[None]:
        answered = asyncio.Event()
        self._tasks.start(show_working(self._write, at, message, answered))
        try:
            yield
        finally:
            answered.set()

    # Files

    async def download(self, attachment: Attachment, limit: int) -> bytes:
        workspace, _, file = attachment.handle.rpartition("/")
        return await (await self._reader(workspace)).files.download(file, limit)

    async def attachments_of(self, at: Address, message: MessageId) -> tuple[Attachment, ...]:
        return await (await self._reader(at.space)).files.attached_to(at, message)

    async def upload(self, to: Address, key: str, name: str, content: bytes) -> None:
        await (await self._writer(to)).files.upload(to, name, content)

    # Edits

    def render_draft(self, markdown: str) -> list[str]:
        return pieces.render_draft(markdown)

    def can_edit_to(self, text: str) -> bool:
        """An edit has no switch for link previews."""
        return not has_live_link(Piece.unpacked(text).text, SLACK)

    def edit_allowance(self, at: Address) -> str:
        return f"{self.platform}:{at.space}"

    def edit_interval(self, streams: int) -> float:
        return _SECONDS_PER_EDIT * max(streams, 1)

    async def edit(
        self, at: Address, message: MessageId, text: str, buttons: Sequence[Button] = ()
    ) -> None:
        piece = Piece.unpacked(text)
        grown = None if buttons else piece.streamed
        if grown is not None and await self._streams.extend(at, message, grown):
            return
        content = await self._streams.end(at, message)
        content |= blocks.message(piece.text, buttons, at, piece.blocks)
        # Metadata that is left out is kept. Unlike a post, an edit parses its text unless told not.
        await self._write("chat.update", at, ts=message, parse="none", **content)

    async def delete(self, at: Address, message: MessageId) -> None:
        self._streams.forget(at, message)
        try:
            await self._write("chat.delete", at, ts=message)
        except Declined as error:
            if error.code == "message_not_found":
                return
            if not await self._streams.stop(at, message):
                raise
            await self._write("chat.delete", at, ts=message)

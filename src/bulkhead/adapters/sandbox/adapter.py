"""The sandbox as the gateway sees it: one more platform, which behaves like Slack."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import datetime

from bulkhead.adapters.commands import Button, Reply
from bulkhead.adapters.errors import Rejected, TooLarge
from bulkhead.adapters.listing import ListedChannel
from bulkhead.adapters.protocol import Post, Receiver
from bulkhead.adapters.sandbox.demo import CHANNELS, PEOPLE, SPACE, Channel
from bulkhead.adapters.sandbox.entries import Entry, File
from bulkhead.adapters.sandbox.workspace import Workspace
from bulkhead.routing.decisions import Decision
from bulkhead.routing.envelopes import (
    Address,
    Attachment,
    Audience,
    Conversation,
    Location,
    Message,
    Readers,
    Speaker,
    Standing,
)
from bulkhead.routing.ids import MessageId, Platform, UserId
from bulkhead.routing.places import Place, Space


class SandboxAdapter:
    """An `Adapter` that also `Edits`, `ReadsHistory`, `ShowsWork` and `Observes`."""

    platform = Platform.SANDBOX
    redelivers = True

    def __init__(self) -> None:
        self.workspace = Workspace()
        self.receiver: Receiver | None = None

    async def run(self, receiver: Receiver) -> None:
        self.receiver = receiver
        try:
            await asyncio.Event().wait()
        finally:
            self.receiver = None

    async def is_connected(self) -> bool:
        return self.receiver is not None

    async def locate(self, address: Address, *, fresh: bool = False) -> Location:
        channel = _channel_at(address)
        if channel is None:
            return Location(
                space=SPACE,
                kind=Conversation.UNKNOWN,
                channel=address.channel,
                readers=Readers(Audience.EXTERNAL),
            )
        return Location(
            space=SPACE,
            kind=channel.kind,
            channel=channel.id,
            readers=channel.readers,
            thread=address.thread,
            name=channel.id,
            answers_in_threads=channel.has_threads,
        )

    async def identify(self, space: Space, user: UserId, *, fresh: bool = False) -> Speaker:
        if space == SPACE and user in PEOPLE:
            return PEOPLE[user]
        return Speaker(id=user, name=user, standing=Standing.SUSPENDED)

    async def channels(self, space: Space) -> list[ListedChannel]:
        return [
            ListedChannel(
                place=Place.of_channel(SPACE, each.id), name=each.id, readers=each.readers
            )
            for each in CHANNELS.values()
            if space == SPACE and each.kind is Conversation.CHANNEL
        ]

    async def obstacle(self, address: Address) -> str | None:
        return None if _channel_at(address) else "The sandbox has no such channel."

    def render(self, markdown: str) -> list[str]:
        """The page has no size limit and notifies nobody, so a post stays Markdown until shown."""
        return [markdown] if markdown.strip() else []

    async def send(self, to: Address, post: Post) -> MessageId:
        name = post.appearance.name if post.appearance else ""
        entry = replace(self._draft(to, post.text), key=post.key, buttons=post.buttons, name=name)
        self.workspace.add(entry)
        return entry.id

    async def download(self, attachment: Attachment, limit: int) -> bytes:
        entry = self.workspace.get(MessageId(attachment.handle))
        if entry is None or entry.file is None:
            raise Rejected("the sandbox no longer has that file")
        if len(entry.file.content) > limit:
            raise TooLarge
        return entry.file.content

    async def upload(self, to: Address, key: str, name: str, content: bytes) -> None:
        self.workspace.add(replace(self._draft(to, ""), key=key, file=File(name, content)))

    async def find(
        self, to: Address, post: Post, *, after: MessageId, attempted_at: datetime
    ) -> MessageId | None:
        return next((e.id for e in self.workspace if e.key == post.key and e.address == to), None)

    async def send_private(
        self, at: Address, user: UserId, reply: Reply, command: str = ""
    ) -> None:
        entry = replace(
            self._draft(at, reply.text),
            only_for=user,
            buttons=reply.buttons,
            form=reply.form,
            command=command,
        )
        self.workspace.add(entry)

    def render_draft(self, markdown: str) -> list[str]:
        return self.render(markdown)

    def can_edit_to(self, text: str) -> bool:
        return True

    def edit_allowance(self, at: Address) -> str:
        return self.platform

    def edit_interval(self, streams: int) -> float:
        return 0.1

    async def edit(
        self, at: Address, message: MessageId, text: str, buttons: Sequence[Button] = ()
    ) -> None:
        if not self._is_own_post(at, message):
            raise Rejected("the bot has no such post")
        self.workspace.update(message, text=text)

    async def delete(self, at: Address, message: MessageId) -> None:
        if self._is_own_post(at, message):
            self.workspace.remove(message)

    async def read_after(self, address: Address, after: MessageId, limit: int) -> list[Message]:
        return [message for message in self._history(address) if message.id > after][:limit]

    async def read_before(self, address: Address, before: MessageId, limit: int) -> list[Message]:
        earlier = [message for message in self._history(address) if message.id < before]
        return earlier[max(len(earlier) - limit, 0) :]

    async def read_latest(self, address: Address, since: datetime, limit: int) -> list[Message]:
        return [message for message in self._history(address) if message.sent_at > since][-limit:]

    def position_at(self, moment: datetime) -> MessageId:
        return MessageId(f"{moment.timestamp():.6f}")

    @asynccontextmanager
    async def working(self, at: Address, message: MessageId) -> AsyncIterator[None]:
        self.workspace.update(message, working=True)
        try:
            yield
        finally:
            self.workspace.update(message, working=False)

    def decided(self, message: Message, decision: Decision, explanation: str) -> None:
        self.workspace.update(message.id, decision=decision, explanation=explanation)

    def reported(self, at: Address, message: MessageId, report: str) -> None:
        self.workspace.update(message, report=report)

    def _draft(self, at: Address, text: str) -> Entry:
        if _channel_at(at) is None or not self.workspace.can_hold(at):
            raise Rejected("the sandbox has no such channel or thread")
        return self.workspace.draft(at, text)

    def _is_own_post(self, at: Address, message: MessageId) -> bool:
        entry = self.workspace.get(message)
        return entry is not None and entry.key is not None and entry.address == at

    def _history(self, address: Address) -> list[Message]:
        top_level = replace(address, thread=None)
        return [
            entry.message
            for entry in self.workspace
            if entry.message
            and (
                entry.address == address
                or (entry.address == top_level and str(entry.id) == address.thread)
            )
        ]


def _channel_at(address: Address) -> Channel | None:
    in_demo = (address.platform, address.space) == (SPACE.platform, SPACE.id)
    return CHANNELS.get(address.channel) if in_demo else None

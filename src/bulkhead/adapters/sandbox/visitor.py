"""What somebody at the page can do as one of the demo's people."""

import asyncio
import re
from collections.abc import Mapping
from dataclasses import replace

import structlog

from bulkhead.adapters.changes import Rated
from bulkhead.adapters.commands import ROOT, Invocation, Via
from bulkhead.adapters.protocol import Receiver
from bulkhead.adapters.sandbox import mentions
from bulkhead.adapters.sandbox.adapter import SandboxAdapter
from bulkhead.adapters.sandbox.demo import ADMIN, CHANNELS, SPACE
from bulkhead.adapters.sandbox.entries import Entry, File
from bulkhead.adapters.sandbox.tour import TOUR
from bulkhead.routing.envelopes import Address, Attachment, Message
from bulkhead.routing.ids import ChannelId, MessageId, ThreadId, UserId

log = structlog.get_logger()

DELIVERY_DELAYS = (0.0, 0.2, 1.0)
"""Seconds before each attempt to hand a message to the gateway."""

_SLASH = re.compile(r"/([\w-]+)(?:\s+|\Z)")


class Mistake(Exception):
    """Its text is for the person."""


class Visitor:
    def __init__(self, adapter: SandboxAdapter, receiver: Receiver, user: UserId) -> None:
        self._adapter = adapter
        self._workspace = adapter.workspace
        self._receiver = receiver
        self._user = user

    def address(self, channel: ChannelId, thread: ThreadId | None) -> Address:
        """The page never names a space, so it cannot act outside the demo's."""
        found = CHANNELS.get(channel)
        if found is None or self._user not in found.members:
            raise Mistake("There is no such channel.")
        if thread is not None:
            opening = self._visible(MessageId(thread))
            opens_thread = found.has_threads and opening.address.thread is None
            if opening.address.channel != channel or opening.only_for or not opens_thread:
                raise Mistake("There is no such thread.")
        return Address(SPACE.platform, SPACE.id, channel, thread)

    async def type(self, at: Address, text: str, file: File | None = None) -> None:
        """A message, or a slash command."""
        slash = _SLASH.match(text)
        if slash is None:
            await self._say(at, text, file)
        elif slash[1].lower() == ROOT:
            line = mentions.for_gateway(text[slash.end() :])
            await self._invoke(self._invocation(at, Via.SLASH, line), typed=text)
        else:
            raise Mistake(f"Commands start with /{ROOT}. Try /{ROOT} help.")

    async def press(self, message: MessageId, index: int) -> None:
        entry = self._visible(message)
        if not 0 <= index < len(entry.buttons):
            raise Mistake("That button is gone.")
        invocation = self._invocation(entry.address, Via.BUTTON, entry.buttons[index].action)
        if await self._invoke(invocation):
            self._workspace.update(entry.id, buttons=())

    async def submit(self, message: MessageId, values: Mapping[str, str]) -> None:
        entry = self._visible(message)
        if entry.form is None:
            raise Mistake("That form is gone.")
        filled = {field.name: values.get(field.name, "") for field in entry.form.fields}
        for field in entry.form.fields:
            is_missing = field.required and not filled[field.name].strip()
            if is_missing or len(filled[field.name]) > field.max_length:
                raise Mistake(f"{field.label} takes from 1 to {field.max_length} characters.")
        self._workspace.remove(entry.id)
        invocation = self._invocation(entry.address, Via.FORM, entry.form.action)
        await self._invoke(replace(invocation, values=filled), typed=entry.command)

    async def rate(self, message: MessageId, *, is_good: bool) -> None:
        at = self._visible(message).address
        await self._receiver.change(
            Rated(address=at, post=message, user=self._user, is_good=is_good)
        )

    async def reset_for(self, step: int) -> None:
        """The first time there is nothing to undo, so the reply is of no interest."""
        if not 0 <= step < len(TOUR) or not TOUR[step].reset:
            raise Mistake("That step has nothing to reset.")
        at = Address(SPACE.platform, SPACE.id, TOUR[step].channel)
        await self._receiver.command(
            Invocation(address=at, user=ADMIN.id, via=Via.SLASH, line=TOUR[step].reset)
        )

    def dismiss(self, message: MessageId) -> None:
        if self._visible(message).only_for is None:
            raise Mistake("Only a private reply can be dismissed.")
        self._workspace.remove(message)

    async def complete(self, at: Address, verb: str, option: str, typed: str) -> list[str]:
        specs = (spec for spec in self._receiver.commands if spec.verb == verb)
        if not any(o.name == option and o.completes for spec in specs for o in spec.options):
            return []
        invocation = replace(self._invocation(at, Via.SLASH, verb), values={option: typed})
        return await self._receiver.complete(invocation, option)

    async def _say(self, at: Address, text: str, file: File | None) -> None:
        entry = self._workspace.draft(at, text)
        message = Message(
            address=at,
            id=entry.id,
            author=self._user,
            text=mentions.for_gateway(text),
            sent_at=entry.at,
            attachments=(Attachment(file.name, entry.id, entry.id),) if file else (),
            mentions_bot=mentions.mentions_bot(text),
            addresses_other=mentions.addresses_other(text),
            opens_thread=at.thread is None and CHANNELS[at.channel].has_threads,
        )
        self._workspace.add(replace(entry, message=message, file=file))
        await self._deliver(message)

    async def _deliver(self, message: Message) -> None:
        for delay in DELIVERY_DELAYS:
            if delay:
                await asyncio.sleep(delay)
            try:
                await self._receiver.message(message)
                return
            except Exception as error:
                log.warning("sandbox.not_accepted", message=message.key, error=type(error).__name__)
        self._workspace.update(message.id, undelivered=True)

    async def _invoke(self, invocation: Invocation, typed: str = "") -> bool:
        """Shows the reply, and says whether it spends the buttons that led to it."""
        reply = await self._receiver.command(invocation)
        await self._adapter.send_private(invocation.address, self._user, reply, typed)
        return reply.spends_buttons

    def _invocation(self, at: Address, via: Via, line: str) -> Invocation:
        return Invocation(address=at, user=self._user, via=via, line=line)

    def _visible(self, message: MessageId) -> Entry:
        entry = self._workspace.get(message)
        if entry is None or not entry.is_visible_to(self._user):
            raise Mistake("That message is gone.")
        return entry

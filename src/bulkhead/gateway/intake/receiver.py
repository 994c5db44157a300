"""The gateway as one adapter sees it. It takes each channel's events one at a time, in order."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from itertools import count

import structlog

from bulkhead.adapters.changes import (
    AccountChanged,
    Change,
    ChannelRenumbered,
    FileDeleted,
    MessageDeleted,
    MessageEdited,
    PlaceChanged,
    SpaceChanged,
)
from bulkhead.adapters.commands import Invocation, Reply
from bulkhead.adapters.errors import LookupFailed
from bulkhead.adapters.protocol import Adapter
from bulkhead.gateway.admin.commands import SPECS
from bulkhead.gateway.admin.desk import Desk
from bulkhead.gateway.base.tasks import Gates, backoff
from bulkhead.gateway.intake.catch_up import CatchUp
from bulkhead.gateway.intake.copies import follow_deletion, follow_edit, follow_file_deletion
from bulkhead.gateway.intake.departures import check_installations, follow_account, follow_space
from bulkhead.gateway.intake.messages import Messages
from bulkhead.gateway.intake.places import follow_place, follow_renumbering
from bulkhead.gateway.store.errors import StoreUnavailable
from bulkhead.gateway.turns.dispatcher import Dispatcher
from bulkhead.gateway.turns.runtime import Runtime
from bulkhead.routing.envelopes import Address, Message
from bulkhead.routing.places import Place

log = structlog.get_logger()


class Intake:
    commands = SPECS

    def __init__(self, runtime: Runtime, dispatcher: Dispatcher, adapter: Adapter) -> None:
        self._runtime = runtime
        self._dispatcher = dispatcher
        self._adapter = adapter
        self._desk = Desk(runtime, dispatcher)
        self._messages = Messages(runtime, dispatcher, self._desk, adapter)
        self._catch_up = CatchUp(self._messages)
        self._gates = Gates()
        self._sweep: asyncio.Task[None] | None = None

    def connected_afresh(self) -> None:
        self._dispatcher.lanes.connected(self._adapter.platform)
        self._catch_up.missed_everything()
        if self._sweep:
            self._sweep.cancel()
        self._sweep = self._runtime.background.start(self._read_back_recent_places())

    async def message(self, message: Message) -> None:
        await self._in_turn(message.address, partial(self._take, message))

    async def change(self, change: Change) -> None:
        runtime = self._runtime
        match change:
            case MessageEdited(message):
                await self._in_turn(message.address, partial(self._take_edit, change))
            case MessageDeleted(address):
                await self._in_turn(
                    address, partial(follow_deletion, runtime, self._dispatcher, change)
                )
            case FileDeleted():
                await self._stored(partial(follow_file_deletion, runtime, change))
            case PlaceChanged(place):
                await self._in_turn(place, partial(follow_place, runtime, change))
            case ChannelRenumbered(place):
                await self._in_turn(place, partial(follow_renumbering, runtime, change))
            case AccountChanged():
                await self._stored(partial(follow_account, runtime.db, self._adapter, change))
            case SpaceChanged():
                await self._stored(partial(follow_space, runtime.db, change))

    async def command(self, invocation: Invocation) -> Reply:
        return await self._desk.command(invocation)

    async def complete(self, invocation: Invocation, option: str) -> list[str]:
        return await self._desk.complete(invocation, option)

    async def _take(self, message: Message) -> None:
        await self._catch_up.close_gap(message.address)
        try:
            await self._catch_up.take(message)
        except (LookupFailed, StoreUnavailable):
            self._catch_up.missed(message.address)  # So that no later message overtakes it.
            raise

    async def _take_edit(self, edit: MessageEdited) -> None:
        message = edit.message
        await follow_edit(self._runtime, message)
        if edit.reworded and message.mentions_bot:
            await self._take(message)  # Only a message that was never claimed starts a turn.

    async def _read_back_recent_places(self) -> None:
        conversations: list[Address] = []

        async def list_them() -> None:
            conversations[:] = await self._catch_up.recently_active()

        await self._stored(partial(check_installations, self._runtime.db, self._adapter))
        await self._stored(list_them)
        for conversation in conversations:
            # Shielded, or a message could be stored and its session never woken.
            closing = self._in_turn(conversation, partial(self._catch_up.close_gap, conversation))
            await asyncio.shield(self._runtime.background.start(closing))

    async def _in_turn(self, where: Address | Place, work: Callable[[], Awaitable[None]]) -> None:
        async with self._gates.hold(where.channel):
            await self._stored(work)

    async def _stored(self, work: Callable[[], Awaitable[None]]) -> None:
        """If the platform will not send an event again, hold it until the database is back."""
        for failures in count(1):
            try:
                await work()
                break
            except StoreUnavailable as error:
                log.error("event not stored", reason=str(error))
                if self._adapter.redelivers:
                    raise
                await asyncio.sleep(backoff(failures))

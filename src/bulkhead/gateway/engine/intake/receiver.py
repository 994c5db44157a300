"""The gateway as one adapter sees it. It takes each channel's events one at a time, in order."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial

import structlog
from tenacity import retry_if_exception_type, retry_never

from bulkhead.adapters.changes import (
    AccountChanged,
    Change,
    ChannelPlaced,
    ChannelRenumbered,
    FileDeleted,
    MessageDeleted,
    MessageEdited,
    PlaceChanged,
    Rated,
    SpaceChanged,
)
from bulkhead.adapters.commands import Invocation, Reply
from bulkhead.adapters.protocol import Adapter
from bulkhead.gateway.base.tasks import KeyedSemaphore, retrying
from bulkhead.gateway.db.errors import StoreUnavailable
from bulkhead.gateway.db.handle import now
from bulkhead.gateway.engine.commands.router import CommandRouter
from bulkhead.gateway.engine.intake.catch_up import CatchUp
from bulkhead.gateway.engine.intake.departures import follow_account, follow_space
from bulkhead.gateway.engine.intake.edits import follow_deletion, follow_edit, follow_file_deletion
from bulkhead.gateway.engine.intake.listening import Listening
from bulkhead.gateway.engine.intake.messages import Messages
from bulkhead.gateway.engine.intake.places import follow_place, follow_placing, follow_renumbering
from bulkhead.gateway.engine.intake.ratings import Ratings
from bulkhead.gateway.engine.intake.rereading import Rereading
from bulkhead.gateway.engine.intake.survey import record_categories
from bulkhead.gateway.engine.intake.waiting import Waiting
from bulkhead.gateway.engine.runtime import Runtime
from bulkhead.gateway.engine.turns.dispatcher import Dispatcher
from bulkhead.routing.envelopes import Address, Location, Message
from bulkhead.routing.ids import UserId
from bulkhead.routing.places import Place

log = structlog.get_logger()


class Intake:
    def __init__(self, runtime: Runtime, dispatcher: Dispatcher, adapter: Adapter) -> None:
        self._runtime = runtime
        self._dispatcher = dispatcher
        self._adapter = adapter
        self._router = CommandRouter(runtime, dispatcher)
        self.commands = self._router.specs
        self._messages = Messages(runtime, dispatcher, self._router, adapter)
        self._ratings = Ratings(self._router, adapter)
        self._semaphores = KeyedSemaphore()
        self._waiting = Waiting(self._messages, self._semaphores)
        self._catch_up = CatchUp(self._messages, self._waiting, self._semaphores)
        rereading = Rereading(runtime, dispatcher, self._semaphores)
        self.listening = Listening(runtime, adapter, self._catch_up, self._waiting, rereading)

    def connected_afresh(self) -> None:
        self._dispatcher.limiter.connected(self._adapter.platform)
        self.listening.connected()

    async def message(self, message: Message) -> None:
        await self._in_turn(message.address, partial(self._take, message))

    async def change(self, change: Change) -> None:
        runtime = self._runtime
        match change:
            case MessageEdited(message):
                await self._in_turn(message.address, partial(self._take_edit, change))
            case MessageDeleted(address):
                await self._in_turn(address, partial(self._take_deletion, change))
            case Rated():
                runtime.background.start(self._ratings.take(change))
            case FileDeleted():
                await self._stored(partial(follow_file_deletion, runtime, change))
            case PlaceChanged(place):
                await self._in_turn(place, partial(follow_place, runtime, change))
            case ChannelPlaced(place):
                await self._in_turn(place, partial(follow_placing, runtime, change))
            case ChannelRenumbered(place):
                await self._in_turn(place, partial(follow_renumbering, runtime, change))
            case AccountChanged():
                await self._stored(partial(follow_account, runtime.db, self._adapter, change))
            case SpaceChanged():
                await self._stored(partial(self._take_space, change))

    async def command(self, invocation: Invocation) -> Reply:
        return await self._router.command(invocation)

    async def complete(self, invocation: Invocation, option: str) -> list[str]:
        return await self._router.complete(invocation, option)

    async def refusal(self, at: Address, user: UserId) -> str | None:
        return await self._router.refusal(at, user)

    async def home(self, dm: Address, user: UserId, channels: Sequence[Location]) -> list[str]:
        return await self._router.home(dm, user, channels)

    async def _take(self, message: Message) -> None:
        await self._catch_up.close_gap(message)
        try:
            await self._catch_up.take(message)
        except StoreUnavailable:
            self._catch_up.missed(message.address)  # So that no later message overtakes it.
            raise

    async def _take_edit(self, edit: MessageEdited) -> None:
        message = edit.message
        self._waiting.edit(message)
        await follow_edit(self._runtime, message)
        if edit.reworded and message.mentions_bot:
            await self._take(message)  # Only a message that was never claimed starts a turn.

    async def _take_deletion(self, gone: MessageDeleted) -> None:
        await self._waiting.drop(gone.address.key_of(gone.id))
        await follow_deletion(self._runtime, self._dispatcher, gone)

    async def _take_space(self, change: SpaceChanged) -> None:
        await follow_space(self._runtime.db, change)
        if change.lost is None:
            await record_categories(self._runtime.db, self._adapter, change.space, now())

    async def _in_turn(self, where: Address | Place, work: Callable[[], Awaitable[None]]) -> None:
        async with self._semaphores.hold(where.channel):
            await self._stored(work)

    async def _stored(self, work: Callable[[], Awaitable[None]]) -> None:
        """If the platform will not send an event again, hold it until the database is back."""
        unavailable = retry_if_exception_type(StoreUnavailable)
        async for attempt in retrying(retry_never if self._adapter.redelivers else unavailable):
            with attempt:
                try:
                    await work()
                except StoreUnavailable as error:
                    log.error("event not stored", reason=str(error))
                    raise

"""Reads back what a conversation said while the gateway was not listening."""

import asyncio
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta

import structlog
from cachetools import LRUCache
from tenacity import retry_if_result

from bulkhead.adapters.errors import LookupFailed
from bulkhead.adapters.groupings import HasCategories
from bulkhead.adapters.read_back import Missed, ReadsBack
from bulkhead.gateway.base import limits
from bulkhead.gateway.base.tasks import KeyedSemaphore, backoff, retrying
from bulkhead.gateway.db.errors import StoreUnavailable
from bulkhead.gateway.db.handle import now
from bulkhead.gateway.engine.intake.messages import Messages
from bulkhead.gateway.engine.intake.notices import try_telling
from bulkhead.gateway.engine.intake.waiting import Waiting
from bulkhead.gateway.services.resolution.category_moves import note_move
from bulkhead.routing.envelopes import Address, Message
from bulkhead.routing.ids import MessageId, SpaceId

log = structlog.get_logger()

_REMEMBERED = 20_000
_BOOKMARK_EVERY = 50
_READS_AT_ONCE = 4
_TRIES_BEFORE_TELLING = 3
_GAP = (
    "I was away, and could not read back all that was said here. "
    "If you asked me something and got no answer, please ask again."
)


@dataclass(slots=True)
class Absence:
    """The time before a fresh connection."""

    ended_at: datetime
    began_at: datetime | None = None
    """`None` if the gateway has never listened before."""
    is_dated: bool = False
    """Whether `began_at` has been read."""
    is_surveyed: bool = False
    """Whether every conversation that may have a gap has been given to `close_later`."""


class CatchUp:
    """Call `close_gap` and `take` while holding the channel's gate, to keep messages in order."""

    def __init__(self, messages: Messages, waiting: Waiting, semaphores: KeyedSemaphore) -> None:
        self._runtime = messages.runtime
        self._adapter = messages.adapter
        self._waiting = waiting
        self._semaphores = semaphores
        self.absence = Absence(now())
        self._chatter: LRUCache[Address, int] = LRUCache(_REMEMBERED)
        """For each conversation that has been looked at, the chatter since its last bookmark."""
        self._overtaken: set[Address] = set()
        """Those that took a live message while their gap had still to be read."""
        self._open: dict[SpaceId | None, dict[Address, MessageId | None]] = {}
        """The gaps that are read in the background, each with its start if that is known."""
        self._reads = asyncio.Semaphore(_READS_AT_ONCE)
        self._space_done = asyncio.Event()

    @property
    def is_caught_up(self) -> bool:
        return self.absence.is_surveyed and not self._open

    async def gaps_closed(self) -> None:
        while self._open:
            self._space_done.clear()
            await self._space_done.wait()

    def missed_everything(self) -> None:
        self.absence = Absence(now())
        self._chatter.clear()

    def missed(self, conversation: Address) -> None:
        self._chatter.pop(conversation, None)

    async def away_since(self) -> datetime | None:
        absence, platform = self.absence, self._adapter.platform
        if not absence.is_dated:
            began_at = await self._runtime.db.read(lambda tx: tx.listening.heard_until(platform))
            if not absence.is_dated:
                absence.began_at, absence.is_dated = began_at, True
        return absence.began_at

    async def close_gap(self, message: Message) -> None:
        """Before a live message. That does not wait for a gap which cannot be read at once."""
        conversation = message.address
        if conversation in self._chatter or not isinstance(self._adapter, ReadsBack):
            return
        gaps = self._open.get(conversation.space, {})
        after = gaps.get(conversation) or await self._last_seen(conversation)
        if after is None and (conversation in gaps or self._may_be_unlisted(message)):
            after = await self._start_of_absence(self._adapter)
        if after is None and not self.is_caught_up:
            self._overtaken.add(conversation)
        try:
            if after:
                await self._read_back(self._adapter, conversation, after)
        except LookupFailed as failure:
            _log_failure(conversation, failure)
            self.close_later(conversation, after)
        self._chatter[conversation] = 0

    def close_later(self, conversation: Address, after: MessageId | None = None) -> None:
        is_read = conversation in self._chatter and conversation not in self._overtaken
        if not isinstance(self._adapter, ReadsBack) or (is_read and after is None):
            return
        if conversation.space not in self._open:
            # Each space has its own rate limits, so none waits for another's.
            self._open[conversation.space] = {}
            self._runtime.background.start(self._work_through(self._adapter, conversation.space))
        gaps = self._open[conversation.space]
        gaps[conversation] = gaps.get(conversation) or after

    async def take(self, message: Message) -> None:
        """Chatter is not claimed, so now and then a bookmark says how far it has been seen."""
        if await self._waiting.take(message) or message.address not in self._chatter:
            return
        self._chatter[message.address] += 1
        if self._chatter[message.address] % _BOOKMARK_EVERY == 0:
            await self._runtime.db.write(lambda tx: tx.claims.bookmark(message.address, message.id))

    def _may_be_unlisted(self, message: Message) -> bool:
        """Discord lists no DMs, and a live message may come before the survey finds its channel.

        A platform that repeats events has few history calls to spend on that chance.
        """
        early = message.mentions_bot and not self.absence.is_surveyed
        return message.address.space is None or (early and not self._adapter.redelivers)

    async def _last_seen(self, conversation: Address) -> MessageId | None:
        return await self._runtime.db.read(lambda tx: tx.claims.last_seen(conversation))

    async def _start_of_absence(self, adapter: ReadsBack) -> MessageId | None:
        since = await self.away_since()
        return adapter.position_at(since) if since else None

    async def _work_through(self, adapter: ReadsBack, space: SpaceId | None) -> None:
        gaps, failures = self._open[space], Counter[Address]()
        while gaps:
            pause = 0.0
            for conversation in list(gaps):
                try:
                    await self._close_or_report(adapter, conversation, failures)
                except StoreUnavailable:
                    failures[conversation] += 1
                if conversation in gaps:
                    pause = backoff(max(failures[conversation], 1))
            await asyncio.sleep(pause)
        del self._open[space]
        self._space_done.set()

    async def _close_or_report(
        self, adapter: ReadsBack, conversation: Address, failures: Counter[Address]
    ) -> None:
        gaps = self._open[conversation.space]
        try:
            async with self._reads, self._semaphores.hold(conversation.channel):
                if conversation in gaps:
                    await self._close_queued(adapter, conversation)
        except LookupFailed as failure:
            _log_failure(conversation, failure)
            if failure.retry_after is not None:
                await asyncio.sleep(failure.retry_after)
                return
            failures[conversation] += 1
            if failures[conversation] >= _TRIES_BEFORE_TELLING and await self._report(conversation):
                gaps.pop(conversation, None)
        except StoreUnavailable:
            raise
        except Exception as error:  # It would fail at each try, and block the space's others.
            log.error("read-back failed", conversation=str(conversation), exc_info=error)
            gaps.pop(conversation, None)
            await self._report(conversation)

    async def _close_queued(self, adapter: ReadsBack, conversation: Address) -> None:
        gaps = self._open[conversation.space]
        after = gaps[conversation]
        if after is None and conversation not in self._overtaken:
            after = await self._last_seen(conversation)
        if after := after or await self._start_of_absence(adapter):
            gaps[conversation] = after  # Live messages may be claimed before the next try.
            await self._read_back(adapter, conversation, after)
        gaps.pop(conversation, None)
        self._chatter.setdefault(conversation, 0)

    async def _read_back(self, adapter: ReadsBack, conversation: Address, after: MessageId) -> None:
        missed = await adapter.read_missed(conversation, after, limits.MESSAGES_READ_BACK)
        whole = await self._take_all(conversation, missed) and missed.whole
        gaps = self._open.get(conversation.space, {})
        gaps.pop(conversation, None)
        self._overtaken.discard(conversation)
        for thread, has_news in missed.threads.items():
            if has_news:
                self.close_later(thread)
            elif gaps.get(thread) is None:
                gaps.pop(thread, None)
        if not whole:
            self._runtime.background.start(self._keep_reporting(conversation))

    async def _take_all(self, conversation: Address, missed: Missed) -> bool:
        """False if one of them could not be taken."""
        if missed.messages and isinstance(self._adapter, HasCategories):
            # They may have been written before the channel was moved.
            here, back_at = await self._adapter.locate(conversation), self.absence.ended_at
            await self._runtime.db.write(lambda tx: note_move(tx, here, back_at))
        whole = True
        for message in missed.messages:
            try:
                await self.take(message)
            except StoreUnavailable:
                raise
            except Exception as error:  # It would fail at each read-back, and block all after it.
                log.error("message not taken", message=message.key, exc_info=error)
                whole = False
        return whole

    async def _keep_reporting(self, conversation: Address) -> None:
        await retrying(retry_if_result(lambda posted: not posted))(self._report, conversation)

    async def _report(self, conversation: Address) -> bool:
        """False if the platform did not take the notice, and may later."""
        log.warning("conversation not read back whole", conversation=str(conversation))
        db, subject = self._runtime.db, f"gap/{conversation}"
        if not await db.write(lambda tx: tx.notices.take_turn(subject, timedelta(hours=1))):
            return True
        if await try_telling(self._adapter, conversation, _GAP):
            return True
        await db.write(lambda tx: tx.notices.give_back([subject]))
        return False


def _log_failure(conversation: Address, failure: LookupFailed) -> None:
    log.warning("read-back failed", conversation=str(conversation), reason=str(failure))

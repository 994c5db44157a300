"""Reads back what a conversation said while the gateway was not listening."""

from datetime import timedelta

import structlog
from cachetools import LRUCache

from bulkhead.adapters.errors import LookupFailed
from bulkhead.adapters.protocol import ReadsHistory
from bulkhead.gateway.base import limits
from bulkhead.gateway.intake.messages import Messages, retried
from bulkhead.gateway.intake.telling import tell
from bulkhead.gateway.store.errors import StoreUnavailable
from bulkhead.gateway.store.handle import now
from bulkhead.routing.envelopes import Address, Message

log = structlog.get_logger()

_RECENT = timedelta(days=7)
_REMEMBERED = 20_000
_BOOKMARK_EVERY = 50
_GAP = (
    "I was away, and could not read back all that was said here. "
    "If you asked me something and got no answer, please ask again."
)


class CatchUp:
    """Call it while holding the conversation's gate, so that messages are taken in order."""

    def __init__(self, messages: Messages) -> None:
        self._messages = messages
        self._runtime = messages.runtime
        self._adapter = messages.adapter
        self._chatter: LRUCache[Address, int] = LRUCache(_REMEMBERED)
        """For each conversation that has no gap, the chatter since it was last bookmarked."""

    def missed_everything(self) -> None:
        self._chatter.clear()

    def missed(self, conversation: Address) -> None:
        self._chatter.pop(conversation, None)

    async def recently_active(self) -> list[Address]:
        platform, redelivers = self._adapter.platform, self._adapter.redelivers
        most = limits.PLACES_READ_BACK_WITH_RETRIES if redelivers else limits.PLACES_READ_BACK
        return await self._runtime.db.read(
            lambda tx: tx.claims.recently_active(platform, now() - _RECENT, most)
        )

    async def close_gap(self, conversation: Address) -> None:
        if conversation in self._chatter:
            return
        self._chatter[conversation] = 0
        try:
            whole = await self._read_back(conversation)
        except LookupFailed:
            whole = False
        except BaseException:
            self.missed(conversation)
            raise
        if not whole:
            await self._report_gap(conversation)

    async def take(self, message: Message) -> None:
        """Chatter is not claimed, so now and then a bookmark says how far it has been seen."""
        if await self._messages.take(message) or message.address not in self._chatter:
            return
        self._chatter[message.address] += 1
        if self._chatter[message.address] % _BOOKMARK_EVERY == 0:
            await self._runtime.db.write(lambda tx: tx.claims.bookmark(message.address, message.id))

    async def _read_back(self, conversation: Address) -> bool:
        """False if some of it could not be read."""
        adapter, most = self._adapter, limits.MESSAGES_READ_BACK
        last = await self._runtime.db.read(lambda tx: tx.claims.last_seen(conversation))
        if last is None or not isinstance(adapter, ReadsHistory):
            return True
        missed = await retried(lambda: adapter.read_after(conversation, last, most))
        whole = len(missed) < most
        for message in missed:
            try:
                await self.take(message)
            except (LookupFailed, StoreUnavailable):
                raise
            except Exception as error:  # It would fail at each read-back, and block all after it.
                log.error("message not taken", message=message.key, exc_info=error)
                whole = False
        return whole

    async def _report_gap(self, conversation: Address) -> None:
        log.warning("conversation not read back whole", conversation=str(conversation))
        if self._adapter.redelivers:
            return
        if await self._runtime.db.write(
            lambda tx: tx.notices.take_turn(f"gap/{conversation}", timedelta(hours=1))
        ):
            self._runtime.background.start(tell(self._adapter, conversation, _GAP))

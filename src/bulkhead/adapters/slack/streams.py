"""Slack's own streaming of a draft. Where it cannot be had, a draft is posted and edited."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

import structlog
from cachetools import LRUCache, TTLCache

from bulkhead.adapters.errors import RateLimited, Rejected
from bulkhead.adapters.slack.api import Declined
from bulkhead.adapters.slack.blocks import metadata
from bulkhead.adapters.slack.wire import Json
from bulkhead.routing.envelopes import Address
from bulkhead.routing.ids import MessageId, SpaceId, UserId

log = structlog.get_logger()

Write = Callable[..., Awaitable[Json]]

STARTS_A_MINUTE = 15
"""Of the 20 that a workspace may start, and the 20 that it may stop."""
_MINUTE = 60
_PAUSE_AFTER_REFUSAL = 600
_REMEMBERED = 10_000


@dataclass(slots=True)
class _Stream:
    key: str
    shown: str


class Streams:
    def __init__(self, write: Write) -> None:
        self._write = write
        self._open: LRUCache[str, _Stream] = LRUCache(_REMEMBERED)
        self._starts: TTLCache[SpaceId | None, list[float]] = TTLCache(_REMEMBERED, _MINUTE)
        self._paused_until: LRUCache[SpaceId | None, float] = LRUCache(_REMEMBERED)

    async def start(
        self, to: Address, reader: UserId, key: str, text: str, **look: str
    ) -> MessageId | None:
        """`None` if nothing was posted. Raises `OutcomeUnknown`."""
        if not self._take_start(to.space):
            return None
        try:
            started = await self._write(
                "chat.startStream",
                to,
                thread_ts=to.thread,
                recipient_team_id=to.space,
                recipient_user_id=reader,
                markdown_text=text,
                **look,
            )
        except (RateLimited, Rejected) as error:
            log.info("slack_stream_not_started", error=str(error))
            pause = error.seconds if isinstance(error, RateLimited) else _PAUSE_AFTER_REFUSAL
            self._paused_until[to.space] = time.monotonic() + pause
            return None
        message = MessageId(started["ts"])
        self._open[to.key_of(message)] = _Stream(key, text)
        return message

    async def extend(self, at: Address, message: MessageId, text: str) -> bool:
        """False if it is no open stream, or `text` does not carry on from what it shows."""
        stream = self._open.get(at.key_of(message))
        if stream is None or not text.startswith(stream.shown):
            return False
        if more := text.removeprefix(stream.shown):
            try:
                await self._write("chat.appendStream", at, ts=message, markdown_text=more)
            except Declined:
                return False  # Slack ends a stream by itself after some minutes.
            stream.shown = text
        return True

    async def end(self, at: Address, message: MessageId) -> Json:
        """Before an edit. Returns what that edit must add, which is nothing for a plain post."""
        stream = self._open.pop(at.key_of(message), None)
        if stream is None:
            return {}
        try:
            await self.stop(at, message)
        except RateLimited as limit:
            # An answer need not wait for that: the draft can be deleted, and the answer posted.
            raise Rejected(str(limit)) from None
        return {"metadata": metadata(stream.key), "blocks": []}

    async def stop(self, at: Address, message: MessageId) -> bool:
        """Also for one that an earlier process began. False if it was not streaming."""
        try:
            await self._write("chat.stopStream", at, ts=message)
        except Declined:
            return False
        return True

    def forget(self, at: Address, message: MessageId) -> None:
        self._open.pop(at.key_of(message), None)

    def _take_start(self, space: SpaceId | None) -> bool:
        now = time.monotonic()
        recent = [start for start in self._starts.get(space, ()) if now - start < _MINUTE]
        if len(recent) >= STARTS_A_MINUTE or now < self._paused_until.get(space, 0):
            return False
        self._starts[space] = [*recent, now]
        return True

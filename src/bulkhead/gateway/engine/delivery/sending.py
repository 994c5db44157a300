"""Posts one piece of the outbox, and never posts it twice."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace

from bulkhead.adapters.errors import PlatformError, RateLimited
from bulkhead.adapters.protocol import Edits, Post, Transfers
from bulkhead.gateway.db.errors import StoreError
from bulkhead.gateway.db.handle import now
from bulkhead.gateway.db.queries.inbox import InboxItem, Stage
from bulkhead.gateway.db.queries.outbox import OutboxPiece, Progress, Purpose
from bulkhead.gateway.db.unscoped.leases import TakenOver
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.delivery import long_answers
from bulkhead.gateway.engine.runtime import Runtime
from bulkhead.routing.ids import MessageId

_LANDING_SECONDS = 2
"""A request whose response was lost may still be on its way into the platform's history."""
_SUCCESSOR_SECONDS = 60
_SUCCESSOR_POLL_SECONDS = 0.25


def file_name(upload: OutboxPiece) -> str:
    return upload.text if upload.file else long_answers.FILE_NAME


@dataclass(frozen=True, slots=True)
class NextInLine:
    """A session's oldest open message, as a transaction has just seen it."""

    item: InboxItem | None


def complete(tx: Transaction, item: InboxItem) -> NextInLine:
    tx.inbox.advance(item.turn, Stage.DONE)
    return NextInLine(tx.inbox.next_in(item.session))


@dataclass(frozen=True, slots=True)
class Sender:
    """Its calls raise what the adapter's do."""

    runtime: Runtime
    item: InboxItem

    async def send_first(self, piece: OutboxPiece, *, quoting: bool) -> MessageId:
        """For a piece that has just been marked as being sent."""
        async with self._unsent_if_limited(piece):
            return await self._send(piece, quoting)

    async def upload(self, piece: OutboxPiece) -> None:
        """As `send_first`. A file that has been discarded meanwhile is passed over."""
        item, adapter = self.item, self.runtime.adapter(self.item.address)
        assert isinstance(adapter, Transfers)
        content: bytes | None = piece.text.encode(errors="replace")
        if file := piece.file:
            content = await self.runtime.db.read(
                lambda tx: self.runtime.files.content(tx.compartment(item.compartment), file)
            )
        if content is not None:
            async with self._unsent_if_limited(piece):
                await adapter.upload(item.address, piece.key, file_name(piece), content)

    async def find(self, piece: OutboxPiece, *, after: MessageId | None) -> MessageId | None:
        """Look for a piece whose outcome is unknown. `None` means that it may be sent again.

        `after` is the turn's previous post, which may have the very same words.
        """
        assert piece.progress is Progress.SENDING and piece.attempted_at
        await asyncio.sleep(_LANDING_SECONDS - (now() - piece.attempted_at).total_seconds())
        return await self.runtime.adapter(self.item.address).find(
            self.item.address,
            self._post(piece, quoting=after is None),
            after=after or self.item.message,
            attempted_at=piece.attempted_at,
        )

    async def send_again(self, piece: OutboxPiece, *, quoting: bool) -> MessageId:
        """A draft's words may have lost their route since, and all that is wanted is its id."""
        if piece.purpose is Purpose.DRAFT:
            piece = replace(piece, text="…")
        return await self._send(piece, quoting)

    def may_edit(self, draft: OutboxPiece) -> bool:
        """No platform can fence off a late edit, so a draft that one may yet reach is deleted."""
        return draft.message is not None and draft.key in self.runtime.settled_drafts

    async def edit(self, draft: OutboxPiece, text: str) -> None:
        """If the outcome is unknown, or the call is cancelled, the draft is never edited again."""
        adapter, settled = self.runtime.adapter(self.item.address), self.runtime.settled_drafts
        assert isinstance(adapter, Edits) and draft.message
        settled.pop(draft.key, None)
        try:
            await adapter.edit(self.item.address, draft.message, text, draft.buttons)
        except RateLimited:
            settled[draft.key] = ""
            raise
        settled[draft.key] = text

    async def discard(self, draft: OutboxPiece) -> None:
        item, adapter = self.item, self.runtime.adapter(self.item.address)
        assert isinstance(adapter, Edits)
        self.runtime.settled_drafts.pop(draft.key, None)
        if draft.message:
            await adapter.delete(item.address, draft.message)
        await self.runtime.db.write(
            lambda tx: tx.compartment(item.compartment).outbox.drop(draft.key)
        )

    async def record(
        self, piece: OutboxPiece, message: MessageId, in_place_of: OutboxPiece | None = None
    ) -> NextInLine | None:
        """`None` unless that completed the turn."""
        item = self.item
        if in_place_of:
            self.runtime.settled_drafts.pop(in_place_of.key, None)

        def sent(tx: Transaction) -> NextInLine | None:
            outbox = tx.compartment(item.compartment).outbox
            outbox.sent(piece.key, message)
            if in_place_of:
                outbox.drop(in_place_of.key)
            is_last = item.stage is Stage.DELIVERING and all(
                each.progress is Progress.SENT and each.purpose is not Purpose.DRAFT
                for each in outbox.pieces(item.turn)
            )
            return complete(tx, item) if is_last else None

        try:
            return await self.runtime.db.write(sent)
        except TakenOver:
            with suppress(PlatformError, StoreError, TimeoutError):
                async with asyncio.timeout(_SUCCESSOR_SECONDS):
                    await self._take_back_if_spare(message)
            raise

    async def _take_back_if_spare(self, message: MessageId) -> None:
        """A platform cannot fence off a frozen worker's post, so one that came late is deleted.

        The worker that took over may yet find it and keep it, so that one must finish first.
        """
        item, adapter = self.item, self.runtime.adapter(self.item.address)

        def kept(tx: Transaction) -> list[MessageId | None] | None:
            if tx.inbox.get(item.turn).stage is not Stage.DONE:
                return None
            return [p.message for p in tx.compartment(item.compartment).outbox.pieces(item.turn)]

        while (posts := await self.runtime.db.read(kept)) is None:  # noqa: ASYNC110
            await asyncio.sleep(_SUCCESSOR_POLL_SECONDS)
        if message not in posts and isinstance(adapter, Edits):
            await adapter.delete(item.address, message)

    @asynccontextmanager
    async def _unsent_if_limited(self, piece: OutboxPiece) -> AsyncIterator[None]:
        try:
            yield
        except RateLimited:
            await self.runtime.db.write(
                lambda tx: tx.compartment(self.item.compartment).outbox.not_sent(piece.key)
            )
            raise

    async def _send(self, piece: OutboxPiece, quoting: bool) -> MessageId:
        address = self.item.address
        return await self.runtime.adapter(address).send(address, self._post(piece, quoting))

    def _post(self, piece: OutboxPiece, quoting: bool) -> Post:
        answering = self.item.message if quoting and not self.item.schedule else None
        is_awaited = piece.purpose is Purpose.DRAFT and answering is not None
        return Post(
            key=piece.key,
            text=piece.text,
            answering=answering,
            buttons=piece.buttons,
            appearance=piece.appearance,
            streamed_to=self.item.user if is_awaited else None,
        )

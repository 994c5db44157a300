"""Takes a turn's outbox to the platform, one step at a time. Any step may be the last before a
crash, so each starts from what the outbox says."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

import structlog

from bulkhead.adapters.commands import Reply
from bulkhead.adapters.errors import PlatformError, RateLimited, Rejected
from bulkhead.adapters.markdown import code
from bulkhead.adapters.protocol import Edits
from bulkhead.gateway.base.tasks import backoff
from bulkhead.gateway.db.errors import StoreUnavailable
from bulkhead.gateway.db.queries.inbox import InboxItem, Stage
from bulkhead.gateway.db.queries.outbox import Outbox, OutboxPiece, Progress, Purpose
from bulkhead.gateway.db.queries.runs import Status
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.delivery import long_answers
from bulkhead.gateway.engine.delivery.sending import NextInLine, Sender, complete, file_name
from bulkhead.gateway.engine.delivery.staff_posts import post_to_staff
from bulkhead.gateway.engine.runtime import Runtime
from bulkhead.gateway.engine.turns import endings
from bulkhead.gateway.engine.turns.rechecking import recheck_turn
from bulkhead.gateway.services.resolution.private_doors import vetted_presence
from bulkhead.routing.ids import MessageId

T = TypeVar("T")
log = structlog.get_logger()

_FAILURES_IN_A_ROW = 12
"""About four minutes. Failures count only while the platform is connected."""
_OF_THE_ANSWER = (Purpose.ANSWER, Purpose.WHOLE_ANSWER)


def begin_delivery(runtime: Runtime, item: InboxItem, outbox: Outbox) -> "Delivery":
    """For the transaction that stores an answer, whose check of the route covers the first post.

    Run it at once. An answer that is to wait is left in the outbox for a plain `Delivery`.
    """
    pieces = outbox.pieces(item.turn)
    first = _next_piece(pieces)
    assert first and first.purpose is Purpose.ANSWER
    if not any(piece.purpose is Purpose.DRAFT for piece in pieces):
        outbox.sending(first.key)
    return Delivery(runtime, replace(item, stage=Stage.DELIVERING), pieces)


class Delivery:
    def __init__(
        self, runtime: Runtime, item: InboxItem, begun_with: list[OutboxPiece] | None = None
    ) -> None:
        self._begun_with = begun_with
        """The outbox as `begin_delivery` found it. It holds for the first step alone."""
        self._runtime = runtime
        self._item = item
        self._adapter = runtime.adapter(item.address)
        self._sender = Sender(runtime, item)
        self._current: OutboxPiece | None = None
        self._next: NextInLine | None = None

    async def run(self) -> NextInLine | None:
        """`None` if the turn is still open, as one that waits for an approval is."""
        failures = 0
        while True:
            try:
                if not await self._step():
                    return self._next
                failures = 0
            except StoreUnavailable:
                raise
            except RateLimited as limit:
                await asyncio.sleep(limit.seconds)
            except Exception as error:  # Even a fault of our own must not block the session.
                reason = str(error) if isinstance(error, PlatformError) else None
                log.warning("delivery failed", reason=reason, exc_info=error)
                failures += await self._adapter.is_connected()
                if isinstance(error, Rejected) or failures >= _FAILURES_IN_A_ROW:
                    await self._runtime.db.write(self._give_up)
                    failures = 0
                else:
                    await asyncio.sleep(backoff(failures or 3))
            finally:
                self._begun_with = None

    async def _step(self) -> bool:
        """False once nothing is left to do."""
        item = self._item
        pieces = self._begun_with or await self._runtime.db.read(
            lambda tx: self._outbox(tx).pieces(item.turn)
        )
        drafts = [piece for piece in pieces if piece.purpose is Purpose.DRAFT]
        finals = [p for p in pieces if p.purpose is not Purpose.DRAFT and not p.staff_place]
        for_staff = _next_piece([piece for piece in pieces if piece.staff_place])
        piece = _next_piece(finals)
        previous = _previous(finals, piece)
        if drafts:
            self._current = drafts[0]
            await self._use_up(drafts[0], piece, previous)
        elif piece:
            self._current = piece
            await self._post(piece, previous)
        elif for_staff:
            self._current = for_staff
            await post_to_staff(self._runtime, item, for_staff)
        elif item.stage is Stage.DELIVERING:
            self._next = await self._runtime.db.write(lambda tx: complete(tx, item))
        return bool(drafts or piece or for_staff) and self._next is None

    async def _use_up(
        self, draft: OutboxPiece, piece: OutboxPiece | None, previous: MessageId | None
    ) -> None:
        """Edit the draft into the next piece. Failing that it goes, so that the order holds."""
        editor = self._adapter
        assert isinstance(editor, Edits)
        if draft.progress is Progress.SENDING:
            found = await self._sender.find(draft, after=previous)
            message = found or await self._sender.send_again(draft, quoting=previous is None)
            await self._record(draft, message)
            return
        is_plain = piece is not None and not (
            draft.buttons or piece.buttons or piece.private_to or _is_upload(piece)
        )
        if self._sender.may_edit(draft) and piece and is_plain and editor.can_edit_to(piece.text):
            assert draft.message
            if not await self._cleared(piece):
                return
            with suppress(Rejected):  # Somebody may have deleted the draft.
                await self._sender.edit(draft, piece.text)
                await self._record(piece, draft.message, in_place_of=draft)
                return
        await self._sender.discard(draft)

    async def _post(self, piece: OutboxPiece, previous: MessageId | None) -> None:
        quoting = previous is None
        if piece.private_to:
            await self._send_private(piece)
        elif _is_upload(piece):
            await self._upload(piece)
        elif piece.progress is Progress.PENDING:
            if await self._cleared(piece, mark=True):
                await self._record(piece, await self._sender.send_first(piece, quoting=quoting))
        elif found := await self._sender.find(piece, after=previous):
            await self._record(piece, found)
        elif await self._cleared(piece):
            await self._record(piece, await self._sender.send_again(piece, quoting=quoting))

    async def _send_private(self, piece: OutboxPiece) -> None:
        """A private message cannot be looked for, so one in doubt is not repeated."""
        assert piece.private_to
        if piece.progress is Progress.PENDING and await self._cleared(piece, mark=True):
            try:
                reply = Reply(piece.text, piece.buttons)
                await self._adapter.send_private(self._item.address, piece.private_to, reply)
            except RateLimited:
                await self._write(lambda outbox: outbox.not_sent(piece.key))
                raise
        await self._write(lambda outbox: outbox.drop(piece.key))

    async def _upload(self, piece: OutboxPiece) -> None:
        """Nor can an upload, so the person is told of one in doubt."""
        name, in_its_place = code(file_name(piece)), []
        notice = f"I do not know whether {name} arrived. If not, ask me for it again."
        if piece.progress is Progress.PENDING:
            if not await self._cleared(piece, mark=True):
                return
            try:
                await self._sender.upload(piece)
                notice = ""
            except Rejected as error:
                log.warning("upload refused", reason=str(error))
                notice = f"I may not upload {name}. An admin can let me attach files."
                if piece.purpose is Purpose.WHOLE_ANSWER:
                    in_its_place = await long_answers.rest_as_posts(self._adapter, piece)

        def record(outbox: Outbox) -> None:
            outbox.drop(piece.key)
            for post in in_its_place:
                outbox.add(self._item, post)
            for text in self._adapter.render(notice):
                outbox.add(self._item, OutboxPiece(purpose=Purpose.NOTICE, text=text))

        await self._write(record)

    async def _record(
        self, piece: OutboxPiece, message: MessageId, in_place_of: OutboxPiece | None = None
    ) -> None:
        self._next = await self._sender.record(piece, message, in_place_of)

    async def _cleared(self, piece: OutboxPiece, *, mark: bool = False) -> bool:
        """Resolve again. If the route has changed, a notice replaces all that is unsent."""
        if self._begun_with:
            return True
        item = self._item
        presence = None
        if piece.purpose is not Purpose.NOTICE:
            lookups = self._runtime.lookups(item.address)
            presence = await vetted_presence(lookups, item.address, item.user)

        def check(tx: Transaction) -> bool:
            if presence and not recheck_turn(tx, presence, item):
                log.info("answer withheld")
                self._abandon_rest(tx, Status.WITHHELD, endings.withheld_notice(tx, item))
                return False
            if mark:
                self._outbox(tx).sending(piece.key)
            return True

        return await self._runtime.db.write(check)

    def _give_up(self, tx: Transaction) -> None:
        piece = self._current
        if piece and piece.purpose in _OF_THE_ANSWER:
            self._abandon_rest(tx, Status.FAILED, endings.UNDELIVERED)
        elif piece:
            self._outbox(tx).drop(piece.key)
        self._runtime.monitor.metrics.posts_given_up.inc()
        log.error("gave up on a post", purpose=piece and piece.purpose)

    def _abandon_rest(self, tx: Transaction, status: Status, notice: str) -> None:
        outbox = self._outbox(tx)
        pieces = [piece for piece in outbox.pieces(self._item.turn) if not piece.staff_place]
        unsent = [p for p in pieces if p.purpose is not Purpose.DRAFT and p.message is None]
        for piece in unsent:
            outbox.drop(piece.key)
        if any(piece.purpose in _OF_THE_ANSWER for piece in unsent):
            endings.end_unanswered(tx, self._runtime, self._item, status, notice)

    async def _write(self, work: Callable[[Outbox], T]) -> T:
        return await self._runtime.db.write(lambda tx: work(self._outbox(tx)))

    def _outbox(self, tx: Transaction) -> Outbox:
        return tx.compartment(self._item.compartment).outbox


def _next_piece(pieces: list[OutboxPiece]) -> OutboxPiece | None:
    """The answer leads, though its turn may have queued a file or a notice before it."""
    unsent = [
        p for p in pieces if p.purpose is not Purpose.DRAFT and p.progress is not Progress.SENT
    ]
    return min(unsent, key=lambda each: each.purpose not in _OF_THE_ANSWER, default=None)


def _previous(finals: list[OutboxPiece], piece: OutboxPiece | None) -> MessageId | None:
    """The post that this piece follows. A notice about a file may have gone ahead of the answer."""
    if piece and piece.purpose in _OF_THE_ANSWER:
        finals = [final for final in finals if final.purpose is not Purpose.NOTICE]
    elif piece and piece.purpose is Purpose.NOTICE and piece.progress is Progress.SENDING:
        finals = finals[: finals.index(piece)]
    return next((final.message for final in reversed(finals) if final.message), None)


def _is_upload(piece: OutboxPiece) -> bool:
    return piece.purpose in (Purpose.FILE, Purpose.WHOLE_ANSWER)

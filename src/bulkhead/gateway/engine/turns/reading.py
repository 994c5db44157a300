"""Takes in the files of a turn's message, and sees that there is something to answer."""

from contextlib import suppress
from functools import partial

from bulkhead.adapters.errors import PlatformError
from bulkhead.gateway.db.queries.outbox import Outbox, OutboxPiece, Progress, Purpose
from bulkhead.gateway.db.queries.transcript import Kind, Line
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.delivery.drafts import drafting
from bulkhead.gateway.engine.delivery.sending import Sender
from bulkhead.gateway.engine.prompt.references import referred_to, with_references
from bulkhead.gateway.engine.turns.attachments import take_attachments
from bulkhead.gateway.engine.turns.guard import Guard
from bulkhead.gateway.engine.turns.late_files import await_files
from bulkhead.gateway.engine.turns.start import Start

_NOTHING = "I found nothing in that message that I can read. Please write what you need."


class NothingToRead(Exception):
    """Its text is the notice."""


async def take_files(start: Start) -> bool:
    """Its own, and those of the message that it replies to. False if there could be none."""
    guard, message = start.guard, start.message
    if message is None or not any(map(message.details.get, ("attachments", "files", "replies_to"))):
        return False
    await await_files(guard, message)

    def carriers(tx: Transaction) -> list[Line]:
        store = tx.scoped(start.scope)
        lines = store.transcript.by_id([message.id])
        replied_to = referred_to(store, start.scope, message, "replies_to")
        return [*lines, replied_to] if replied_to else lines

    async with drafting(start) as show:
        for line in await guard.runtime.db.read(carriers):
            await take_attachments(guard, line, show)
    await _post_notices(guard)
    return True


async def _post_notices(guard: Guard) -> None:
    """Nobody should read an answer before learning that it lacks a file. Delivery has the rest."""
    item, sender = guard.item, Sender(guard.runtime, guard.item)

    def outbox(tx: Transaction) -> Outbox:
        return tx.compartment(item.compartment).outbox

    def mark(piece: OutboxPiece, tx: Transaction) -> None:
        outbox(tx).sending(piece.key)

    with suppress(PlatformError):
        pieces = await guard.runtime.db.read(lambda tx: outbox(tx).pieces(item.turn))
        for position, piece in enumerate(pieces):
            is_due = piece.purpose is Purpose.NOTICE and piece.progress is Progress.PENDING
            if is_due and not piece.private_to:
                await guard.write(partial(mark, piece))
                await sender.record(piece, await sender.send_first(piece, quoting=position == 0))


async def require_content(start: Start) -> None:
    """A bare mention is a question too, if it points at something or follows others' messages."""
    if start.message is None or start.message.text.strip():
        return

    def has_content(tx: Transaction) -> bool:
        store, item = tx.scoped(start.scope), start.guard.item
        line = store.transcript.said_in(item.session, item.turn)
        if line is None:
            return True  # It has been deleted, and its turn ends in silence.
        details = with_references(store, start.scope, line, is_current=True)[0].details
        has_file = any("file" in each for each in details.get("attachments", ()))
        latest = store.transcript.recent(start.session, through_turn=item.turn, limit=2)
        has_tail = any(each.kind is Kind.HEARD and each.turn == item.turn for each in latest)
        return bool(line.text.strip() or details.get("quotes") or has_file or has_tail)

    if not await start.guard.runtime.db.read(has_content):
        raise NothingToRead(_NOTHING)

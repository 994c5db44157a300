"""Takes one piece of a turn's outbox to its compartment's staff place."""

from dataclasses import replace
from datetime import timedelta

import structlog

from bulkhead.adapters.errors import Rejected
from bulkhead.adapters.protocol import ReadsHistory, Transfers
from bulkhead.gateway.db.handle import now
from bulkhead.gateway.db.queries.inbox import InboxItem, Stage
from bulkhead.gateway.db.queries.outbox import OutboxPiece, Progress, Purpose
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.delivery.sending import Sender
from bulkhead.gateway.engine.runtime import Runtime
from bulkhead.gateway.engine.turns.deciders import staff_at_hand
from bulkhead.gateway.engine.turns.rechecking import recheck_turn
from bulkhead.gateway.engine.turns.staffing import staff_place_of
from bulkhead.gateway.services.resolution.staff_places import unfit_for_staff
from bulkhead.routing.envelopes import Address
from bulkhead.routing.scope import Scope

log = structlog.get_logger()

_CLOCKS_APART = timedelta(seconds=30)
"""A post in doubt is looked for from this long before it was tried, by the platform's clock."""


async def post_to_staff(runtime: Runtime, item: InboxItem, piece: OutboxPiece) -> None:
    """Raises what the adapter does, unless trying again cannot help."""
    place = piece.staff_place
    assert place
    presence = await runtime.lookups(item.address).presence(item.address, item.user)
    adapter = runtime.adapters.get(place.space.platform)
    unfit = await unfit_for_staff(runtime.db, adapter, item.compartment.tenant, place)

    def clear(tx: Transaction) -> tuple[Scope | None, str | None]:
        if staff_place_of(tx, runtime, item.compartment) != place:
            return recheck_turn(tx, presence, item), "it was changed just now"
        scope = recheck_turn(tx, presence, item)
        if scope and not unfit and piece.progress is Progress.PENDING:
            tx.compartment(item.compartment).outbox.sending(piece.key)
        return scope, unfit

    scope, obstacle = await runtime.db.write(clear)
    if scope and not obstacle:
        try:
            await _send(runtime, item, piece)
            return
        except Rejected:
            obstacle = "I may not post there"
    await _give_up(runtime, item, scope, obstacle)


async def _send(runtime: Runtime, item: InboxItem, piece: OutboxPiece) -> None:
    assert piece.staff_place
    address = Address.of(piece.staff_place)
    adapter = runtime.adapter(address)
    # As if the turn were still open, so that delivery itself completes it.
    sender = Sender(runtime, replace(item, address=address, stage=Stage.WAITING))
    if piece.purpose is Purpose.FILE:
        if piece.progress is Progress.PENDING and isinstance(adapter, Transfers):
            await sender.upload(piece)
        await runtime.db.write(lambda tx: tx.compartment(item.compartment).outbox.drop(piece.key))
    elif piece.progress is Progress.PENDING:
        await sender.record(piece, await sender.send_first(piece, quoting=False))
    else:
        assert isinstance(adapter, ReadsHistory)
        since = adapter.position_at((piece.attempted_at or now()) - _CLOCKS_APART)
        found = await sender.find(piece, after=since)
        await sender.record(piece, found or await sender.send_again(piece, quoting=False))


async def _give_up(
    runtime: Runtime, item: InboxItem, scope: Scope | None, obstacle: str | None
) -> None:
    """What waits for staff goes on waiting, and those at hand are told in private."""
    log.warning("staff place not told", reason=obstacle or "the route changed")
    staff = await staff_at_hand(runtime, item, scope) if scope else []
    notice = (
        f"A conversation here waits for staff, and I cannot tell the staff place: {obstacle}. "
        "Once that is mended, run `waiting` there."
    )

    def record(tx: Transaction) -> None:
        outbox = tx.compartment(item.compartment).outbox
        for piece in outbox.pieces(item.turn):
            if piece.staff_place and piece.progress is not Progress.SENT:
                outbox.drop(piece.key)
        for user in staff:
            outbox.add(item, OutboxPiece(purpose=Purpose.NOTICE, text=notice, private_to=user))

    await runtime.db.write(record)

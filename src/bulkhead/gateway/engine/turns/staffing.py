"""Brings staff into a turn: to review its answer, or to take its conversation over."""

from collections.abc import Sequence
from dataclasses import replace

from bulkhead.gateway.contracts.staff import AnswerToHold, Staffing, StaffPost
from bulkhead.gateway.db.handle import CompartmentKey, now
from bulkhead.gateway.db.queries.inbox import Halt, InboxItem
from bulkhead.gateway.db.queries.outbox import OutboxPiece, Progress, Purpose
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.runtime import Runtime
from bulkhead.routing.places import Place
from bulkhead.routing.scope import Scope


def _staffing(runtime: Runtime) -> Staffing | None:
    return next((hooks.staffing for hooks in runtime.hooks if hooks.staffing), None)


def staff_place_of(tx: Transaction, runtime: Runtime, compartment: CompartmentKey) -> Place | None:
    staffing = _staffing(runtime)
    return staffing.place(tx.tenant(compartment.tenant), compartment.id) if staffing else None


def is_reviewed(tx: Transaction, runtime: Runtime, scope: Scope) -> bool:
    staffing = _staffing(runtime) if scope.outsiders_read else None
    return staffing is not None and staffing.reviews(tx.tenant(scope.tenant), scope.compartment.id)


def hold_answer(
    tx: Transaction,
    runtime: Runtime,
    item: InboxItem,
    scope: Scope,
    answer: str,
    *,
    private_to: Place | None,
    offers: Sequence[OutboxPiece],
) -> None:
    """Its files and offers wait with it, and staff are shown the files."""
    store, staffing = tx.scoped(scope), _staffing(runtime)
    place = staff_place_of(tx, runtime, item.compartment)
    assert staffing and place
    for offer in offers:
        store.outbox.add(item, replace(offer, progress=Progress.HELD))
    files = store.outbox.hold_files(item.turn)
    asked = store.transcript.said_in(item.session, item.turn)
    held = AnswerToHold(
        store=store,
        scope=scope,
        turn=item.turn,
        trace=item.trace,
        speaker=asked.speaker if asked else "",
        question=asked.text if asked else "",
        text=answer,
        files=[name for _, name in files],
        private_to=private_to,
        staff_place=place,
    )
    _tell_staff(tx, runtime, item, place, staffing.hold(held))
    for file, name in files:
        copy = OutboxPiece(purpose=Purpose.FILE, text=name, file=file, staff_place=place)
        store.outbox.add(item, copy)


def hand_off(
    tx: Transaction, runtime: Runtime, item: InboxItem, scope: Scope, post: StaffPost
) -> list[int]:
    """Returns the conversation's other turns, which it has halted."""
    place = staff_place_of(tx, runtime, item.compartment)
    assert place
    tx.tenants.begin_edit(scope.tenant)
    bindings = tx.tenant(scope.tenant).bindings
    old = bindings.at(scope.conversation)
    bindings.note(replace(old, handed_off_in=scope.epoch, changed_at=now()))
    _tell_staff(tx, runtime, item, place, post)
    others = [each.turn for each in tx.inbox.open_in(item.session) if each.turn != item.turn]
    for turn in others:
        tx.inbox.halt(turn, Halt.QUIET)
    return others


def _tell_staff(
    tx: Transaction, runtime: Runtime, item: InboxItem, place: Place, post: StaffPost
) -> None:
    adapter = runtime.adapters.get(place.space.platform)
    texts = adapter.render(post.text) if adapter else [post.text]
    for number, text in enumerate(texts, start=1):
        buttons = post.buttons if number == len(texts) else ()
        piece = OutboxPiece(
            purpose=Purpose.FOR_STAFF, text=text, buttons=buttons, staff_place=place
        )
        tx.compartment(item.compartment).outbox.add(item, piece)

"""What a command may do for staff in a staff place, and for somebody who calls for them."""

from collections.abc import Callable
from datetime import timedelta

from bulkhead.adapters.protocol import Appearance, ReadsHistory
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Stores
from bulkhead.gateway.contracts.staff import NOT_FOR_YOU, StaffPost
from bulkhead.gateway.db.handle import CompartmentKey, new_id, now
from bulkhead.gateway.db.queries.inbox import InboxItem, Stage
from bulkhead.gateway.db.queries.runs import Status
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.commands.call import UnscopedCall, in_scope, is_above_threads
from bulkhead.gateway.engine.turns import staffing
from bulkhead.gateway.engine.turns.appearance import appearance_of, pieces_under
from bulkhead.gateway.engine.turns.keeping import keep_answer
from bulkhead.gateway.engine.turns.rechecking import recheck_turn
from bulkhead.gateway.services.resolution.words import REFUSALS
from bulkhead.routing.bindings import Compartment
from bulkhead.routing.envelopes import Address, Message
from bulkhead.routing.ids import CompartmentId
from bulkhead.routing.places import Place
from bulkhead.routing.roles import is_staff
from bulkhead.routing.scope import Scope
from bulkhead.routing.suspensions import Subject, Unit, objection

_CLOCKS_APART = timedelta(seconds=30)
_TOO_OLD = "That answer has waited too long to be sent. Discard it, and write to them yourself."
_NOT_SERVED = "I have not sent it, as I do not serve that person in that place just now."


def attended(tx: Transaction, call: UnscopedCall, compartment: str) -> Compartment:
    """One that is not the caller's to attend to is refused as one that does not exist is."""
    chat, store = call.here, tx.tenant(call.tenant.id)
    key = CompartmentKey(call.tenant.id, CompartmentId(compartment))
    here = Place.of_channel(chat.space, chat.location.channel)
    is_there = staffing.staff_place_of(tx, call.runtime, key) == here
    team = store.compartments.get(key.id)
    if not (team and is_there and is_staff(call.tenant, chat.space, chat.speaker)):
        raise Refusal(NOT_FOR_YOU)
    held = store.suspensions.of(Subject(Unit.COMPARTMENT, team.id))
    if reason := objection(held, Unit.COMPARTMENT):
        raise Refusal(REFUSALS[reason])
    return team


async def send_held(
    call: UnscopedCall, compartment: str, turn: int, text: str, take: Callable[[Stores], None]
) -> None:
    """The turn goes back to delivery, which posts once whatever happens."""
    runtime = call.runtime

    def find(tx: Transaction) -> tuple[InboxItem, Appearance | None]:
        key = CompartmentKey(call.tenant.id, attended(tx, call, compartment).id)
        item = tx.inbox.find(turn)
        if item is None or item.compartment != key:
            raise Refusal(_TOO_OLD)
        if item.address.platform not in runtime.adapters:
            raise Refusal(_NOT_SERVED)
        return item, appearance_of(runtime, tx.compartment(key))

    item, appearance = await call.db.read(find)
    pieces = await pieces_under(appearance, runtime, item, text)
    if not pieces:
        raise Refusal("That would show as an empty message, so I have not sent it.")
    presence = await runtime.lookups(item.address).presence(item.address, item.user, fresh=True)

    def send(tx: Transaction) -> None:
        store = tx.compartment(item.compartment)
        session = store.sessions.lock(item.session)
        take(call.stores(tx, attended(tx, call, compartment)))
        scope, run = recheck_turn(tx, presence, item), store.runs.get(item.trace)
        if scope is None or run is None:
            raise Refusal(_NOT_SERVED)
        for piece in pieces:
            store.outbox.add(item, piece)
        store.outbox.release_held(turn)
        asked = store.transcript.said_in(item.session, turn)
        private_to = (asked.private_to if asked else None) or scope.private_to
        keep_answer(runtime, store, item, scope, text, private_to, last_answered=session.last_turn)
        store.runs.end(item.trace, Status.ANSWERED, run.report)
        tx.inbox.advance(turn, Stage.DELIVERING)

    await call.db.write(send)
    call.dispatcher.wake(item.session)
    runtime.embed_soon(item.compartment)


async def hand_off(call: UnscopedCall, prepare: Callable[[Stores, Scope], StaffPost]) -> None:
    """The call gets a place in the inbox with no run, so that its post outlives a crash."""
    user, address = call.here.speaker.id, await _address_meant(call)
    adapter = call.runtime.adapter(address)
    assert isinstance(adapter, ReadsHistory)
    position = adapter.position_at(now() - _CLOCKS_APART)
    message = Message(address=address, id=position, author=user, text="", sent_at=now())

    def work(tx: Transaction, scope: Scope) -> tuple[str, list[int]]:
        sessions = tx.scoped(scope).sessions
        session = sessions.find_or_create(scope.conversation, scope.epoch).id
        sessions.raise_fence(session)
        post = prepare(call.stores(tx, scope.compartment), scope)
        turn = tx.inbox.add(message, address, scope, session=session, trace=new_id())
        tx.inbox.advance(turn, Stage.DELIVERING)
        return session, staffing.hand_off(tx, call.runtime, tx.inbox.get(turn), scope, post)

    presence = await call.lookups.presence(address, user)
    call.dispatcher.interrupt(*await in_scope(call, work, presence))


async def _address_meant(call: UnscopedCall) -> Address:
    chat = call.here
    if not is_above_threads(chat.location):
        return chat.address
    channel = Place.of_channel(chat.space, chat.location.channel)
    latest = await call.db.read(lambda tx: tx.inbox.latest_by(chat.speaker.id, channel))
    if latest is None or latest.address.thread is None:
        raise Refusal("First mention me with your question. Then a person can take that over.")
    return latest.address

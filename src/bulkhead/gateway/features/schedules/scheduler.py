"""Turns each schedule that is due into a turn, if its owner could ask for the same just now."""

import asyncio
from dataclasses import replace
from datetime import timedelta

import structlog

from bulkhead.adapters.errors import LookupFailed
from bulkhead.adapters.protocol import Adapter, ReadsHistory
from bulkhead.gateway.base.timetable import ticks
from bulkhead.gateway.db.handle import CompartmentKey, new_id, now
from bulkhead.gateway.db.queries.transcript import Kind, Line
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.runtime import Runtime
from bulkhead.gateway.engine.turns.dispatcher import Dispatcher
from bulkhead.gateway.features.schedules.queries import Schedule, Schedules, Timer, Timers
from bulkhead.gateway.services.permissions.gate import gate_of
from bulkhead.gateway.services.resolution.decide import peek
from bulkhead.gateway.services.resolution.lookups import Presence
from bulkhead.routing.decisions import Decision, FirstUse, Reason, Routed
from bulkhead.routing.envelopes import Message

log = structlog.get_logger()

_POLL_SECONDS = 5
_CLOCKS_APART = timedelta(seconds=30)
"""A post in doubt is looked for from this long before its run, by the platform's clock."""
_REBOUND = "its place now has another compartment, or was bound afresh"
_ABOUT_THE_OWNER = (Reason.NOT_ADMITTED, Reason.SUSPENDED, Reason.PERSON_SUSPENDED)
_FOR_GOOD = (_REBOUND, f"its place was not served ({Reason.CLOSED})")


async def keep_scheduling(runtime: Runtime, dispatcher: Dispatcher) -> None:
    while True:
        await asyncio.sleep(_POLL_SECONDS)
        try:
            await start_due(runtime, dispatcher)
        except Exception as error:
            log.error("schedules could not be read", exc_info=error)


async def start_due(runtime: Runtime, dispatcher: Dispatcher) -> None:
    for adapter in runtime.adapters.values():
        for timer in await _due(runtime, adapter):
            try:
                if session := await _start(runtime, timer):
                    dispatcher.wake(session)
            except LookupFailed as error:
                log.warning("schedule put off", schedule=timer.schedule, reason=str(error))
            except Exception as error:  # One schedule must not hold up the others.
                log.error("schedule failed", schedule=timer.schedule, exc_info=error)


async def _due(runtime: Runtime, adapter: Adapter) -> list[Timer]:
    if not await adapter.is_connected():
        return []
    return await runtime.db.read(lambda tx: Timers(tx).due(adapter.platform))


async def _start(runtime: Runtime, timer: Timer) -> str | None:
    presence = await runtime.lookups(timer.address).presence(timer.address, timer.user, fresh=True)
    return await runtime.db.write(lambda tx: _tick(tx, runtime, timer, presence))


def _tick(tx: Transaction, runtime: Runtime, timer: Timer, presence: Presence) -> str | None:
    """Returns the session to wake."""
    store = tx.compartment(timer.compartment)
    schedule = Schedules(store).lock(timer.schedule)
    if schedule is None or Timers(tx).get(timer.schedule, lock=True) != timer:
        return None
    decision = peek(tx, presence)
    if refusal := _refusal(tx, timer, schedule, decision):
        log.warning("schedule refused", schedule=schedule.id, reason=refusal)
        Schedules(store).note_run(schedule.id, refusal)
        _set_next(tx, timer, schedule, ends=refusal in _FOR_GOOD)
        return None
    assert isinstance(decision, Routed)
    session = store.sessions.find_or_create(decision.scope.conversation, timer.epoch)
    store.sessions.lock(session.id)
    if any(item.is_parked or item.schedule == schedule.id for item in tx.inbox.open_in(session.id)):
        return None  # It stays due.
    _queue(tx, runtime, timer, schedule, decision, session.id)
    Schedules(store).note_run(schedule.id, None)
    if schedule.cron:
        _set_next(tx, timer, schedule)
    else:
        Schedules(store).remove(schedule.id)
    return session.id


def _refusal(
    tx: Transaction, timer: Timer, schedule: Schedule, decision: Decision | FirstUse
) -> str | None:
    if isinstance(decision, FirstUse):
        return _REBOUND
    if not isinstance(decision, Routed):
        about_owner = decision.reason in _ABOUT_THE_OWNER
        return f"its {'owner' if about_owner else 'place'} was not served ({decision.reason})"
    scope = decision.scope
    if (CompartmentKey.of(scope), scope.epoch) != (timer.compartment, timer.epoch):
        return _REBOUND
    gate = gate_of(tx.tenant(scope.tenant), tx.scoped(scope), scope)
    denied = [tool for tool in ("schedule_create", *schedule.needs) if gate.denies(tool)]
    return f"{denied[0]} was denied" if denied else None


def _set_next(tx: Transaction, timer: Timer, schedule: Schedule, *, ends: bool = False) -> None:
    """Counted from now, so that the ticks that were missed collapse into one."""
    coming = ticks(schedule.cron, schedule.zone, now(), 1) if schedule.cron and not ends else []
    if coming:
        Timers(tx).set(replace(timer, due_at=coming[0]))
    else:
        Timers(tx).clear(schedule.id)


def _queue(
    tx: Transaction,
    runtime: Runtime,
    timer: Timer,
    schedule: Schedule,
    routed: Routed,
    session: str,
) -> None:
    scope, trace, adapter = routed.scope, new_id(), runtime.adapter(timer.address)
    assert isinstance(adapter, ReadsHistory)
    message = Message(
        address=timer.address,
        id=adapter.position_at(now() - _CLOCKS_APART),
        author=timer.user,
        text=schedule.task,
        sent_at=now(),
    )
    turn = tx.inbox.add(
        message, timer.address, scope, session=session, trace=trace, schedule=schedule.id
    )
    line = Line(
        session=session,
        turn=turn,
        kind=Kind.SAID,
        person=scope.person,
        speaker=schedule.owner,
        text=schedule.task,
        details={"staff": scope.speaker_is_staff, "zone": schedule.zone, "scheduled": True},
        private_to=scope.private_to,
    )
    tx.scoped(scope).transcript.add(line)
    channel = scope.conversation.without_thread
    tx.tenant(scope.tenant).decisions.record(channel, timer.user, routed, trace)

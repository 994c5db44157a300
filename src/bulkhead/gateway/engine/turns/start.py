"""Starts or resumes a turn, unless it is to end without being run."""

from dataclasses import dataclass, replace
from datetime import timedelta

import structlog

from bulkhead.adapters.protocol import Appearance
from bulkhead.gateway.base import limits
from bulkhead.gateway.db.handle import now
from bulkhead.gateway.db.queries.inbox import Halt, InboxItem, Stage
from bulkhead.gateway.db.queries.runs import Status
from bulkhead.gateway.db.queries.sessions import Session
from bulkhead.gateway.db.queries.transcript import Line
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.runtime import Runtime
from bulkhead.gateway.engine.turns import endings
from bulkhead.gateway.engine.turns.acting_profile import ActingProfile
from bulkhead.gateway.engine.turns.appearance import appearance_of
from bulkhead.gateway.engine.turns.guard import Guard
from bulkhead.gateway.engine.turns.rechecking import recheck_turn
from bulkhead.gateway.engine.turns.staffing import is_reviewed
from bulkhead.gateway.services.resolution.lookups import Presence
from bulkhead.gateway.services.resolution.private_doors import is_open_door, vet
from bulkhead.routing.scope import Scope

log = structlog.get_logger()

_NOTICES = {Halt.STOPPED: endings.STOPPED, Halt.QUIET: ""}


@dataclass(frozen=True, slots=True)
class Start:
    scope: Scope
    session: Session
    presence: Presence
    guard: Guard
    resumed: bool
    message: Line | None
    """`None` if it has been deleted."""
    at_door: bool = False
    """Whether its channel is a private door. One that opens later changes the route."""
    appearance: Appearance | None = None
    is_reviewed: bool = False
    """Whether staff see its answer first, so that nothing of it may show as it comes."""


class _DoorFirst(Exception):
    """The platform must be asked who reads the channel, which no transaction may wait for."""


def must_end_unrun(runtime: Runtime, item: InboxItem) -> bool:
    ready_at = item.parked_until or item.sent_at
    stale = now() - ready_at > timedelta(minutes=runtime.settings.stale_minutes)
    return stale or item.halt is not None or item.attempts >= limits.ATTEMPTS_AT_A_TURN


async def end_unrun(runtime: Runtime, item: InboxItem) -> None:
    """For a message that was halted, has gone stale, or keeps crashing its turn."""

    def end(tx: Transaction) -> str | None:
        tx.compartment(item.compartment).sessions.lock(item.session)
        if not item.halt:
            fresh_from = now() - timedelta(minutes=runtime.settings.stale_minutes)
            tx.inbox.halt_session(item.session, Halt.EXPIRED, sent_before=fresh_from)
        current = tx.inbox.get(item.turn)
        if current.stage is not Stage.WAITING:
            return None
        log.warning("turn not run", reason=current.halt or "set aside")
        status, notice = Status.FAILED, endings.SET_ASIDE
        if current.halt is Halt.EXPIRED:
            status, notice = Status.STOPPED, endings.expired_notice(tx, item)
        elif current.halt:
            status, notice = Status.STOPPED, _NOTICES[current.halt]
        endings.end_unanswered(tx, runtime, item, status, notice)
        return current.halt or "set_aside"

    if reason := await runtime.db.write(end):
        runtime.monitor.metrics.unrun.add(reason)


async def start_turn(runtime: Runtime, item: InboxItem) -> Start | None:
    lookups = runtime.lookups(item.address)
    if item.seen and item.seen != (await lookups.presence(item.address, item.user)).fingerprint:
        # A worker gets no events, so its cache can be older than what `serve` knew.
        await lookups.presence(item.address, item.user, fresh=True)
    presence = await lookups.presence(item.address, item.user)

    def start_unless_at_door(tx: Transaction) -> Start | None:
        if is_open_door(tx, presence.location):
            raise _DoorFirst
        return _start(tx, runtime, item, presence)

    try:
        return await runtime.db.write(start_unless_at_door)
    except _DoorFirst:
        await vet(lookups, presence.location)
        start = await runtime.db.write(lambda tx: _start(tx, runtime, item, presence))
        return start and replace(start, at_door=True)


def _start(tx: Transaction, runtime: Runtime, item: InboxItem, presence: Presence) -> Start | None:
    store = tx.compartment(item.compartment)
    session = store.sessions.lock(item.session)
    current = tx.inbox.get(item.turn)
    if current.stage is not Stage.WAITING or current.is_parked or must_end_unrun(runtime, current):
        return None
    pinned = None
    if resumed := store.runs.get(item.trace):
        session = store.sessions.raise_fence(item.session)
        profiles = tx.tenant(item.compartment.tenant).profiles
        pinned = profiles.as_of(resumed.profile, resumed.profile_version)
        if store.ledger.cut_off(item.trace):
            endings.end_unanswered(tx, runtime, item, Status.FAILED, endings.INTERRUPTED)
            return None
    scope = recheck_turn(tx, presence, item, pinned)
    if scope is None:
        log.info("turn not run", reason="the route changed")
        notice = endings.withheld_notice(tx, item)
        endings.end_unanswered(tx, runtime, item, Status.WITHHELD, notice)
        return None
    # Counted before the work, since the work may kill the process.
    tx.inbox.count_attempt(item.turn)
    if not resumed:
        store.runs.start(item, scope)
    guard = Guard(
        runtime, item, session.fence, ActingProfile(run=item.trace, profile=scope.profile)
    )
    message = store.transcript.said_in(item.session, item.turn)
    return Start(
        scope,
        session,
        presence,
        guard,
        resumed is not None,
        message,
        appearance=appearance_of(runtime, store),
        is_reviewed=is_reviewed(tx, runtime, scope),
    )

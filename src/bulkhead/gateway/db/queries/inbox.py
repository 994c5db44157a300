"""Accepted messages, in order, until each has its answer or notice. It holds ids alone."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ColumnElement, Result, Row, bindparam, func, literal

from bulkhead.gateway.db import walled
from bulkhead.gateway.db.handle import CompartmentKey, SystemTopic, now
from bulkhead.gateway.db.tables.system import inbox
from bulkhead.routing.envelopes import Address, Message
from bulkhead.routing.ids import CompartmentId, MessageId, Platform, UserId
from bulkhead.routing.places import Place, Space
from bulkhead.routing.scope import Scope


class Stage(StrEnum):
    WAITING = "waiting"
    """Its turn has not ended, though it may have begun."""
    DELIVERING = "delivering"
    DONE = "done"


class Halt(StrEnum):
    """Why a message is to get no answer."""

    STOPPED = "stopped"
    EXPIRED = "expired"
    QUIET = "quiet"
    """Nothing needs saying: it was deleted, or one notice already covers it."""


@dataclass(frozen=True, slots=True, kw_only=True)
class InboxItem:
    turn: int
    trace: str
    compartment: CompartmentKey
    session: str
    epoch: int
    space: Space
    address: Address
    """Where it is answered."""
    message: MessageId
    user: UserId
    reads_tail: bool
    stage: Stage
    halt: Halt | None
    attempts: int
    sent_at: datetime
    parked_until: datetime | None = None
    """While it waits for an approval, when that expires. Afterwards, when the wait ended."""
    schedule: str | None = None
    """Set if a schedule fell due. No message was written then, and `message` is only a position."""
    seen: str | None = None
    """The `Presence.fingerprint` that it was admitted with."""

    @property
    def is_parked(self) -> bool:
        is_open = self.stage is Stage.WAITING and self.halt is None
        return is_open and self.parked_until is not None and self.parked_until > now()


# Given a plain list, SQLAlchemy would rewrite the statement at each run.
_OPEN = inbox.c.state.in_([literal(Stage.WAITING.value), literal(Stage.DELIVERING.value)])
_WAITING = inbox.c.state == Stage.WAITING
_OPEN_IN = (
    walled.select(inbox)
    .where(inbox.c.session_id == bindparam("session"), _OPEN)
    .order_by(inbox.c.id)
)
_NEXT_IN = _OPEN_IN.limit(1)
_DEPTH = walled.select(inbox, func.count()).where(
    _OPEN, inbox.c.compartment_id == bindparam("compartment")
)
_COUNT_ATTEMPT = (
    walled.update(inbox)
    .where(inbox.c.id == bindparam("turn"))
    .values(attempts=inbox.c.attempts + 1)
)


class Inbox(SystemTopic):
    def add(
        self,
        message: Message,
        address: Address,
        scope: Scope,
        *,
        session: str,
        trace: str,
        reads_tail: bool = False,
        schedule: str | None = None,
        seen: str | None = None,
    ) -> int:
        """`address` is where it is answered. Returns the turn's number."""
        return self._db.insert_numbered(
            inbox,
            trace=trace,
            key=f"schedule/{trace}" if schedule else message.key,
            tenant_id=scope.tenant,
            compartment_id=scope.compartment.id,
            session_id=session,
            epoch=scope.epoch,
            space=str(scope.conversation.space),
            channel=str(scope.conversation.without_thread),
            address=str(address),
            message_id=message.id,
            user_id=message.author,
            reads_tail=reads_tail,
            state=Stage.WAITING,
            attempts=0,
            sent_at=message.sent_at,
            schedule_id=schedule,
            seen=seen,
        )

    def get(self, turn: int) -> InboxItem:
        return _item(self._db.find(inbox, id=turn).one())

    def find(self, turn: int) -> InboxItem | None:
        return _first(self._db.find(inbox, id=turn))

    def of_message(self, key: str) -> InboxItem | None:
        return _first(self._db.find(inbox, key=key))

    def next_in(self, session: str) -> InboxItem | None:
        return _first(self._db.run(_NEXT_IN, {"session": session}))

    def open_in(self, session: str) -> list[InboxItem]:
        return [_item(row) for row in self._db.run(_OPEN_IN, {"session": session})]

    def latest_by(self, user: UserId, channel: Place) -> InboxItem | None:
        query = self._db.select(inbox).where(
            inbox.c.channel == str(channel), inbox.c.user_id == user
        )
        return _first(self._db.run(query.order_by(inbox.c.id.desc()).limit(1)))

    def last_turn(self, session: str) -> int:
        query = self._db.select(inbox, func.max(inbox.c.id)).where(inbox.c.session_id == session)
        return self._db.run(query).scalar() or 0

    def open_sessions(self, platform: Platform) -> list[str]:
        query = self._db.select(inbox, inbox.c.session_id).where(
            _OPEN, inbox.c.space.startswith(f"{platform}:")
        )
        return list(dict.fromkeys(self._db.run(query.order_by(inbox.c.id)).scalars()))

    def ready_sessions(self, platform: Platform) -> set[str]:
        """The open ones that do not wait for an approval."""
        parked = self._db.select(inbox, inbox.c.session_id).where(
            _WAITING, inbox.c.halt.is_(None), inbox.c.parked_until > now()
        )
        return set(self.open_sessions(platform)) - set(self._db.run(parked).scalars())

    def halted_among(self, turns: Collection[int]) -> list[int]:
        query = self._db.select(inbox, inbox.c.id).where(_WAITING, inbox.c.halt.is_not(None))
        return [turn for turn in self._db.run(query).scalars() if turn in turns]

    def depth(self, compartment: CompartmentId) -> int:
        return int(self._db.run(_DEPTH, {"compartment": compartment}).scalar_one())

    def served_in(self, channel: Place) -> list[CompartmentKey]:
        query = self._db.select(inbox, inbox.c.tenant_id, inbox.c.compartment_id).where(
            inbox.c.channel == str(channel)
        )
        rows = self._db.run(query.distinct())
        return [CompartmentKey(row.tenant_id, row.compartment_id) for row in rows]

    def count_attempt(self, turn: int) -> None:
        self._db.run(_COUNT_ATTEMPT, {"turn": turn})

    def park(self, turn: int, until: datetime) -> None:
        """A turn that got this far has not crashed, so its attempts are counted afresh."""
        self._db.change(inbox, {"id": turn}, parked_until=until, attempts=0)

    def unpark(self, turn: int) -> None:
        self._db.change(inbox, {"id": turn}, parked_until=now())

    def advance(self, turn: int, stage: Stage) -> None:
        self._db.change(inbox, {"id": turn}, state=stage)

    def halt(self, turn: int, why: Halt) -> None:
        self._set((inbox.c.id == turn) & _WAITING, halt=why)

    def halt_session(
        self, session: str, why: Halt, *, sent_before: datetime | None = None
    ) -> list[int]:
        """Halt the turns that are waiting there, and return them. Only the first gets a notice."""
        waiting = (inbox.c.session_id == session) & _WAITING & inbox.c.halt.is_(None)
        if sent_before:
            waiting &= inbox.c.sent_at < sent_before
        query = self._db.select(inbox, inbox.c.id).where(waiting).order_by(inbox.c.id)
        turns = list(self._db.run(query).scalars())
        if turns:
            self._set(inbox.c.id.in_(turns), halt=Halt.QUIET)
            self.halt(turns[0], why)
        return turns

    def _set(self, condition: ColumnElement[bool], **values: Any) -> None:
        self._db.run(self._db.update(inbox).where(condition).values(values))


def _first(rows: Result[Any]) -> InboxItem | None:
    row = rows.first()
    return _item(row) if row else None


def _item(row: Row[Any]) -> InboxItem:
    return InboxItem(
        turn=row.id,
        trace=row.trace,
        compartment=CompartmentKey(row.tenant_id, row.compartment_id),
        session=row.session_id,
        epoch=row.epoch,
        space=Space.parse(row.space),
        address=Address.parse(row.address),
        message=row.message_id,
        user=row.user_id,
        reads_tail=row.reads_tail,
        stage=Stage(row.state),
        halt=row.halt and Halt(row.halt),
        attempts=row.attempts,
        sent_at=row.sent_at,
        parked_until=row.parked_until,
        schedule=row.schedule_id,
        seen=row.seen,
    )

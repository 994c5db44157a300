"""Sessions: one conversation, in one compartment, in one epoch."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Row, bindparam

from bulkhead.gateway.db import walled
from bulkhead.gateway.db.errors import Erased
from bulkhead.gateway.db.handle import CompartmentTopic, new_id, now
from bulkhead.gateway.db.tables.compartment import sessions
from bulkhead.routing.places import Place


@dataclass(frozen=True, slots=True, kw_only=True)
class Session:
    id: str
    conversation: Place
    epoch: int
    fence: int
    """A turn may write only while this is what it was when the turn began."""
    reset_after_turn: int
    reset_at: datetime | None
    last_turn: int
    """The last that was answered."""
    consolidated_turn: int


_LOCK = (
    walled.select(sessions)
    .where(sessions.c.id == bindparam("session"))
    .with_for_update(key_share=True)
)


class Sessions(CompartmentTopic):
    def find(self, conversation: Place, epoch: int) -> Session | None:
        row = self._db.find(sessions, conversation=str(conversation), epoch=epoch).first()
        return _session(row) if row else None

    def find_or_create(self, conversation: Place, epoch: int) -> Session:
        while (session := self.find(conversation, epoch)) is None:
            self._db.insert_if_new(
                sessions,
                id=new_id(),
                conversation=str(conversation),
                epoch=epoch,
                fence=0,
                reset_after_turn=0,
                last_turn=0,
                consolidated_turn=0,
            )
        return session

    def get(self, session: str) -> Session:
        return _session(self._db.find(sessions, id=session).one())

    def fence(self, session: str) -> int | None:
        """Without a lock. `None` if the session has been erased."""
        row = self._db.find(sessions, id=session).first()
        return row.fence if row else None

    def lock(self, session: str) -> Session:
        """Read it, and keep its fence from moving until this transaction ends. Raises `Erased`."""
        row = self._db.run(_LOCK, {"session": session}).first()
        if row is None:
            raise Erased("that conversation has been erased")
        return _session(row)

    def raise_fence(self, session: str) -> Session:
        statement = (
            self._db.update(sessions)
            .where(sessions.c.id == session)
            .values(fence=sessions.c.fence + 1)
            .returning(sessions)
        )
        return _session(self._db.run(statement).one())

    def reset(self, session: str, after_turn: int) -> None:
        self._set(session, reset_after_turn=after_turn, reset_at=now())

    def answered(self, session: str, turn: int, private_to: Place | None) -> None:
        self._set(session, last_turn=turn, private_to=private_to and str(private_to))

    def consolidated(self, session: str, through_turn: int) -> None:
        self._set(session, consolidated_turn=through_turn)

    def unconsolidated(self, private_to: Place | None) -> list[Session]:
        """Those with new turns, in one private place or in none. The longest idle come first."""
        query = self._db.select(sessions).where(
            sessions.c.private_to == (private_to and str(private_to)),
            sessions.c.last_turn > sessions.c.consolidated_turn,
            sessions.c.last_turn > sessions.c.reset_after_turn,
        )
        return [_session(row) for row in self._db.run(query.order_by(sessions.c.last_turn))]

    def _set(self, session: str, **values: Any) -> None:
        self._db.change(sessions, {"id": session}, **values)


def _session(row: Row[Any]) -> Session:
    return Session(
        id=row.id,
        conversation=Place.parse(row.conversation),
        epoch=row.epoch,
        fence=row.fence,
        reset_after_turn=row.reset_after_turn,
        reset_at=row.reset_at,
        last_turn=row.last_turn,
        consolidated_turn=row.consolidated_turn,
    )

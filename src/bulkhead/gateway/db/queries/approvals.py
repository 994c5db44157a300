"""Calls that wait for a person. Each names one call, expires, and is carried out once."""

from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ColumnElement, bindparam

from bulkhead.gateway.db import walled
from bulkhead.gateway.db.handle import CompartmentTopic, new_id, now
from bulkhead.gateway.db.queries.audit import Audit, AuditKind
from bulkhead.gateway.db.tables.tools import approvals
from bulkhead.routing.ids import PersonId


class Verdict(StrEnum):
    PENDING = "pending"
    APPROVED = "approved"
    DENIED = "denied"
    EXPIRED = "expired"
    WITHDRAWN = "withdrawn"


@dataclass(frozen=True, slots=True, kw_only=True)
class Approval:
    id: str = field(default_factory=new_id)
    run_id: str
    session_id: str
    turn: int
    position: int
    """Among its run's calls."""
    person_id: PersonId
    """The asker."""
    tool: str
    arguments: dict[str, Any]
    question: str
    """What people are shown, in Markdown."""
    asker_is_staff: bool
    approvers: list[str]
    """If any accounts are named, only they decide."""
    needs_admin: bool
    expires_at: datetime
    state: Verdict = Verdict.PENDING
    decided_by: str | None = None
    carried_out: bool = False


_PENDING = approvals.c.state == Verdict.PENDING
_WITHDRAW = (
    walled.update(approvals)
    .where(approvals.c.session_id == bindparam("session"), _PENDING)
    .values(state=Verdict.WITHDRAWN)
    .returning(approvals.c.turn)
)


class Approvals(CompartmentTopic):
    """Lock the session before changing one."""

    def add(self, approval: Approval) -> None:
        self._db.insert(approvals, **asdict(approval))

    def of_run(self, trace: str) -> list[Approval]:
        return self._where(approvals.c.run_id == trace)

    def open_in(self, session: str, turn: int) -> list[Approval]:
        """Those of a turn and its children that are still to be carried out."""
        of_turn = (approvals.c.session_id == session) & (approvals.c.turn == turn)
        return self._where(of_turn & ~approvals.c.carried_out)

    def close(self, trace: str) -> None:
        """Its run has ended, so nothing of it will be carried out."""
        self._set((approvals.c.run_id == trace) & _PENDING, state=Verdict.WITHDRAWN)
        self._set(approvals.c.run_id == trace, carried_out=True)

    def blank(self, session: str, turn: int) -> None:
        """Its turn has ended. Who decided stays, and the words go."""
        self._db.change(approvals, {"session_id": session, "turn": turn}, arguments={}, question="")

    def pending(self) -> list[Approval]:
        return self._where(_PENDING & (approvals.c.expires_at > now()))

    def decide(self, approval: str, verdict: Verdict, by: str) -> bool:
        """False if it is no longer waiting."""
        waiting = (approvals.c.id == approval) & _PENDING & (approvals.c.expires_at > now())
        if not self._set(waiting, state=verdict, decided_by=by):
            return False
        [decided] = self._where(approvals.c.id == approval)
        Audit(self._db).record(
            AuditKind.PERMISSION, f"approval.{verdict}", trace=decided.run_id, tool=decided.tool
        )
        return True

    def carry_out(self, approval: str) -> bool:
        """False if it was carried out before."""
        return bool(
            self._set((approvals.c.id == approval) & ~approvals.c.carried_out, carried_out=True)
        )

    def expire(self, trace: str) -> None:
        due = (approvals.c.run_id == trace) & _PENDING & (approvals.c.expires_at <= now())
        self._set(due, state=Verdict.EXPIRED)

    def withdraw(self, *, session: str, turn: int | None = None) -> set[int]:
        """Returns the turns that were waiting."""
        statement = _WITHDRAW if turn is None else _WITHDRAW.where(approvals.c.turn == turn)
        return set(self._db.run(statement, {"session": session}).scalars())

    def _set(self, condition: ColumnElement[bool], **values: Any) -> set[int]:
        statement = self._db.update(approvals).where(condition).values(values)
        return set(self._db.run(statement.returning(approvals.c.turn)).scalars())

    def _where(self, condition: ColumnElement[bool]) -> list[Approval]:
        columns = [approvals.c[name] for name in Approval.__dataclass_fields__]
        query = self._db.select(approvals, *columns).where(condition)
        rows = self._db.run(query.order_by(approvals.c.turn, approvals.c.position))
        return [replace(Approval(**row._asdict()), state=Verdict(row.state)) for row in rows]

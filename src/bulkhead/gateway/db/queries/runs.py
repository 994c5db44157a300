"""Run state. Only the runtime writes it, and it refers to messages without copying them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any, Literal

from sqlalchemy import ColumnElement, Row, bindparam, func

from bulkhead.gateway.db import walled
from bulkhead.gateway.db.handle import CompartmentTopic, new_id, now
from bulkhead.gateway.db.queries.inbox import InboxItem
from bulkhead.gateway.db.tables.compartment import checkpoints, runs, steps
from bulkhead.routing.bindings import Profile
from bulkhead.routing.ids import PersonId, ProfileId
from bulkhead.routing.scope import Scope


class Status(StrEnum):
    RUNNING = "running"
    ANSWERED = "answered"
    STOPPED = "stopped"
    WITHHELD = "withheld"
    FAILED = "failed"


@dataclass(frozen=True, slots=True, kw_only=True)
class Run:
    trace: str
    turn: int
    person: PersonId
    profile: ProfileId
    profile_version: int
    status: Status
    report: dict[str, Any] | None
    question: int | None = None
    """The line that a consulted run was asked, until its turn ends."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Step:
    kind: Literal["model", "tool"]
    name: str
    outcome: str
    input_tokens: int = 0
    output_tokens: int = 0
    ended_at: datetime = field(default_factory=now)


_LATEST = (
    walled.select(runs)
    .where(runs.c.session_id == bindparam("session"), runs.c.turn > bindparam("after_turn"))
    .where(runs.c.parent_id.is_(None))
    .order_by(runs.c.turn.desc())
    .limit(bindparam("most"))
)
_STOP_CHILDREN = (
    walled.update(runs)
    .where(runs.c.session_id == bindparam("session"), runs.c.turn == bindparam("of_turn"))
    .where(runs.c.parent_id.is_not(None), runs.c.status == Status.RUNNING)
    .values(status=Status.STOPPED, ended_at=bindparam("now"))
)


class Runs(CompartmentTopic):
    """A turn's own run has the trace id as its id. A consult, or a team's stage, is its child."""

    def get(self, trace: str) -> Run | None:
        return next(map(_run, self._db.find(runs, id=trace).all()), None)

    def latest(self, session: str, *, after_turn: int, limit: int) -> list[Run]:
        """Turns' own runs, the newest first."""
        wanted = {"session": session, "after_turn": after_turn, "most": limit}
        return [_run(row) for row in self._db.run(_LATEST, wanted)]

    def children(self, item: InboxItem, parent: str) -> list[Run]:
        query = self._db.select(runs).where(_of_turn(item), runs.c.parent_id == parent)
        return [_run(row) for row in self._db.run(query.order_by(runs.c.started_at))]

    def children_of(self, parent: str) -> list[Run]:
        """Also once the turn has been pruned from the inbox."""
        own = self._db.find(runs, id=parent).one()
        found = self._db.find(runs, session_id=own.session_id, turn=own.turn, parent_id=parent)
        return [_run(row) for row in sorted(found, key=lambda row: row.started_at)]

    def count(self, item: InboxItem) -> int:
        query = self._db.select(runs, func.count()).where(_of_turn(item))
        return int(self._db.run(query).scalar_one())

    def count_failed(self) -> int:
        query = self._db.select(runs, func.count()).where(runs.c.status == Status.FAILED)
        return int(self._db.run(query).scalar_one())

    def start(self, item: InboxItem, scope: Scope) -> None:
        self._start(item, item.trace, scope.person, scope.profile)

    def start_child(
        self, item: InboxItem, parent: str, person: PersonId, profile: Profile, question: int | None
    ) -> str:
        child = new_id()
        self._start(item, child, person, profile, parent_id=parent, question_id=question)
        return child

    def stop_children(self, item: InboxItem) -> None:
        self._db.run(_STOP_CHILDREN, {"session": item.session, "of_turn": item.turn, "now": now()})

    def end(self, trace: str, status: Status, report: dict[str, Any] | None = None) -> None:
        self._db.change(runs, {"id": trace}, status=status, report=report, ended_at=now())

    def add_steps(self, trace: str, done: Sequence[Step]) -> None:
        self._db.insert_many(steps, [{"run_id": trace, **asdict(step)} for step in done])

    def steps(self, trace: str) -> list[Step]:
        columns = [steps.c[name] for name in Step.__dataclass_fields__]
        query = self._db.select(steps, *columns).where(steps.c.run_id == trace)
        return [Step(**row._asdict()) for row in self._db.run(query.order_by(steps.c.id))]

    def checkpoint(self, trace: str, message: int) -> None:
        """Mark a stored tool result as work that a resumed run must not do again."""
        self._db.insert(checkpoints, run_id=trace, message_id=message)

    def checkpointed(self, trace: str) -> list[int]:
        return [row.message_id for row in self._db.find(checkpoints, run_id=trace)]

    def _start(
        self, item: InboxItem, run: str, person: PersonId, profile: Profile, **more: Any
    ) -> None:
        self._db.insert(
            runs,
            id=run,
            session_id=item.session,
            turn=item.turn,
            person_id=person,
            profile_id=profile.id,
            profile_version=profile.version,
            status=Status.RUNNING,
            started_at=now(),
            **more,
        )


def _run(row: Row[Any]) -> Run:
    return Run(
        trace=row.id,
        turn=row.turn,
        person=row.person_id,
        profile=row.profile_id,
        profile_version=row.profile_version,
        status=Status(row.status),
        report=row.report,
        question=row.question_id,
    )


def _of_turn(item: InboxItem) -> ColumnElement[bool]:
    return (runs.c.session_id == item.session) & (runs.c.turn == item.turn)

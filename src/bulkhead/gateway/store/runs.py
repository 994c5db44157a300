"""Run state. Only the runtime writes it, and it refers to messages without copying them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any, Literal

from sqlalchemy import Select

from bulkhead.gateway.store.handle import Topic, now
from bulkhead.gateway.store.inbox import Item
from bulkhead.gateway.store.tables.compartment import checkpoints, runs, steps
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


@dataclass(frozen=True, slots=True, kw_only=True)
class Step:
    kind: Literal["model", "tool"]
    name: str
    outcome: str
    input_tokens: int = 0
    output_tokens: int = 0
    ended_at: datetime = field(default_factory=now)


class Runs(Topic):
    """A run's id is its trace id."""

    def get(self, trace: str) -> Run | None:
        return next(iter(self._runs(self._db.select(runs).where(runs.c.id == trace))), None)

    def latest(self, session: str, *, after_turn: int, limit: int) -> list[Run]:
        """The newest first."""
        query = self._db.select(runs).where(runs.c.session_id == session, runs.c.turn > after_turn)
        return self._runs(query.order_by(runs.c.turn.desc()).limit(limit))

    def start(self, item: Item, scope: Scope) -> None:
        self._db.insert(
            runs,
            id=item.trace,
            session_id=item.session,
            turn=item.turn,
            person_id=scope.person,
            profile_id=scope.profile.id,
            profile_version=scope.profile.version,
            status=Status.RUNNING,
            started_at=now(),
        )

    def end(self, trace: str, status: Status, report: dict[str, Any] | None = None) -> None:
        self._db.run(
            self._db.update(runs)
            .where(runs.c.id == trace)
            .values(status=status, report=report, ended_at=now())
        )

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
        query = self._db.select(checkpoints, checkpoints.c.message_id)
        return list(self._db.run(query.where(checkpoints.c.run_id == trace)).scalars())

    def _runs(self, query: Select[Any]) -> list[Run]:
        return [
            Run(
                trace=row.id,
                turn=row.turn,
                person=row.person_id,
                profile=row.profile_id,
                profile_version=row.profile_version,
                status=Status(row.status),
                report=row.report,
            )
            for row in self._db.run(query)
        ]

"""Turns as they can be followed afterwards: ids, names of tools and times, and nothing said."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Row, Table

from bulkhead.gateway.db.handle import CompartmentTopic, TenantTopic
from bulkhead.gateway.db.queries.audit import AuditKind
from bulkhead.gateway.db.queries.catalogue import teams_of
from bulkhead.gateway.db.queries.runs import Status, Step
from bulkhead.gateway.db.queries.transcript import Kind
from bulkhead.gateway.db.tables.audit import audit
from bulkhead.gateway.db.tables.compartment import messages, runs, steps
from bulkhead.gateway.db.tables.tenant import compartments
from bulkhead.gateway.db.tables.tools import approvals, rulings
from bulkhead.routing.bindings import State
from bulkhead.routing.decisions import Chain, Link, Reason
from bulkhead.routing.ids import CompartmentId, ProfileId
from bulkhead.routing.places import Place, Space
from bulkhead.routing.policy import Right, Ruling, Source


@dataclass(frozen=True, slots=True, kw_only=True)
class Arrival:
    """A message, or a schedule that fell due, which was routed to a team compartment."""

    id: int
    trace: str
    at: datetime
    speaker: str
    channel: Place
    chain: Chain
    compartment: CompartmentId
    profile: ProfileId


@dataclass(frozen=True, slots=True, kw_only=True)
class RunRecord:
    id: str
    parent: str | None
    profile: ProfileId
    profile_version: int
    status: Status
    report: dict[str, Any] | None
    started_at: datetime
    ended_at: datetime | None


@dataclass(frozen=True, slots=True)
class Ruled:
    tool: str
    ruling: Ruling
    at: datetime


@dataclass(frozen=True, slots=True)
class Request:
    """For approval."""

    tool: str
    state: str
    decided_by: str | None


@dataclass(frozen=True, slots=True)
class Doings:
    steps: list[Step] = field(default_factory=list)
    rulings: list[Ruled] = field(default_factory=list)
    requests: list[Request] = field(default_factory=list)


class Arrivals(TenantTopic):
    """A tenant's. Runs are each behind their compartment's wall, so this is the way to them."""

    def latest(
        self,
        space: Space | None,
        limit: int,
        *,
        compartment: CompartmentId | None = None,
        trace: str | None = None,
        before: int | None = None,
    ) -> list[Arrival]:
        """Given a space, those in its places that went to compartments made there."""
        equal = {
            audit.c.space: space and str(space),
            audit.c.compartment_id: compartment,
            audit.c.trace: trace,
        }
        team = self._db.select(compartments, compartments.c.id).where(*teams_of(space))
        its_team = team.where(*self._db.own(audit), compartments.c.id == audit.c.compartment_id)
        query = (
            self._db.select(audit)
            .where(audit.c.kind == AuditKind.ROUTING, audit.c.action == Reason.BOUND)
            .where(its_team.exists())
            .where(*(column == value for column, value in equal.items() if value is not None))
            .where(audit.c.trace.is_not(None), *([audit.c.id < before] if before else []))
        )
        rows = self._db.run(query.order_by(audit.c.id.desc()).limit(limit))
        return [_arrival(row) for row in rows]

    def compartment_of(self, run: str) -> CompartmentId | None:
        """For a child run too, once the audit record has mentioned it."""
        query = self._db.select(audit, audit.c.compartment_id).where(audit.c.trace == run)
        return self._db.run(query.where(audit.c.compartment_id.is_not(None)).limit(1)).scalar()


class Traces(CompartmentTopic):
    """A compartment's."""

    def runs(self, ids: Collection[str]) -> list[RunRecord]:
        return self._runs(runs.c.id.in_(ids))

    def family(self, trace: str) -> list[RunRecord]:
        """Every run of the turn that this one belongs to, in the order of their starts."""
        own = self._db.run(self._db.select(runs).where(runs.c.id == trace)).first()
        if own is None:
            return []
        return self._runs((runs.c.session_id == own.session_id) & (runs.c.turn == own.turn))

    def was_public(self, trace: str) -> bool:
        """False if it was asked in a private place, or its message is no longer there to say."""
        of_turn = (messages.c.session_id == runs.c.session_id) & (messages.c.turn == runs.c.turn)
        query = self._db.select(messages, messages.c.private_to).join(runs, of_turn)
        query = query.where(*self._db.own(runs), runs.c.id == trace, messages.c.kind == Kind.SAID)
        return set(self._db.run(query).scalars()) == {None}

    def doings(self, ids: Collection[str]) -> defaultdict[str, Doings]:
        found = defaultdict[str, Doings](Doings)
        for row in self._of_runs(steps, ids, steps.c.id):
            step = Step(**{name: getattr(row, name) for name in Step.__dataclass_fields__})
            found[row.run_id].steps.append(step)
        for row in self._of_runs(rulings, ids, rulings.c.id):
            ruling = Ruling(
                Right(row.verdict), Source(row.source), row.rule, row.version, row.profile
            )
            found[row.run_id].rulings.append(Ruled(row.tool, ruling, row.made_at))
        for row in self._of_runs(approvals, ids, approvals.c.position):
            found[row.run_id].requests.append(Request(row.tool, row.state, row.decided_by))
        return found

    def _of_runs(
        self, table: Table, ids: Collection[str], order: ColumnElement[Any]
    ) -> list[Row[Any]]:
        query = self._db.select(table).where(table.c.run_id.in_(ids))
        return list(self._db.run(query.order_by(order)))

    def _runs(self, condition: ColumnElement[bool]) -> list[RunRecord]:
        query = self._db.select(runs).where(condition).order_by(runs.c.started_at)
        return [
            RunRecord(
                id=row.id,
                parent=row.parent_id,
                profile=row.profile_id,
                profile_version=row.profile_version,
                status=Status(row.status),
                report=row.report,
                started_at=row.started_at,
                ended_at=row.ended_at,
            )
            for row in self._db.run(query)
        ]


def _arrival(row: Row[Any]) -> Arrival:
    links = (Link(Place.parse(place), State(state)) for place, state in row.details["chain"])
    return Arrival(
        id=row.id,
        trace=row.trace,
        at=row.at,
        speaker=row.actor,
        channel=Place.parse(row.place),
        chain=tuple(links),
        compartment=row.compartment_id,
        profile=row.details["profile"],
    )

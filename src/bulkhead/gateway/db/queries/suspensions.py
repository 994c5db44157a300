"""Suspensions. Each that begins or ends is written to the audit record."""

from collections.abc import Collection, Iterable
from typing import Any

from sqlalchemy import Row

from bulkhead.gateway.db import walled
from bulkhead.gateway.db.handle import TenantTopic, now
from bulkhead.gateway.db.queries.audit import SYSTEM, Audit, AuditKind
from bulkhead.gateway.db.tables.lifecycle import suspensions
from bulkhead.gateway.db.walled import listed
from bulkhead.routing.ids import CompartmentId, UserId
from bulkhead.routing.places import Space
from bulkhead.routing.roles import account
from bulkhead.routing.suspensions import LEAVING, Cause, Subject, Suspension, Unit

_ALL = walled.select(suspensions).order_by(suspensions.c.made_at)
_OF = _ALL.where(suspensions.c.subject.in_(listed("subjects")))


class Suspensions(TenantTopic):
    def over(
        self, space: Space, user: UserId | None = None, compartments: Collection[CompartmentId] = ()
    ) -> tuple[Suspension, ...]:
        """Those of the tenant, the space, the account there and the compartments, in one query."""
        subjects = [self._db.tenant_id, str(space), *compartments]
        if user:
            subjects.append(account(space, user))
        return _suspensions(self._db.run(_OF, {"subjects": subjects}))

    def of(self, *subjects: Subject) -> tuple[Suspension, ...]:
        return _suspensions(self._db.run(_OF, {"subjects": [each.id for each in subjects]}))

    def all(self, unit: Unit) -> tuple[Suspension, ...]:
        return _suspensions(self._db.run(_ALL.where(suspensions.c.unit == unit)))

    def begin(self, subject: Subject, cause: Cause, by: str = SYSTEM) -> bool:
        """False if it was suspended for that cause already."""
        if is_new := self._insert(subject, cause, by):
            self._record("suspend", subject, by, cause=cause)
        return is_new

    def take_over(self, held: Suspension, by: str) -> None:
        """It goes on, as theirs."""
        self._delete(held.subject, [held.cause])
        self.begin(held.subject, held.cause, by)

    def lift(self, subject: Subject, causes: Collection[Cause], by: str = SYSTEM) -> bool:
        """False if it was suspended for none of them."""
        lifted = self._delete(subject, causes)
        for cause in lifted:
            self._record("resume", subject, by, cause=cause)
        return bool(lifted)

    def begin_offboarding(self, subject: Subject, by: str, *, exports: bool, erases: bool) -> None:
        """It takes the place of any earlier one."""
        self._delete(subject, LEAVING)
        self._insert(subject, Cause.OFFBOARDING, by)
        self._record("offboard", subject, by, exports=exports, erases=erases)

    def finish_offboarding(self, subject: Subject) -> None:
        """Does nothing to what has been erased or resumed meanwhile."""
        begun = self._db.update(suspensions).where(
            suspensions.c.subject == subject.id, suspensions.c.cause == Cause.OFFBOARDING
        )
        self._db.run(begun.values(cause=Cause.OFFBOARDED))

    def _insert(self, subject: Subject, cause: Cause, by: str) -> bool:
        return self._db.insert_if_new(
            suspensions,
            subject=subject.id,
            cause=cause,
            unit=subject.unit,
            compartment_id=_compartment(subject),
            made_by=by,
            made_at=now(),
        )

    def _delete(self, subject: Subject, causes: Collection[Cause]) -> list[str]:
        deleting = self._db.delete(suspensions).where(
            suspensions.c.subject == subject.id, suspensions.c.cause.in_(causes)
        )
        return list(self._db.run(deleting.returning(suspensions.c.cause)).scalars())

    def _record(self, verb: str, subject: Subject, by: str, **details: Any) -> None:
        in_space = subject.unit in (Unit.SPACE, Unit.ACCOUNT)
        Audit(self._db).record(
            AuditKind.ADMIN,
            f"{subject.unit}.{verb}",
            actor=by,
            space=Space.parse(subject.id.partition("/")[0]) if in_space else None,
            compartment=_compartment(subject),
            account=subject.id if subject.unit is Unit.ACCOUNT else None,
            **details,
        )


def _suspensions(rows: Iterable[Row[Any]]) -> tuple[Suspension, ...]:
    return tuple(
        Suspension(Subject(Unit(row.unit), row.subject), Cause(row.cause), row.made_by, row.made_at)
        for row in rows
    )


def _compartment(subject: Subject) -> CompartmentId | None:
    return CompartmentId(subject.id) if subject.unit is Unit.COMPARTMENT else None

"""Schedules, and the timers that say when each is due. Neither holds any right."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Self

from sqlalchemy import ColumnElement, Row

from bulkhead.gateway.db.handle import CompartmentKey, CompartmentTopic, Topic, new_id, now
from bulkhead.gateway.db.privacy import asked_from, is_readable
from bulkhead.gateway.features.schedules.tables import schedules, timers
from bulkhead.routing.envelopes import Address
from bulkhead.routing.ids import CompartmentId, PersonId, UserId
from bulkhead.routing.places import Place


@dataclass(frozen=True, slots=True, kw_only=True)
class Schedule:
    id: str = field(default_factory=lambda: new_id()[:12])
    person: PersonId
    owner: str
    """That person's display name."""
    task: str
    cron: str | None
    """`None` for a one-off."""
    zone: str
    needs: tuple[str, ...]
    """The tools without which a run is refused."""
    conversation: Place
    private_to: Place | None
    last_due_at: datetime | None = None
    last_refusal: str | None = None
    """Why the last run was refused, if it was."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Timer:
    schedule: str
    compartment: CompartmentKey
    epoch: int
    address: Address
    user: UserId
    due_at: datetime

    @classmethod
    def of(cls, row: Row[Any]) -> Self:
        return cls(
            schedule=row.schedule_id,
            compartment=CompartmentKey(row.tenant_id, row.compartment_id),
            epoch=row.epoch,
            address=Address.parse(row.address),
            user=row.user_id,
            due_at=row.due_at,
        )


class Schedules(CompartmentTopic):
    def add(self, schedule: Schedule) -> None:
        self._db.insert(
            schedules,
            id=schedule.id,
            person_id=schedule.person,
            owner=schedule.owner,
            task=schedule.task,
            cron=schedule.cron,
            zone=schedule.zone,
            needs=list(schedule.needs),
            conversation=str(schedule.conversation),
            private_to=schedule.private_to and str(schedule.private_to),
            made_at=now(),
        )

    def lock(self, schedule: str) -> Schedule | None:
        """Before its timer is touched, since a removal takes the two in that order."""
        row = self._db.select(schedules, schedules.c.id).where(schedules.c.id == schedule)
        self._db.run(row.with_for_update())
        return next(iter(self._where(schedules.c.id == schedule)), None)

    def all(self) -> list[Schedule]:
        return self._where()

    def readable(self, inside: Collection[Place]) -> list[Schedule]:
        return self._where(is_readable(schedules.c.private_to), **asked_from(inside))

    def note_run(self, schedule: str, refusal: str | None) -> None:
        statement = self._db.update(schedules).where(schedules.c.id == schedule)
        self._db.run(statement.values(last_due_at=now(), last_refusal=refusal))

    def remove(self, schedule: str) -> None:
        """Its timer goes with it."""
        self._db.run(self._db.delete(schedules).where(schedules.c.id == schedule))

    def _where(self, *conditions: ColumnElement[bool], **parameters: object) -> list[Schedule]:
        query = self._db.select(schedules).where(*conditions).order_by(schedules.c.made_at)
        return [
            Schedule(
                id=row.id,
                person=row.person_id,
                owner=row.owner,
                task=row.task,
                cron=row.cron,
                zone=row.zone,
                needs=tuple(row.needs),
                conversation=Place.parse(row.conversation),
                private_to=row.private_to and Place.parse(row.private_to),
                last_due_at=row.last_due_at,
                last_refusal=row.last_refusal,
            )
            for row in self._db.run(query, parameters)
        ]


class Timers(Topic):
    def set(self, timer: Timer) -> None:
        self._db.upsert(
            timers,
            schedule_id=timer.schedule,
            tenant_id=timer.compartment.tenant,
            compartment_id=timer.compartment.id,
            epoch=timer.epoch,
            address=str(timer.address),
            user_id=timer.user,
            due_at=timer.due_at,
        )

    def get(self, schedule: str, *, lock: bool = False) -> Timer | None:
        query = self._db.select(timers).where(timers.c.schedule_id == schedule)
        row = self._db.run(query.with_for_update() if lock else query).first()
        return Timer.of(row) if row else None

    def compartments(self) -> frozenset[CompartmentId]:
        query = self._db.select(timers, timers.c.compartment_id).distinct()
        return frozenset(self._db.run(query).scalars())

    def clear(self, schedule: str) -> None:
        self._db.run(self._db.delete(timers).where(timers.c.schedule_id == schedule))

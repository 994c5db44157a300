"""Staff places, the answers that wait for review, and the record of handoffs."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import Row

from bulkhead.gateway.db.handle import CompartmentTopic, TenantTopic, new_id, now
from bulkhead.gateway.db.queries.audit import OPERATOR, Audit, AuditKind
from bulkhead.gateway.features.staff.tables import handoffs, held_answers, staff_places
from bulkhead.routing.ids import CompartmentId, PersonId
from bulkhead.routing.places import Place


@dataclass(frozen=True, slots=True, kw_only=True)
class StaffPlace:
    place: Place
    review: bool = False
    handoff: bool = False
    set_by: str = field(default=OPERATOR, compare=False)
    set_at: datetime = field(default_factory=now, compare=False)


class StaffPlaces(TenantTopic):
    def of(self, compartment: CompartmentId) -> StaffPlace | None:
        row = self._db.find(staff_places, compartment_id=compartment).first()
        if row is None:
            return None
        return StaffPlace(
            place=Place.parse(row.place),
            review=row.review,
            handoff=row.handoff,
            set_by=row.set_by,
            set_at=row.set_at,
        )

    def attended_from(self, place: Place) -> list[CompartmentId]:
        return [row.compartment_id for row in self._db.find(staff_places, place=str(place))]

    def save(self, compartment: CompartmentId, new: StaffPlace | None) -> None:
        if new is None:
            self._db.remove(staff_places, compartment_id=compartment)
        else:
            self._db.upsert(
                staff_places,
                compartment_id=compartment,
                place=str(new.place),
                review=new.review,
                handoff=new.handoff,
                set_by=new.set_by,
                set_at=new.set_at,
            )
        Audit(self._db).record(
            AuditKind.ADMIN,
            "staff_place.set" if new else "staff_place.remove",
            compartment=compartment,
            place=new.place if new else None,
            review=new and new.review,
            handoff=new and new.handoff,
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class HeldAnswer:
    trace: str
    turn: int
    person: PersonId
    conversation: Place
    epoch: int
    private_to: Place | None
    text: str
    held_at: datetime = field(default_factory=now)


class HeldAnswers(CompartmentTopic):
    def add(self, held: HeldAnswer) -> None:
        self._db.insert(
            held_answers,
            trace=held.trace,
            turn=held.turn,
            person_id=held.person,
            conversation=str(held.conversation),
            epoch=held.epoch,
            private_to=held.private_to and str(held.private_to),
            text=held.text,
            held_at=held.held_at,
        )

    def get(self, trace: str) -> HeldAnswer | None:
        return next(map(_held, self._db.find(held_answers, trace=trace).all()), None)

    def all(self) -> list[HeldAnswer]:
        """The oldest first."""
        query = self._db.select(held_answers).order_by(held_answers.c.turn)
        return [_held(row) for row in self._db.run(query)]

    def remove(self, trace: str) -> bool:
        """False if somebody else has decided it."""
        return self._db.remove(held_answers, trace=trace)


def _held(row: Row[Any]) -> HeldAnswer:
    return HeldAnswer(
        trace=row.trace,
        turn=row.turn,
        person=row.person_id,
        conversation=Place.parse(row.conversation),
        epoch=row.epoch,
        private_to=row.private_to and Place.parse(row.private_to),
        text=row.text,
        held_at=row.held_at,
    )


class CalledBy(StrEnum):
    ASSISTANT = "assistant"
    PERSON = "person"


@dataclass(frozen=True, slots=True, kw_only=True)
class Handoff:
    """That one happened. Whether it still holds is on its conversation's binding."""

    id: str = field(default_factory=new_id)
    conversation: Place
    epoch: int
    called_by: CalledBy
    made_at: datetime = field(default_factory=now)


class Handoffs(CompartmentTopic):
    def add(self, handoff: Handoff) -> None:
        self._db.insert(
            handoffs,
            id=handoff.id,
            conversation=str(handoff.conversation),
            epoch=handoff.epoch,
            called_by=handoff.called_by,
            made_at=handoff.made_at,
        )

    def latest(self) -> list[Handoff]:
        """The last of each conversation."""
        rows = self._db.run(self._db.select(handoffs).order_by(handoffs.c.made_at))
        return [
            Handoff(
                id=row.id,
                conversation=Place.parse(row.conversation),
                epoch=row.epoch,
                called_by=CalledBy(row.called_by),
                made_at=row.made_at,
            )
            for row in {row.conversation: row for row in rows}.values()
        ]

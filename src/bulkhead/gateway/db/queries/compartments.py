"""A tenant's list of compartments. What is in one takes that compartment's own handle."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import ColumnElement, Result, Row, bindparam

from bulkhead.gateway.db import walled
from bulkhead.gateway.db.handle import TenantTopic, new_id, now
from bulkhead.gateway.db.queries.audit import Audit, AuditKind
from bulkhead.gateway.db.tables.tenant import compartments, slots
from bulkhead.routing.bindings import Compartment, Slot
from bulkhead.routing.envelopes import Audience
from bulkhead.routing.ids import CompartmentId, PersonId
from bulkhead.routing.places import Place, Space

_TEAM = compartments.c.owner_id.is_(None)
_IN_SLOT = (
    walled.select(compartments)
    .join(slots)
    .where(
        *walled.conditions(slots),
        slots.c.place == bindparam("place"),
        slots.c.binding == bindparam("binding"),
        slots.c.epoch == bindparam("epoch"),
    )
)


class Compartments(TenantTopic):
    def get(self, compartment: CompartmentId) -> Compartment | None:
        return _first(self._db.find(compartments, id=compartment))

    def by_id(self, ids: Collection[CompartmentId]) -> dict[CompartmentId, Compartment]:
        found = self._where(compartments.c.id.in_(ids)) if ids else []
        return {compartment.id: compartment for compartment in found}

    def all(self) -> list[Compartment]:
        return self._where()

    def teams(self) -> list[Compartment]:
        return self._where(_TEAM)

    def team_named(self, name: str) -> Compartment | None:
        return next(iter(self._where(_TEAM, compartments.c.name == name)), None)

    def personal(self, owner: PersonId) -> Compartment | None:
        return _first(self._db.find(compartments, owner_id=owner))

    def create(
        self, name: str, made_in: Space, audience: Audience | None, owner: PersonId | None = None
    ) -> Compartment:
        made = Compartment(
            id=CompartmentId(new_id()), name=name, audience=audience, made_in=made_in, owner=owner
        )
        self._db.insert(
            compartments,
            id=made.id,
            name=name,
            audience=audience,
            made_in=str(made_in),
            owner_id=owner,
            created_at=now(),
        )
        Audit(self._db).record(AuditKind.ADMIN, "compartment.create", compartment=made.id)
        return made

    def settle_audience(self, compartment: CompartmentId, audience: Audience) -> None:
        """The first audience stays for good."""
        self._db.run(
            self._db.update(compartments)
            .where(compartments.c.id == compartment, compartments.c.audience.is_(None))
            .values(audience=audience)
        )

    def in_slot(self, slot: Slot) -> Compartment | None:
        key = {"place": str(slot.place), "binding": str(slot.binding), "epoch": slot.epoch}
        return _first(self._db.run(_IN_SLOT, key))

    def channel_slots(self) -> dict[tuple[str, str, int], CompartmentId]:
        """Those made for channels, by the written form of a `Slot`, which is quicker to read."""
        query = self._db.select(slots).where(slots.c.place.not_like("%/%/%"))
        return {(r.place, r.binding, r.epoch): r.compartment_id for r in self._db.run(query)}

    def made_for(self, compartment: CompartmentId) -> list[Place]:
        """The place whose first use made it, if one did."""
        query = self._db.select(slots, slots.c.place).where(slots.c.compartment_id == compartment)
        return [Place.parse(place) for place in self._db.run(query).scalars()]

    def fill_slot(self, slot: Slot, compartment: CompartmentId) -> None:
        self._db.insert(
            slots,
            place=str(slot.place),
            binding=str(slot.binding),
            epoch=slot.epoch,
            compartment_id=compartment,
        )

    def _where(self, *conditions: ColumnElement[Any]) -> list[Compartment]:
        query = self._db.select(compartments).where(*conditions).order_by(compartments.c.name)
        return [_compartment(row) for row in self._db.run(query)]


def _first(rows: Result[Any]) -> Compartment | None:
    row = rows.first()
    return _compartment(row) if row else None


def _compartment(row: Row[Any]) -> Compartment:
    return Compartment(
        id=row.id,
        name=row.name,
        audience=row.audience and Audience(row.audience),
        made_in=Space.parse(row.made_in),
        owner=row.owner_id,
    )

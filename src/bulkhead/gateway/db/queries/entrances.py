"""What it takes to work out which places lead into some compartments, for all of them at once."""

from collections.abc import Collection, Iterator
from typing import TypeVar

from sqlalchemy import func

from bulkhead.gateway.db.handle import TenantTopic
from bulkhead.gateway.db.queries.audit import AuditKind
from bulkhead.gateway.db.queries.bindings import Bindings
from bulkhead.gateway.db.tables.audit import audit
from bulkhead.gateway.db.tables.tenant import bindings, slots
from bulkhead.routing.bindings import Binding, Slot, State, Target
from bulkhead.routing.ids import CompartmentId
from bulkhead.routing.places import Place

T = TypeVar("T")

_VALUES_IN_A_STATEMENT = 30_000
"""SQLite takes 32,766."""
_OPEN = bindings.c.state.in_([State.ACTIVE, State.PAUSED])


class Entrances(TenantTopic):
    def naming(self, compartments: Collection[CompartmentId]) -> list[Place]:
        """The places whose open bindings name one of them."""
        query = self._db.select(bindings, bindings.c.place).order_by(bindings.c.place)
        query = query.where(_OPEN, bindings.c.compartment_id.in_(compartments))
        return [Place.parse(place) for place in self._db.run(query).scalars()]

    def slots(self, compartments: Collection[CompartmentId]) -> dict[Slot, CompartmentId]:
        query = self._db.select(slots).where(slots.c.compartment_id.in_(compartments))
        return {
            Slot(Place.parse(row.place), Place.parse(row.binding), row.epoch): row.compartment_id
            for row in self._db.run(query)
        }

    def followers(self) -> list[Place]:
        """The threads whose own binding follows their channel's compartment."""
        query = self._db.select(bindings, bindings.c.place).order_by(bindings.c.place)
        query = query.where(_OPEN, bindings.c.target == Target.PARENT)
        return [Place.parse(place) for place in self._db.run(query).scalars()]

    def records(self, places: Collection[Place]) -> dict[Place, Binding]:
        found: dict[Place, Binding] = {}
        for some in _batches(places):
            found |= Bindings(self._db).along(some)
        return found

    def wider_places(self, channels: Collection[Place]) -> dict[Place, list[Place]]:
        """What was above each channel at its last message, if it has had one."""
        found = {}
        for some in _batches(channels):
            last = self._db.select(audit, func.max(audit.c.id)).group_by(audit.c.place)
            last = last.where(
                audit.c.place.in_([str(c) for c in some]), audit.c.kind == AuditKind.ROUTING
            )
            query = self._db.select(audit).where(audit.c.id.in_(last.correlate(None)))
            for row in self._db.run(query):
                chain = [Place.parse(place) for place, _ in row.details["chain"]]
                found[Place.parse(row.place)] = [place for place in chain if place.is_wide]
        return found

    def named_widely(self) -> set[CompartmentId]:
        """The compartments that several open bindings name, or that of a space or category."""
        is_wide = func.count(bindings.c.channel) < func.count()
        query = self._db.select(bindings, bindings.c.compartment_id)
        query = query.where(_OPEN, bindings.c.compartment_id.is_not(None))
        query = query.group_by(bindings.c.compartment_id).having((func.count() > 1) | is_wide)
        return set(self._db.run(query).scalars())


def _batches(values: Collection[T]) -> Iterator[list[T]]:
    listed = list(values)
    for start in range(0, len(listed), _VALUES_IN_A_STATEMENT):
        yield listed[start : start + _VALUES_IN_A_STATEMENT]

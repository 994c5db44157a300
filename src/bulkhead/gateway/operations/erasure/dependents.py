"""Finds what is tied to a compartment or a person, for winding it down."""

from sqlalchemy import exists

from bulkhead.gateway.db.handle import TenantTopic
from bulkhead.gateway.db.queries.inbox import Stage
from bulkhead.gateway.db.tables.system import inbox
from bulkhead.gateway.db.tables.tenant import slots
from bulkhead.gateway.operations.erasure.rows import DUE_TABLES, delete_where
from bulkhead.routing.bindings import Slot
from bulkhead.routing.ids import CompartmentId
from bulkhead.routing.places import Place


class Dependents(TenantTopic):
    def latest_slots(self, compartment: CompartmentId) -> list[Slot]:
        """Its slots, less those whose place has had another compartment made for it since."""
        later = self._db.select(slots).subquery("later")
        replaced = exists().where(
            *self._db.own(slots),
            later.c.place == slots.c.place,
            later.c.epoch > slots.c.epoch,
        )
        query = self._db.select(slots).where(slots.c.compartment_id == compartment, ~replaced)
        return [
            Slot(Place.parse(row.place), Place.parse(row.binding), row.epoch)
            for row in self._db.run(query)
        ]

    def open_turns(self) -> list[int]:
        query = self._db.select(inbox, inbox.c.id).where(
            inbox.c.tenant_id == self._db.tenant_id,
            inbox.c.state.in_([Stage.WAITING, Stage.DELIVERING]),
        )
        return list(self._db.run(query.order_by(inbox.c.id)).scalars())

    def cancel_due_work(self, compartment: CompartmentId) -> None:
        for table in DUE_TABLES:
            delete_where(self._db, table, table.c.compartment_id == compartment)

"""A whole tenant's places at once, for `verify` to walk in its scratch copy."""

from bulkhead.gateway.db.queries.bindings import Bindings
from bulkhead.gateway.db.tables.erasure import closed_dms
from bulkhead.gateway.db.tables.identity import links
from bulkhead.gateway.db.tables.lifecycle import suspensions
from bulkhead.gateway.db.tables.tenant import compartments, identities, slots
from bulkhead.routing.bindings import Binding
from bulkhead.routing.ids import UserId
from bulkhead.routing.places import Place, Space


class Layout(Bindings):
    def bindings(self) -> list[Binding]:
        """With the records of places that only inherit."""
        return self._where()

    def slots(self) -> dict[Place, Place]:
        """Each place whose first use made a compartment, and the binding that last did so."""
        rows = self._db.run(self._db.select(slots).order_by(slots.c.epoch, slots.c.place))
        return {Place.parse(row.place): Place.parse(row.binding) for row in rows}

    def owners(self) -> list[tuple[Space, UserId]]:
        """The accounts of the people who have a personal compartment, or use a linked one."""
        owners = self._db.select(compartments, compartments.c.owner_id)
        linked = self._db.select(links, links.c.person_id).where(links.c.borrows)
        person = identities.c.person_id
        query = self._db.select(identities).where(person.in_(owners) | person.in_(linked))
        rows = self._db.run(query.order_by(identities.c.space, identities.c.user_id))
        return [(Space.parse(row.space), row.user_id) for row in rows]

    def lift_suspensions(self) -> None:
        for table in (suspensions, closed_dms):
            self._db.run(self._db.delete(table))

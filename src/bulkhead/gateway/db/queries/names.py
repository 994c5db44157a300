"""The names that admins give to people and spaces, and those that compartments used to have."""

from bulkhead.gateway.db.handle import TenantTopic
from bulkhead.gateway.db.queries.links import Account
from bulkhead.gateway.db.tables.lifecycle import former_names, person_names, space_names
from bulkhead.gateway.db.tables.tenant import compartments, identities
from bulkhead.routing.bindings import Compartment
from bulkhead.routing.ids import CompartmentId, PersonId
from bulkhead.routing.places import Space


class Names(TenantTopic):
    def accounts(self) -> list[Account]:
        """What each person is called when they have no name."""
        query = self._db.select(identities).order_by(identities.c.space, identities.c.user_id)
        return [Account(r.person_id, Space.parse(r.space), r.user_id) for r in self._db.run(query)]

    def of_people(self) -> dict[PersonId, str]:
        return {row.person_id: row.name for row in self._db.run(self._db.select(person_names))}

    def name_person(self, person: PersonId, name: str) -> None:
        self._db.upsert(person_names, person_id=person, name=name)

    def of_spaces(self) -> dict[Space, str]:
        rows = self._db.run(self._db.select(space_names))
        return {Space.parse(row.space): row.name for row in rows}

    def name_space(self, space: Space, name: str) -> None:
        self._db.upsert(space_names, space=str(space), name=name)

    def rename_compartment(self, compartment: Compartment, name: str) -> None:
        renaming = self._db.update(compartments).where(compartments.c.id == compartment.id)
        self._db.run(renaming.values(name=name))
        self.release(name)
        self._db.upsert(former_names, name=compartment.name, compartment_id=compartment.id)

    def last_called(self, former: str) -> CompartmentId | None:
        query = self._db.select(former_names, former_names.c.compartment_id)
        return self._db.run(query.where(former_names.c.name == former)).scalar()

    def former(self, compartment: CompartmentId) -> list[str]:
        return [row.name for row in self._db.find(former_names, compartment_id=compartment)]

    def release(self, former: str) -> None:
        self._db.run(self._db.delete(former_names).where(former_names.c.name == former))

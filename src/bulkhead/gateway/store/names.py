"""The names that admins give to people and spaces, and those that compartments used to have."""

from bulkhead.gateway.store.handle import Topic
from bulkhead.gateway.store.tables.lifecycle import former_names, person_names, space_names
from bulkhead.gateway.store.tables.tenant import compartments
from bulkhead.routing.bindings import Compartment
from bulkhead.routing.ids import PersonId
from bulkhead.routing.places import Space


class Names(Topic):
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

    def renamed_to(self, former: str) -> str | None:
        """The present name of the compartment that last had this one."""
        query = self._db.select(compartments, compartments.c.name).join(former_names)
        return self._db.run(query.where(former_names.c.name == former)).scalar()

    def release(self, former: str) -> None:
        self._db.run(self._db.delete(former_names).where(former_names.c.name == former))

"""A tenant's team compartments, and the places that lead into them."""

from dataclasses import dataclass
from itertools import starmap
from typing import Any

from sqlalchemy import ColumnElement, Select, func

from bulkhead.gateway.db.handle import TenantTopic
from bulkhead.gateway.db.queries.compartments import Compartments
from bulkhead.gateway.db.tables.tenant import compartments
from bulkhead.routing.bindings import Compartment
from bulkhead.routing.envelopes import Audience
from bulkhead.routing.ids import CompartmentId
from bulkhead.routing.places import Space


@dataclass(frozen=True, slots=True)
class Heading:
    """As much of a compartment as a picture of thousands needs."""

    id: CompartmentId
    name: str
    is_external: bool | None
    """`None` until its first message."""


def teams_of(space: Space | None) -> list[ColumnElement[bool]]:
    """The team compartments that were made in a space or, with none, in any."""
    made_there = [compartments.c.made_in == str(space)] if space else []
    return [compartments.c.owner_id.is_(None), *made_there]


class Catalogue(TenantTopic):
    def count(self, space: Space | None, part_of_name: str = "") -> int:
        query = self._teams(space, part_of_name, func.count())
        return int(self._db.run(query).scalar_one())

    def page(
        self, space: Space | None, part_of_name: str, *, offset: int, limit: int
    ) -> list[Compartment]:
        query = self._teams(space, part_of_name, compartments.c.id).order_by(compartments.c.name)
        ids = list(self._db.run(query.offset(offset).limit(limit)).scalars())
        return list(Compartments(self._db).by_id(ids).values())

    def headings(self, space: Space | None) -> list[Heading]:
        c = compartments.c
        query = self._teams(space, "", c.id, c.name, c.audience == Audience.EXTERNAL)
        return list(starmap(Heading, self._db.run(query.order_by(c.name))))

    def count_personal(self) -> int:
        query = self._db.select(compartments, func.count(compartments.c.owner_id))
        return int(self._db.run(query).scalar_one())

    def _teams(self, space: Space | None, part_of_name: str, *columns: Any) -> Select[Any]:
        query = self._db.select(compartments, *columns).where(*teams_of(space))
        if part_of_name:
            query = query.where(compartments.c.name.contains(part_of_name, autoescape=True))
        return query

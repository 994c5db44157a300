from collections.abc import Collection

from bulkhead.gateway.contracts.canaries import Seed
from bulkhead.gateway.db.handle import CompartmentTopic, new_id, now
from bulkhead.gateway.db.privacy import asked_from, is_readable
from bulkhead.gateway.db.record_values import Id, PlaceKey, Record, Time
from bulkhead.gateway.db.stores import CompartmentStore
from bulkhead.gateway.features.pins.tables import pins
from bulkhead.routing.ids import PersonId
from bulkhead.routing.places import Place


class Pins(CompartmentTopic):
    def add(self, text: str, person: PersonId, private_to: Place | None) -> str:
        pin, place = new_id(), private_to and str(private_to)
        self._db.insert(pins, id=pin, text=text, person_id=person, private_to=place, made_at=now())
        return pin

    def readable(self, inside: Collection[Place], most: int | None = None) -> dict[str, str]:
        """Their texts by id, the newest first. A private channel's are read only inside it."""
        query = self._db.select(pins).where(is_readable(pins.c.private_to))
        rows = self._db.run(query.order_by(pins.c.made_at.desc()).limit(most), asked_from(inside))
        return {row.id: row.text for row in rows}


class PinRecord(Record):
    id: Id
    text: str
    person: Id
    private_to: PlaceKey | None = None
    made_at: Time


def plant(store: CompartmentStore, seed: Seed) -> str:
    return Pins(store).add(seed.sentence, seed.person, seed.private_to)

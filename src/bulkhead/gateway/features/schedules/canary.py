"""The schedule that `verify` plants."""

from bulkhead.gateway.contracts.canaries import Seed
from bulkhead.gateway.db.stores import CompartmentStore
from bulkhead.gateway.features.schedules.queries import Schedule, Schedules
from bulkhead.routing.places import Place


def plant(store: CompartmentStore, seed: Seed) -> str:
    schedule = Schedule(
        person=seed.person,
        owner=seed.person_name,
        task=seed.token,
        cron="0 0 1 1 *",
        zone="UTC",
        needs=(),
        conversation=seed.private_to or Place.whole(seed.compartment.made_in),
        private_to=seed.private_to,
    )
    Schedules(store).add(schedule)
    return schedule.id

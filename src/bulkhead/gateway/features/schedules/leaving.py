"""Stops a leaver's schedules. What they say stays until it is erased."""

from bulkhead.gateway.contracts.leaving import Leaving, LeavingHooks, Ongoing
from bulkhead.gateway.db.stores import CompartmentStore, TenantStore
from bulkhead.gateway.features.schedules.queries import Schedule, Schedules, Timers
from bulkhead.routing.ids import CompartmentId


def _with_timers(store: TenantStore, leaving: Leaving) -> frozenset[CompartmentId]:
    timed = Timers(store).compartments()
    return timed if leaving.persons or leaving.space else timed & leaving.compartments


def _running(store: CompartmentStore, leaving: Leaving) -> list[Schedule]:
    leaves_whole = store.compartment_id in leaving.compartments
    return [
        each
        for each in Schedules(store).all()
        if leaves_whole
        or each.conversation.space == leaving.space
        or each.person in leaving.persons
        if Timers(store).get(each.id)
    ]


def _stop(store: CompartmentStore, schedule: Schedule) -> None:
    Schedules(store).note_run(schedule.id, "what it belonged to was wound down")
    Timers(store).clear(schedule.id)


LEAVING = LeavingHooks(
    ongoing=[Ongoing(verb="stop", noun="schedule", where=_with_timers, find=_running, end=_stop)]
)

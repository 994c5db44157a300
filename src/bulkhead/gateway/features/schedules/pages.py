"""A compartment's schedules. Those from a private channel or thread are only counted."""

from collections.abc import Collection
from datetime import datetime

from bulkhead.gateway.base.timetable import in_words, local_time
from bulkhead.gateway.contracts.pages import Link, OpenCompartment, Tab, View, Visit
from bulkhead.gateway.contracts.pagination import Pagination
from bulkhead.gateway.db.queries.contents import tally
from bulkhead.gateway.db.stores import CompartmentStore
from bulkhead.gateway.features.schedules.queries import Schedules
from bulkhead.gateway.features.schedules.tables import schedules, timers


def show(visit: Visit, opened: OpenCompartment) -> View:
    readable = Schedules(opened.store).readable(())
    pagination = Pagination.asked_for(visit, len(readable))
    listed = pagination.of(readable)
    return View(
        "schedules/schedules.html",
        tally=tally(opened.store, schedules),
        pagination=pagination,
        schedules=listed,
        due=_next_due(opened.store, [schedule.id for schedule in listed]),
        in_words=in_words,
        local_time=local_time,
    )


def _next_due(store: CompartmentStore, among: Collection[str]) -> dict[str, datetime]:
    """For each of these schedules that has not stopped."""
    query = store.select(schedules, schedules.c.id, timers.c.due_at).join(timers)
    query = query.where(*store.own(timers), schedules.c.id.in_(among))
    return {row.id: row.due_at for row in store.run(query)}


TABS = (
    Tab(
        "/schedules",
        show,
        link=Link("Schedules", 40),
        names_places=True,
        count=lambda store: tally(store, schedules).total,
    ),
)

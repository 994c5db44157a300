"""Turns each schedule that is due into a turn, if its owner could ask for the same just now."""

from dataclasses import replace
from functools import partial

import structlog

from bulkhead.adapters.errors import LookupFailed
from bulkhead.gateway.base.timetable import ticks
from bulkhead.gateway.contracts.jobs import DueJob, DueRun, Pace, Served, Unserved
from bulkhead.gateway.db.handle import now
from bulkhead.gateway.features.schedules import tables
from bulkhead.gateway.features.schedules.queries import Schedule, Schedules, Timer, Timers
from bulkhead.gateway.features.schedules.tools import SCHEDULE_CREATE
from bulkhead.routing.decisions import Reason

log = structlog.get_logger()

_POLL_SECONDS = 5
_REBOUND = "its place now has another compartment, or was bound afresh"
_ABOUT_THE_OWNER = (Reason.NOT_ADMITTED, Reason.SUSPENDED, Reason.PERSON_SUSPENDED)
_FOR_GOOD = (_REBOUND, f"its place was not served ({Reason.CLOSED})")


async def _start(run: DueRun) -> None:
    timer = Timer.of(run.row)
    try:
        await run.write(partial(_tick, timer), fresh=True)
    except LookupFailed as error:
        log.warning("schedule put off", schedule=timer.schedule, reason=str(error))


def _tick(timer: Timer, route: Served | Unserved) -> None:
    schedules, timers = Schedules(route.store), Timers(route.store)
    schedule = schedules.lock(timer.schedule)
    if schedule is None or timers.get(timer.schedule, lock=True) != timer:
        return
    if refusal := _refusal(schedule, route):
        log.warning("schedule refused", schedule=schedule.id, reason=refusal)
        schedules.note_run(schedule.id, refusal)
        _set_next(timers, timer, schedule, ends=refusal in _FOR_GOOD)
        return
    assert not isinstance(route, Unserved)
    if not route.start_turn(
        schedule.task, schedule=schedule.id, speaker=schedule.owner, zone=schedule.zone
    ):
        return  # It stays due.
    schedules.note_run(schedule.id, None)
    if schedule.cron:
        _set_next(timers, timer, schedule)
    else:
        schedules.remove(schedule.id)


def _refusal(schedule: Schedule, route: Served | Unserved) -> str | None:
    if not isinstance(route, Unserved):
        gate = route.gate()
        denied = [tool for tool in (SCHEDULE_CREATE, *schedule.needs) if gate.denies(tool)]
        return f"{denied[0]} was denied" if denied else None
    if route.reason is None:
        return _REBOUND
    about = "owner" if route.reason in _ABOUT_THE_OWNER else "place"
    return f"its {about} was not served ({route.reason})"


def _set_next(timers: Timers, timer: Timer, schedule: Schedule, *, ends: bool = False) -> None:
    """Counted from now, so that the ticks that were missed collapse into one."""
    coming = ticks(schedule.cron, schedule.zone, now(), 1) if schedule.cron and not ends else []
    if coming:
        timers.set(replace(timer, due_at=coming[0]))
    else:
        timers.clear(schedule.id)


SCHEDULER = DueJob(
    name="schedules", table=tables.timers, pace=lambda settings: Pace(_POLL_SECONDS), run=_start
)

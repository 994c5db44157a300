"""`schedule_create`. The gate never lets it run unless a person has approved."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial

from pydantic import Field

from bulkhead.adapters.markdown import code, escape
from bulkhead.adapters.wording import visible
from bulkhead.gateway.base import limits, timetable
from bulkhead.gateway.contracts.tools import (
    Arguments,
    BadCall,
    Content,
    Review,
    ToolContext,
    ToolSpec,
    ToolWrite,
    always,
)
from bulkhead.gateway.db.handle import CompartmentKey, now
from bulkhead.gateway.features.schedules.queries import Schedule, Schedules, Timer, Timers
from bulkhead.routing.places import PlaceKind
from bulkhead.routing.policy import Right

SCHEDULE_CREATE = "schedule_create"
_FURTHEST = timedelta(days=10 * 365)
_TICKS_SHOWN = 3


class ScheduleCreate(Arguments):
    """Have a task done here later: once (`at`) or repeatedly (`cron`). A person confirms it."""

    task: str = Field(
        min_length=1,
        max_length=limits.SCHEDULE_CHARACTERS,
        description="What you will be asked to do then. It must make sense alone. "
        "To report only on some condition, say so: you can then stay silent.",
    )
    at: datetime | None = Field(None, description="Local time, as YYYY-MM-DDTHH:MM.")
    cron: str | None = Field(None, description="Five fields, in local time.")
    timezone: str | None = Field(None, description="An IANA name, if the speaker named a zone.")
    tools: list[str] = Field([], max_length=20, description="The tools that the task needs.")
    in_thread: bool = Field(False, description="True to post in this thread, not its channel.")


@dataclass(frozen=True, slots=True)
class _Plan:
    zone: str
    first: datetime


def _plan(context: ToolContext, arguments: ScheduleCreate) -> _Plan:
    zone = timetable.zone_named(arguments.timezone or context.message.details.get("zone"))
    if zone is None:
        raise BadCall("Give `timezone` as an IANA name. If you do not know theirs, ask them.")
    if arguments.at and not arguments.cron:
        at = arguments.at
        return _Plan(zone.key, at if at.tzinfo else at.replace(tzinfo=zone))
    if arguments.at or not arguments.cron:
        raise BadCall("Give either `at` or `cron`.")
    try:
        timetable.check_cron(arguments.cron, zone.key, now())
    except timetable.BadTime as problem:
        raise BadCall(str(problem)) from None
    return _Plan(zone.key, timetable.ticks(arguments.cron, zone.key, now(), 1)[0])


def _check_room_and_rights(write: ToolWrite, tools: list[str]) -> None:
    if denied := [tool for tool in tools if write.gate.denies(tool) or tool == SCHEDULE_CREATE]:
        raise BadCall(f"A scheduled task cannot use {denied[0]} here.")
    if len(Schedules(write.store).all()) >= limits.SCHEDULES_IN_A_COMPARTMENT:
        raise BadCall("There are too many schedules here. Somebody must cancel one first.")


async def _review(context: ToolContext, arguments: ScheduleCreate) -> Review:
    plan = _plan(context, arguments)
    # Judged from the asking, so that a time which passes while a person decides is still kept.
    if not context.message.said_at < plan.first < now() + _FURTHEST:
        clock = timetable.local_time(now(), plan.zone)
        raise BadCall(f"`at` must be in the next ten years. It is now {clock}.")
    await context.write(partial(_check_room_and_rights, tools=arguments.tools))
    when = f"once, on {timetable.local_time(plan.first, plan.zone)}"
    if arguments.cron:
        coming = timetable.ticks(arguments.cron, plan.zone, now(), _TICKS_SHOWN)
        dates = ", ".join(f"{tick:%a %Y-%m-%d %H:%M}" for tick in coming)
        when = f"{timetable.in_words(arguments.cron, plan.zone)}. Next: {dates}"
    _, there = await context.here(in_thread=arguments.in_thread)
    where = "this thread" if there.conversation.kind is PlaceKind.THREAD else "this channel"
    facts = [
        f"- When: {when}",
        f"- Where: {where if there.inside else 'this DM'}",
        f"- With the rights of: {escape(context.message.speaker)}, as they are at each run",
    ]
    if arguments.tools:
        facts.append(f"- Needs: {', '.join(map(code, arguments.tools))}")
    parts = ["**Shall I schedule this?**", f"> {escape(visible(arguments.task))}", "\n".join(facts)]
    return Review("\n\n".join(parts))


async def _create(context: ToolContext, arguments: ScheduleCreate) -> str:
    plan = _plan(context, arguments)
    address, there = await context.here(in_thread=arguments.in_thread)
    schedule = Schedule(
        person=there.person,
        owner=context.message.speaker,
        task=arguments.task,
        cron=arguments.cron or None,
        zone=plan.zone,
        needs=tuple(arguments.tools),
        conversation=there.conversation,
        private_to=there.private_to,
    )
    timer = Timer(
        schedule=schedule.id,
        compartment=CompartmentKey.of(there),
        epoch=there.epoch,
        address=address,
        user=context.user,
        due_at=plan.first,
    )

    def keep(write: ToolWrite) -> None:
        _check_room_and_rights(write, arguments.tools)
        Schedules(write.store).add(schedule)
        Timers(write.store).set(timer)
        write.note_effect()

    await context.write(keep)
    return (
        f"Scheduled, first for {timetable.local_time(plan.first, plan.zone)}. "
        f"`/bulkhead schedule cancel {schedule.id}` cancels it."
    )


TOOLS = (
    ToolSpec(
        name=SCHEDULE_CREATE,
        arguments=ScheduleCreate,
        run=_create,
        review=_review,
        default_right=Right.ALLOW,
        offered=always,
        content=Content.NONE,
        probe=lambda targets: [],  # It reads nothing, and `verify` runs schedules itself.
        needs_a_person=True,
    ),
)

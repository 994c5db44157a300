"""`schedule_create`. The gate never lets it run unless a person has approved."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial

from pydantic import Field

from bulkhead.adapters.markdown import code, escape
from bulkhead.adapters.wording import visible
from bulkhead.gateway.base import limits, timetable
from bulkhead.gateway.contracts.tools import Arguments, BadCall, BuiltIn, Review
from bulkhead.gateway.db.handle import now
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.tools.context import TurnContext
from bulkhead.gateway.features.schedules.queries import Schedule, Schedules, Timer, Timers
from bulkhead.gateway.services.permissions.gate import Gate
from bulkhead.routing.places import PlaceKind
from bulkhead.routing.scope import Scope

_FURTHEST = timedelta(days=10 * 365)
_TICKS_SHOWN = 3


class ScheduleCreate(Arguments):
    """Have a task done here later: once (`at`) or repeatedly (`cron`). A person confirms it."""

    task: str = Field(
        min_length=1,
        max_length=limits.SCHEDULE_CHARACTERS,
        description="What you will be asked to do then. It must make sense alone.",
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


def _plan(context: TurnContext, arguments: ScheduleCreate) -> _Plan:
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


def _check_room_and_rights(tx: Transaction, scope: Scope, gate: Gate, tools: list[str]) -> None:
    if denied := [tool for tool in tools if gate.denies(tool) or tool == "schedule_create"]:
        raise BadCall(f"A scheduled task cannot use {denied[0]} here.")
    if len(Schedules(tx.scoped(scope)).all()) >= limits.SCHEDULES_IN_A_COMPARTMENT:
        raise BadCall("There are too many schedules here. Somebody must cancel one first.")


async def _review(context: TurnContext, arguments: ScheduleCreate) -> Review:
    plan = _plan(context, arguments)
    # Judged from the asking, so that a time which passes while a person decides is still kept.
    if not context.message.said_at < plan.first < now() + _FURTHEST:
        clock = timetable.local_time(now(), plan.zone)
        raise BadCall(f"`at` must be in the next ten years. It is now {clock}.")
    await context.guard.write_with_policy(partial(_check_room_and_rights, tools=arguments.tools))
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


async def _create(context: TurnContext, arguments: ScheduleCreate) -> str:
    plan, item = _plan(context, arguments), context.guard.item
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
        compartment=item.compartment,
        epoch=there.epoch,
        address=address,
        user=item.user,
        due_at=plan.first,
    )

    def keep(tx: Transaction, scope: Scope, gate: Gate) -> None:
        _check_room_and_rights(tx, scope, gate, arguments.tools)
        store = tx.scoped(scope)
        Schedules(store).add(schedule)
        Timers(tx).set(timer)
        store.ledger.note_done(item.trace, "schedule_create")

    await context.guard.write_with_policy(keep)
    return (
        f"Scheduled, first for {timetable.local_time(plan.first, plan.zone)}. "
        f"`/bulkhead schedule cancel {schedule.id}` cancels it."
    )


SCHEDULE_TOOLS = {"schedule_create": BuiltIn(ScheduleCreate, _create, _review)}

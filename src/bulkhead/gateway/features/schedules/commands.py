"""`schedule list` and `schedule cancel`."""

from bulkhead.adapters.commands import CommandSpec, Option, Reply
from bulkhead.adapters.markdown import escape
from bulkhead.adapters.wording import clip, counted
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.base.timetable import in_words, local_time
from bulkhead.gateway.contracts.commands import Call, Command, Stores
from bulkhead.gateway.contracts.options import read_id
from bulkhead.gateway.contracts.paging import PAGE, paged
from bulkhead.gateway.features.schedules.queries import Schedule, Schedules, Timers
from bulkhead.routing.roles import Role
from bulkhead.routing.scope import Scope

_NONE = "Nothing is scheduled here. Ask me, as in “every Monday at nine, post our open tickets”."


async def list_all(call: Call) -> Reply:
    def read(stores: Stores, scope: Scope) -> Reply:
        lines = [_item(stores, call, schedule) for schedule in _visible(stores, scope)]
        if not lines:
            return Reply(_NONE)
        return paged(call, "schedule list", f"**{counted(len(lines), 'schedule')}**", lines)

    return await call.in_scope(read)


async def cancel(call: Call) -> Reply:
    def work(stores: Stores, scope: Scope) -> Reply:
        schedule = next(
            (each for each in _visible(stores, scope) if each.id == read_id(call)), None
        )
        if schedule is None:
            raise Refusal("There is no such schedule here. `schedule list` shows their ids.")
        if not _is_own(scope, schedule) and call.role < Role.SPACE_ADMIN:
            raise Refusal("Only its owner or an admin can cancel a schedule.")
        Schedules(stores.compartment).remove(schedule.id)
        return Reply(f"Cancelled: {escape(clip(schedule.task, 200))}")

    return await call.in_scope(work)


def _visible(stores: Stores, scope: Scope) -> list[Schedule]:
    readable = Schedules(stores.compartment).readable(scope.inside)
    return [each for each in readable if scope.speaker_is_staff or _is_own(scope, each)]


def _is_own(scope: Scope, schedule: Schedule) -> bool:
    """In a personal compartment, also one that a linked account made."""
    return schedule.person == scope.person or scope.compartment.owner is not None


def _item(stores: Stores, call: Call, schedule: Schedule) -> str:
    timer = Timers(stores.compartment).get(schedule.id)
    when = in_words(schedule.cron, schedule.zone) if schedule.cron else "Once"
    parts = [
        f"- `{schedule.id}` “{escape(clip(schedule.task, 200))}”, for {escape(schedule.owner)} "
        f"in {call.name(schedule.conversation)}. {when}.",
        f"Next: {local_time(timer.due_at, schedule.zone)}." if timer else "**It has stopped.**",
    ]
    if schedule.last_refusal and schedule.last_due_at:
        last = local_time(schedule.last_due_at, schedule.zone)
        parts.append(f"Its run of {last} was refused: {escape(schedule.last_refusal)}.")
    return " ".join(parts)


_ID = Option("id", "The schedule’s id, from `schedule list`", required=True)

COMMANDS = (
    Command(CommandSpec("schedule list", "List this compartment’s schedules", (PAGE,)), list_all),
    Command(CommandSpec("schedule cancel", "Cancel a schedule", (_ID,)), cancel),
)

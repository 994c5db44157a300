"""A periodic job is handed one compartment at a time, and only as it is served just now."""

from dataclasses import replace
from datetime import timedelta

from bulkhead.gateway.contracts.jobs import Unserved
from bulkhead.gateway.db.handle import now
from bulkhead.gateway.db.unscoped import due_rows
from bulkhead.gateway.features.schedules import scheduler
from bulkhead.gateway.features.schedules.queries import Schedules, Timers
from tests.e2e.tools.steps import slack_only
from tests.e2e.tools.test_schedules import schedule


@slack_only
async def test_each_due_row_gets_its_own_compartment_whatever_became_of_the_last(
    world, member, monkeypatch
):
    rooms = [await world.channel() for _ in range(2)]
    ours, closed = made = [await schedule(world, member, room, cron="0 9 * * 1") for room in rooms]
    await world.command(world.admin, rooms[1], "unbind")
    seen = {}

    def look(route):
        schedules = [each.id for each in Schedules(route.store).all()]
        timers = [each for each in made if Timers(route.store).get(each)]
        return isinstance(route, Unserved), schedules, timers

    async def look_and_fail(run):
        seen[run.row.schedule_id] = await run.read(look)
        raise RuntimeError

    monkeypatch.setattr(due_rows, "now", lambda: now() + timedelta(days=8))
    await world.gateway.run_job(replace(scheduler.SCHEDULER, run=look_and_fail))

    assert seen == {ours: (False, [ours], [ours]), closed: (True, [closed], [closed])}

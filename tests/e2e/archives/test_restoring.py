"""A restored install waits for the operator, and then repeats nothing."""

from dataclasses import replace

from bulkhead.gateway.db.handle import now
from bulkhead.gateway.features.schedules import scheduler
from bulkhead.gateway.features.schedules.queries import Timers
from tests.databases import on_postgres_too
from tests.e2e.tools.steps import client, press, requests
from tests.e2e.tools.test_schedules import MONDAYS, schedule, timer_of
from tests.rig import tool_call, until


@on_postgres_too
async def test_what_was_done_after_the_backup_is_not_done_again(
    world, member, tracker, run, monkeypatch, capsys
):
    monkeypatch.setattr(scheduler, "_POLL_SECONDS", 600)
    room, other = await client(world, "acme"), await client(world, "globex")
    job = await schedule(world, member, other, **MONDAYS)
    first = await world.ask(member, room, "Our mascot is a pangolin")
    refund = await world.send(member, other, "", tool_call("tracker_refund", ticket="T-1"))
    request, timer = requests(world)[-1], timer_of(world, job)
    buttons = dict(request.buttons)
    with world.db.transaction() as tx:
        Timers(tx).set(replace(timer, due_at=now()))
    with world.model.hold("under way") as gate:
        under_way = await world.say(member, first.place, "under way")
        await gate.reached()
        await run("backup --out backup.zip")
    await press(world, member, request, "Approve")
    later = await world.ask(member, first.place, "after the backup")
    await world.stop()
    posts, asked = len(world.chat.posts), len(world.model.requests)

    assert "Gave up 2 turns" in await run("restore backup.zip --yes")
    await world.start()
    await world.chat.redeliver(later.message)
    waiting = await world.say(member, first.place, "What is our mascot?")
    await world.settled()

    assert (len(world.chat.posts), len(world.model.requests)) == (posts, asked)
    assert "bulkhead restore --resume" in capsys.readouterr().out
    assert "Passed over 1 scheduled run" in await run("restore --resume")
    await until(lambda: waiting.answers, 30)
    await world.gateway.run_job(scheduler.SCHEDULER)
    await world.settled()
    assert len(world.chat.posts) == posts + 1 and waiting.saw("pangolin")
    assert [len(turn.answers) for turn in (refund, under_way, later)] == [1, 1, 1]
    assert timer_of(world, job).due_at > now()
    request.buttons = buttons
    await press(world, member, request, "Approve")
    await world.ask(member, room, "", tool_call("tracker_lookup", ticket="T-2"))
    assert tracker.uses == [("refund", "T-1", "globex-token"), ("lookup", "T-2", "acme-token")]

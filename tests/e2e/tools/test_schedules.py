"""A schedule is confirmed by a person, and each run is resolved again."""

import asyncio
import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from bulkhead.gateway.db.handle import now
from bulkhead.gateway.features.schedules import scheduler
from bulkhead.gateway.features.schedules.queries import Timers
from tests.databases import postgres_only, until_one_waits_for_a_lock
from tests.e2e.tools.steps import client, press, requests, results, slack_only
from tests.rig import tool_call

TASK = "Post our open tickets [weekly]"
MONDAYS = {"cron": "0 9 * * MON", "timezone": "asia/tokyo", "tools": ["tracker_lookup"]}


async def schedule(world, user, room, *steps, **when):
    """Returns its id. Each of its runs takes `steps`."""
    turn = await world.send(user, room, "", tool_call("schedule_create", task=TASK, **when))
    await press(world, user, requests(world)[-1], "Approve")
    world._scripts["[weekly]"] = steps
    return re.search(r"schedule cancel (\w+)", results(turn)[0])[1]


def timer_of(world, schedule):
    with world.db.transaction() as tx:
        return Timers(tx).get(schedule)


async def fall_due(world, schedule, late=timedelta(seconds=1)):
    """Returns what the bot then posted."""
    before, timer = len(world.chat.posts), timer_of(world, schedule)
    with world.db.transaction() as tx:
        Timers(tx).set(replace(timer, due_at=now() - late))
    for _ in range(2):
        await world.gateway.run_job(scheduler.SCHEDULER)
        await world.settled()
    return world.chat.posts[before:]


async def test_f15a_it_runs_in_its_own_place_with_its_own_credentials(world, member, tracker):
    guest, ops = await client(world, "guest"), await client(world, "ops")
    lookup = tool_call("tracker_lookup", ticket="open")
    breeding = tool_call("schedule_create", task="again", **MONDAYS)
    job = await schedule(world, member, guest, lookup, breeding, **MONDAYS)
    await world.ask(member, ops, "", tool_call("tracker_lookup", ticket="later"))
    await world.restart()

    (post,) = await fall_due(world, job, late=timedelta(weeks=5))

    assert post.place is guest and post.text == "answer to weekly."
    assert tracker.uses[1:] == [("lookup", "open", "guest-token")]
    assert "schedule_create" not in world.model.last.tools
    assert "may not be used" in world.model.last.tool_results[1]
    due = timer_of(world, job).due_at.astimezone(ZoneInfo("Asia/Tokyo"))
    assert (f"{due:%a %H:%M}", due > now()) == ("Mon 09:00", True)
    assert "1 schedule" in await world.command(member, guest, "schedule list")


@slack_only
@pytest.mark.parametrize(
    ("withdrawal", "reason"),
    [
        ("tools limit tracker_lookup deny", "tracker_lookup was denied"),
        ("tools limit schedule_create deny", "schedule_create was denied"),
        ("bind ops admit=ADMIN", "its owner was not served (not_admitted)"),
        ("pause", "its place was not served (paused)"),
        ("unbind", "its place was not served (closed)"),
        ("bind ops compartment=globex", "its place now has another compartment"),
    ],
)
async def test_f15b_a_run_is_refused_with_its_reason(world, member, tracker, withdrawal, reason):
    room = await client(world, "acme")
    office = await world.channel("ops", compartment="acme")
    job = await schedule(world, member, room, **MONDAYS)
    assert await fall_due(world, job)

    command = withdrawal.replace("ADMIN", world.chat.mention(world.admin))
    await world.command(world.admin, room, command)
    asked = len(world.model.requests)

    assert not await fall_due(world, job) and len(world.model.requests) == asked
    assert reason in await world.command(member, office, "schedule list")


@slack_only
async def test_a_one_off_is_in_the_askers_zone_and_needs_confirming(world, member, monkeypatch):
    honest = world.chat.wire.user
    monkeypatch.setattr(world.chat.wire, "user", lambda user: honest(user) | {"tz": "Asia/Tokyo"})
    room, year = await world.channel(), now().year + 1
    when = {"at": f"{year}-03-01T09:00", "in_thread": True}

    asking = tool_call("schedule_create", task=f"{TASK}\u202e", **when)
    turn = await world.send(member, room, "", asking)
    (request,) = requests(world)
    assert "\\u202e" in request.text
    assert "Asia/Tokyo" in turn.prompts[0].last_user
    assert TASK in request.text and f"{year}-03-01 09:00 Asia/Tokyo" in request.text
    await press(world, member, request, "Deny")
    assert "Nothing is scheduled" in await world.command(member, room, "schedule list")

    job = await schedule(world, member, room, **when)
    assert timer_of(world, job).due_at == datetime(year, 3, 1, tzinfo=UTC)
    (post,) = await fall_due(world, job)
    assert post.thread and timer_of(world, job) is None


@pytest.mark.only("discord")
async def test_a_time_that_cannot_be_meant_goes_back_to_the_model(world, member):
    faults = [
        ({"cron": "0 9 * * 1"}, "ask them"),
        ({"cron": "0 9 * * 1", "timezone": "../etc/passwd"}, "IANA"),
        ({"cron": "* * * * *", "timezone": "UTC"}, "minutes apart"),
        ({"cron": "0 9 31 2 *", "timezone": "UTC"}, "not valid"),
        ({"at": "2001-01-01T09:00", "timezone": "UTC"}, "It is now"),
        ({"timezone": "UTC"}, "either"),
        ({"cron": "0 9 * * 1", "timezone": "UTC", "tools": ["read_channel"]}, "cannot use"),
    ]
    steps = [tool_call("schedule_create", task="x", **when) for when, _ in faults]

    turn = await world.ask(member, await world.channel(), "", *steps)

    assert all(why in result for (_, why), result in zip(faults, results(turn), strict=True))
    assert not requests(world)


@slack_only
async def test_only_its_place_sees_it_and_only_its_owner_or_an_admin_cancels(world, member):
    private = await world.channel(kind="private", compartment="acme")
    job = await schedule(world, member, private, cron="0 9 * * 1")

    for place in (await world.channel(compartment="acme"), await world.channel()):
        assert "Nothing is scheduled" in await world.command(world.admin, place, "schedule list")
        assert "no such" in await world.command(world.admin, place, "schedule cancel", id=job)
    assert "Only its owner" in await world.command(
        world.person(), private, "schedule cancel", id=job
    )
    assert timer_of(world, job)

    assert "Cancelled" in await world.command(member, private, "schedule cancel", id=job)
    assert timer_of(world, job) is None


@slack_only
@postgres_only
async def test_it_can_be_cancelled_just_as_it_falls_due(world, member, monkeypatch):
    room = await world.channel()
    job = await schedule(world, member, room, cron="0 9 * * 1")
    loop, judge, replies = asyncio.get_running_loop(), scheduler._refusal, []

    def judge_while_it_is_cancelled(schedule, route):
        cancelling = world.command(member, room, "schedule cancel", id=job)
        replies.append(asyncio.run_coroutine_threadsafe(cancelling, loop))
        until_one_waits_for_a_lock(world.db)
        return judge(schedule, route)

    monkeypatch.setattr(scheduler, "_refusal", judge_while_it_is_cancelled)
    posts = await fall_due(world, job)

    assert "Cancelled" in await asyncio.wrap_future(replies[0])
    assert "answer to weekly." in [post.text for post in posts]

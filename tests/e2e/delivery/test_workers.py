"""What a worker does about being late, or behind."""

import asyncio
from contextlib import suppress

import pytest
from procrastinate.manager import JobManager

from bulkhead.gateway.db.tables.compartment import messages
from bulkhead.gateway.db.unscoped.leases import JOBS_SCHEMA
from bulkhead.gateway.engine.turns import job_dispatcher
from tests.databases import WORKERS, postgres_only
from tests.e2e.delivery.support import at_send, slack_only, until

pytestmark = [slack_only, postgres_only]


async def test_a_post_that_goes_out_after_a_take_over_is_taken_back(world, member, monkeypatch):
    dm, late = await world.dm(member), []

    async def overtaken(send):
        with world.db.backend.owner.begin() as owner:
            owner.exec_driver_sql(f"SET LOCAL search_path = {JOBS_SCHEMA}")
            owner.exec_driver_sql("DELETE FROM procrastinate_jobs")
        await until(lambda: turn.answers)
        late.append(await send())
        return late[0]

    at_send(world, monkeypatch, 1, overtaken)
    with world.model.hold():
        turn = await world.say(member, dm)

    await until(lambda: late and any(m.deleted for m in world.chat.messages if m.id == late[0]))

    assert len(turn.answers) == 1


@pytest.mark.parametrize(
    ("query", "patience"), [("register_worker", 3_600), ("update_heartbeat", 0.1)]
)
async def test_a_worker_stops_though_a_query_swallows_its_cancellation(
    world, monkeypatch, query, patience
):
    """As `asyncio.wait_for` does in Python 3.11, when a connection comes free just then."""
    await world.stop()
    real, waiting, stopping = getattr(JobManager, query), [], asyncio.Event()
    keep_beating = job_dispatcher.Jobs.keep_beating

    async def deaf_once(*arguments):
        if not waiting:
            waiting.append(query)
            with suppress(asyncio.CancelledError):
                await (stopping if query == "register_worker" else asyncio.Event()).wait()
        return await real(*arguments)

    async def once_told_to_stop(jobs):
        stopping.set()
        await keep_beating(jobs)

    monkeypatch.setattr(JobManager, query, deaf_once)
    monkeypatch.setattr(job_dispatcher.Jobs, "keep_beating", once_told_to_stop)
    monkeypatch.setattr(job_dispatcher, "_ABORTING_SECONDS", patience)
    await world.start(drain_seconds=0, takeover_seconds=1)
    await until(lambda: waiting)

    await world.stop()

    assert not [task for task in asyncio.all_tasks() if task.get_name() == "worker loop"]


@pytest.mark.skipif(not WORKERS, reason="BULKHEAD_TEST_WORKERS is not set")
async def test_a_worker_does_not_take_a_newly_private_channel_for_public(world, member):
    room = await world.channel()
    await world.ask(member, room)
    front = world.gateway.runtime
    with world.db.transaction(read_only=True) as tx:
        address = tx.inbox.get(1).address
    for process in world.processes:
        await process.runtime.adapter(address).locate(address, fresh=True)

    room.kind = "private"
    await front.adapter(address).locate(address, fresh=True)  # As an event would have it do.
    await world.ask(member, room)

    with world.db.backend.owner.connect() as owner:
        lines = owner.execute(messages.select().order_by(messages.c.id)).all()
    assert [line.private_to is not None for line in lines] == [False, False, True, True]

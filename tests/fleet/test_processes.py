"""What holds when the processes of a fleet, or their database, come and go."""

import signal

from tests.databases import postgres_only
from tests.fleet.machines import PATIENCE, scraped, until_status

pytestmark = postgres_only


async def test_a_killed_workers_session_goes_on_in_order_and_term_drains(fleet):
    _, first = await fleet.start("serve", "worker")
    with fleet.model.hold() as gate:
        await fleet.say("one")
        await gate.reached(timeout=PATIENCE)
        await fleet.say("two")
        [second] = await fleet.start("worker")
        await first.kill()
    await fleet.posted(2)

    assert ["two" in prompt.last_user for prompt in fleet.model.requests] == [False, False, True]
    assert (await scraped(second))["takeovers_total:session"] >= 1

    with fleet.model.hold() as gate:
        await fleet.say("three")
        await gate.reached(timeout=PATIENCE)
        second.send(signal.SIGTERM)
        await second.logged('"stopping"')

    assert await second.wait(PATIENCE) == 0
    assert fleet.texts == ["Answer 2.", "Answer 3.", "Answer 4."]


async def test_a_frozen_worker_is_fenced_off_and_stop_reaches_another_process(fleet):
    _, frozen = await fleet.start("serve", "worker")
    with fleet.model.hold() as gate:
        await fleet.say()
        await gate.reached(timeout=PATIENCE)
        frozen.send(signal.SIGSTOP)
    await fleet.start("worker")
    await fleet.posted(1)

    frozen.send(signal.SIGCONT)
    await frozen.logged("session taken over", PATIENCE)

    assert fleet.texts == ["Answer 2."]

    with fleet.model.hold() as gate:
        await fleet.say()
        await gate.reached(timeout=PATIENCE)
        await fleet.chat.slash(fleet.person, fleet.dm, "bulkhead stop")
        await fleet.posted(2)

    assert "topped" in fleet.texts[1]


async def test_a_second_serve_takes_over_and_all_outlast_their_database(fleet):
    first, worker = await fleet.start("serve", "worker")
    second = await fleet.launch("serve")
    assert (await until_status(second, 503))["serve"] == "waiting to take over"
    assert (await scraped(second))["role:waiting"] == (await scraped(worker))["role:worker"] == 1

    first.send(signal.SIGSTOP)
    await until_status(second, 200)
    assert (await scraped(second))["takeovers_total:serve"] == 1
    first.send(signal.SIGCONT)
    await first.logged("waiting to take over", PATIENCE)
    await first.stop()
    await fleet.say()
    await fleet.posted(1)

    fleet.cable.pull()
    for process in (second, worker):
        assert (await until_status(process, 503))["database"] == "unreachable"
        assert (await scraped(process))["database_up"] == 0
    fleet.cable.is_in = True
    for process in (second, worker):
        await until_status(process, 200)
    await fleet.say()
    await fleet.posted(2)

    assert fleet.texts == ["Answer 1.", "Answer 2."]

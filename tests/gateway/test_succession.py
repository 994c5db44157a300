"""How a `serve` waits for the lock, keeps it and steps down, whatever the database answers."""

import asyncio

import pytest
from structlog.testing import capture_logs

from bulkhead.gateway.app import succession
from bulkhead.gateway.db.errors import StoreUnavailable
from bulkhead.gateway.db.unscoped import server_lock

AWAY = StoreUnavailable("the database went away")


class Lock:
    """Gives each of its answers once."""

    def __init__(self):
        self.answers = []
        self.is_released = False

    async def hold(self):
        if (answer := self.answers.pop(0)) is AWAY:
            raise AWAY
        return answer

    async def release(self):
        self.is_released = True


@pytest.fixture
def lock():
    return Lock()


@pytest.fixture
def server(lock, monkeypatch):
    monkeypatch.setattr(server_lock, "ServerLock", lambda backend, seconds: lock)
    monkeypatch.setattr(succession, "_POLL_SECONDS", 0)
    return succession.Succession(None, 10)


async def test_it_waits_until_it_has_the_lock_or_is_stopped(server, lock):
    stop, lock.answers = asyncio.Event(), [False, AWAY, False, True, False]

    await server.wait(stop)
    assert lock.answers == [False]

    stop.set()
    await server.wait(stop)
    assert lock.answers == [False]


async def test_an_outage_is_logged_once_and_shown_until_it_ends(server, lock):
    lock.answers = [AWAY, AWAY, AWAY, True]

    with capture_logs() as logs:
        assert not await server.take()
        assert (await server.state())["database"] == "unreachable"
        await server.wait(asyncio.Event())

    assert [line["log_level"] for line in logs] == ["error"]
    assert (await server.state())["database"] == "ok"


async def test_its_term_outlasts_an_outage_and_ends_when_another_has_the_lock(server, lock):
    lock.answers = [True, AWAY, AWAY, True, False]

    async with asyncio.timeout(30), server.term(asyncio.Event()) as ended:
        await ended.wait()
        assert lock.answers == [] and not lock.is_released

    assert lock.is_released

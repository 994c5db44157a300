"""What a turn costs each part of a fleet: `serve`, the workers and PostgreSQL."""

import time
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from types import ModuleType
from typing import Any

import psycopg

from benchmarks.speed_setup import BULKHEAD, PATIENCE, bulkhead, cpu_seconds, running
from tests.databases import fresh_database_url

WORKERS, PEOPLE = 2, 200
WARM_UP, TURNS = 400, 1_000


async def fleet(rig: ModuleType, server: str) -> None:
    with fresh_database_url(server=server) as url:
        async with running(rig, bulkhead(fleet_url=url)) as front, AsyncExitStack() as stack:
            workers = [rig.Process([BULKHEAD, "worker"], front.process.env) for _ in range(WORKERS)]
            for worker in workers:
                await stack.enter_async_context(worker)
                await worker.alive_until(worker.logged('"connected"', PATIENCE))
            people = front.people(PEOPLE)
            await front.keep_busy(people, until_asked=WARM_UP)
            before, began = _used(front.process, workers, url), time.monotonic()
            await front.keep_busy(people, until_asked=WARM_UP + TURNS)
            after, seconds = _used(front.process, workers, url), time.monotonic() - began
            largest = max(worker.usage().rss_mb for worker in workers)
        print(f"PostgreSQL's fsync: {_ask(url, 'SHOW fsync')}")
    for measure, amount in after.items():
        print(f"for a turn, {measure}: {(amount - before[measure]) / TURNS:.1f}")
    print(f"turns a second: {TURNS / seconds:.1f}")
    print(f"a worker's memory, MiB: {largest:.0f}", flush=True)


def _used(front: Any, workers: list[Any], url: str) -> dict[str, float]:
    return {
        "CPU in serve, ms": front.usage().cpu_seconds * 1000,
        "CPU in the workers, ms": sum(worker.usage().cpu_seconds for worker in workers) * 1000,
        "CPU in PostgreSQL, ms": _postgres_cpu_seconds() * 1000,
        "stored, kB": _ask(url, "SELECT pg_database_size(current_database())") / 1000,
    }


def _postgres_cpu_seconds() -> float:
    """Of every PostgreSQL on this machine, so any other should be idle."""
    seconds = 0.0
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # It has just ended.
            if (process / "comm").read_text().strip() == "postgres":
                seconds += cpu_seconds(process / "stat")
    return seconds


def _ask(url: str, query: str) -> Any:
    with psycopg.connect(url) as connection:
        return connection.execute(query).fetchone()[0]

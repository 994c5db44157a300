"""Runs all periodic work, of features and of the gateway itself."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial

import structlog

from bulkhead.gateway.contracts.jobs import DueJob, Job, Pace
from bulkhead.gateway.db.errors import StoreUnavailable
from bulkhead.gateway.db.unscoped.due_rows import due_rows
from bulkhead.gateway.engine.jobs.due import DueRow
from bulkhead.gateway.engine.jobs.tenants import TenantRound
from bulkhead.gateway.engine.runtime import Runtime
from bulkhead.gateway.engine.turns.dispatcher import Dispatcher

log = structlog.get_logger()


async def repeat(name: str, pace: Pace, work: Callable[[], Awaitable[object]]) -> None:
    """Until it is cancelled, whatever becomes of one round."""
    await asyncio.sleep(pace.every if pace.first_after is None else pace.first_after)
    while True:
        with _logging_failure(name):
            await work()
        await asyncio.sleep(pace.every)


async def run_once(job: Job, runtime: Runtime, dispatcher: Dispatcher) -> None:
    """One row or tenant that fails holds up no other."""
    if isinstance(job, DueJob):
        for platform, adapter in runtime.adapters.items():
            if await adapter.is_connected():
                due = partial(due_rows, table=job.table, platform=platform)
                for row in await runtime.db.read(due):
                    with _logging_failure(job.name, compartment=row.compartment_id):
                        await job.run(DueRow(runtime, dispatcher, job.table, row))
    else:
        for tenant in await runtime.db.read(lambda tx: tx.tenants.all()):
            with _logging_failure(job.name, tenant=tenant.id):
                await job.run(TenantRound(runtime, tenant))


@contextmanager
def _logging_failure(job: str, **where: str) -> Iterator[None]:
    try:
        yield
    except StoreUnavailable:
        log.warning("job put off", job=job, reason="the database is unavailable", **where)
    except Exception as error:
        log.error("job failed", job=job, exc_info=error, **where)

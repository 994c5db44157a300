"""`bulkhead serve` and `bulkhead worker`."""

import asyncio
import signal
from contextlib import closing

import structlog
import typer

from bulkhead.gateway.base.loading import lasting_objects
from bulkhead.gateway.base.settings import Settings, unknown_variables
from bulkhead.gateway.base.tracing import Tracer, open_tracer
from bulkhead.gateway.cli.session import opened
from bulkhead.gateway.db.queries.audit import SYSTEM, acting_as
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.db.unscoped.postgres import Postgres

log = structlog.get_logger()


def serve() -> None:
    """Run the gateway. With no platform token, run the sandbox."""
    _run_until_signalled(is_worker=False)


def worker() -> None:
    """On PostgreSQL, take turns, schedules and consolidation beside `serve`."""
    _run_until_signalled(is_worker=True)


def _run_until_signalled(*, is_worker: bool) -> None:
    async def run(settings: Settings, db: Database, tracer: Tracer) -> bool:
        stop = asyncio.Event()
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)

        # It takes a second to load, which the other commands are spared.
        with lasting_objects():
            from bulkhead.gateway.cli import processes

        return await (processes.work if is_worker else processes.serve)(settings, db, tracer, stop)

    with opened() as (settings, db), closing(open_tracer()) as tracer:
        for line in unknown_variables():
            log.warning(line)
        if isinstance(db.backend, Postgres):
            db.backend.end_stalled_transactions(settings.takeover_seconds)
        with acting_as(SYSTEM):  # The operator started it, and does nothing of what it does.
            ended_well = asyncio.run(run(settings, db, tracer))
    log.info("stopped")
    if not ended_well:
        raise typer.Exit(1)

"""Procrastinate, on PostgreSQL. A job says only "drain this session": the inbox holds the order."""

import asyncio
import hashlib
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any

import procrastinate
import psycopg
from procrastinate.exceptions import AlreadyEnqueued, ConnectorException
from procrastinate.jobs import Status
from procrastinate.schema import SchemaManager
from procrastinate.worker import Worker
from sqlalchemy import Connection, text

from bulkhead.gateway.db.errors import StoreUnavailable
from bulkhead.gateway.db.unscoped.leases import JOBS_SCHEMA, holding
from bulkhead.gateway.db.unscoped.postgres import JOBS_CLIENT, RUNTIME_ROLE, Postgres

_POLL_SECONDS = 0.25
"""A job that waited for its session's lock is announced to nobody."""
_BEATS_BEFORE_TAKEOVER = 5


class Jobs:
    """Its calls raise `StoreUnavailable`."""

    def __init__(
        self, backend: Postgres, drain: Callable[[str], Awaitable[None]], takeover_seconds: float
    ) -> None:
        self._backend = backend
        self._takeover_seconds = takeover_seconds
        self._worker: int | None = None
        self._ending: set[int] = set()
        self._ended: set[int] = set()
        connector = procrastinate.PsycopgConnector(
            kwargs=backend.connection_settings() | {"application_name": JOBS_CLIENT},
            configure=_use_jobs_schema,
            min_size=1,
            max_size=4,
            timeout=5,
        )
        self._app = procrastinate.App(connector=connector)

        async def run(context: procrastinate.JobContext, session: str) -> None:
            job = context.job
            assert job.id
            self._worker = job.worker_id
            try:
                with holding(job.id):
                    await drain(session)
            finally:
                self._ending.add(job.id)

        self._task = self._app.task(name="drain", pass_context=True)(run)

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        await asyncio.to_thread(self._backend.change_schema, _provide_schema)
        with _plain_errors():
            await self._app.open_async()
        try:
            yield
        finally:
            await self._app.close_async()

    async def add(self, session: str) -> None:
        """One job of a session runs at a time, and one more may wait."""
        with _plain_errors(), suppress(AlreadyEnqueued):
            job = self._task.configure(lock=session, queueing_lock=session)
            await job.defer_async(session=session)

    async def sessions(self) -> set[str]:
        """Those with a job that waits or runs."""
        with _plain_errors():
            return {lock["name"] for lock in await self._app.job_manager.list_locks_async()}

    async def work(self, at_once: int, grace: float) -> None:
        """Run jobs until the database fails. Once cancelled, those under way have `grace`."""
        worker = Worker(
            self._app,
            concurrency=at_once,
            fetch_job_polling_interval=_POLL_SECONDS,
            update_heartbeat_interval=self._takeover_seconds / _BEATS_BEFORE_TAKEOVER,
            stalled_worker_timeout=self._takeover_seconds,
            shutdown_graceful_timeout=grace,
            delete_jobs="always",
            install_signal_handlers=False,
        )
        running = asyncio.create_task(worker.run())  # type: ignore[no-untyped-call]
        with _plain_errors():
            try:
                await asyncio.shield(running)
            except asyncio.CancelledError:
                # It is told to stop, since its pool of connections can swallow a cancellation.
                worker.stop()  # type: ignore[no-untyped-call]
                await running
                raise

    async def keep_beating(self) -> None:
        """A worker that is told to stop gives up its heartbeat, though its jobs go on."""
        while self._worker:
            with suppress(ConnectorException):
                await self._app.job_manager.update_heartbeat(self._worker)
            await asyncio.sleep(self._takeover_seconds / _BEATS_BEFORE_TAKEOVER)

    async def take_over_stalled(self) -> int:
        """Give new jobs to the sessions of workers that have fallen silent. Returns how many."""
        manager = self._app.job_manager
        with _plain_errors():
            silent = await manager.get_stalled_jobs(seconds_since_heartbeat=self._takeover_seconds)
            stalled = list(silent)
            if self._ended:  # If the database was away just then, one is still marked as running.
                running = await manager.list_jobs_async(status=Status.DOING.value)
                stalled += [job for job in running if job.id in self._ended]
        self._ended, self._ending = self._ending, set()
        for job in stalled:
            assert job.lock
            await self.add(job.lock)
            with suppress(ConnectorException):  # Another worker has just done the same.
                await manager.finish_job(job, Status.ABORTED, delete_job=True)
        return len(stalled)


async def _use_jobs_schema(connection: psycopg.AsyncConnection[Any]) -> None:
    await connection.execute(f"SET search_path = {JOBS_SCHEMA}")
    await connection.commit()


def _provide_schema(connection: Connection) -> None:
    """Jobs can be worked out from the inbox, so a changed schema is made afresh, not migrated."""
    schema = SchemaManager.get_schema()
    digest = hashlib.sha256(schema.encode()).hexdigest()
    comment = text("SELECT obj_description(to_regnamespace(:name), 'pg_namespace')")
    if connection.scalar(comment, {"name": JOBS_SCHEMA}) != digest:
        connection.exec_driver_sql(f"DROP SCHEMA IF EXISTS {JOBS_SCHEMA} CASCADE")
        connection.exec_driver_sql(f"CREATE SCHEMA {JOBS_SCHEMA}")
        connection.exec_driver_sql(f"COMMENT ON SCHEMA {JOBS_SCHEMA} IS '{digest}'")
        connection.exec_driver_sql(f"SET LOCAL search_path = {JOBS_SCHEMA}")
        connection.exec_driver_sql(schema, execution_options={"no_parameters": True})
    if connection.scalar(text("SELECT to_regrole(:role)"), {"role": RUNTIME_ROLE}):
        # PostgreSQL asks for UPDATE before it lets a role lock a row.
        for right in (
            f"USAGE ON SCHEMA {JOBS_SCHEMA}",
            f"SELECT, UPDATE (attempts) ON {JOBS_SCHEMA}.procrastinate_jobs",
        ):
            connection.exec_driver_sql(f"GRANT {right} TO {RUNTIME_ROLE}")


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except ConnectorException as error:
        cause = str(error.__cause__ or error).partition("\n")[0]
        raise StoreUnavailable(f"the queue of jobs cannot be used: {cause}") from error

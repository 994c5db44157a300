"""Fences off a worker whose job was taken over: the job's row is its right to write."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from sqlalchemy import Connection, text

JOBS_SCHEMA = "bulkhead_jobs"

# The lock makes a take-over wait for this transaction, so none commits after one.
_STILL_HELD = text(
    f"SELECT 1 FROM {JOBS_SCHEMA}.procrastinate_jobs "
    "WHERE id = :job AND status = 'doing' FOR KEY SHARE"
)

_job = ContextVar[int | None]("job", default=None)


class TakenOver(BaseException):
    """Another worker has the session now. Like a cancellation, it passes `except Exception`."""


@contextmanager
def holding(job: int | None) -> Iterator[None]:
    """Meanwhile, a write raises `TakenOver` once the job is gone. `None` lifts that."""
    token = _job.set(job)
    try:
        yield
    finally:
        _job.reset(token)


def check_lease(connection: Connection) -> None:
    job = _job.get()
    if job is not None and connection.scalar(_STILL_HELD, {"job": job}) is None:
        raise TakenOver

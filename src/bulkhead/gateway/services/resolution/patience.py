"""Repeats a look-up that failed, no sooner than the platform allows."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type, stop_before_delay

from bulkhead.adapters.errors import LookupFailed
from bulkhead.gateway.base.tasks import backoff

T = TypeVar("T")


async def patiently(look_up: Callable[[], Awaitable[T]], seconds: float) -> T:
    """Raises the last `LookupFailed` if the next try would come after `seconds`."""

    async def attempt() -> T:
        return await look_up()

    retrying = AsyncRetrying(
        retry=retry_if_exception_type(LookupFailed),
        stop=stop_before_delay(seconds),
        wait=_wait,
        reraise=True,
    )
    return await retrying(attempt)


def pause_after(failure: LookupFailed, failures: int) -> float:
    return max(failure.retry_after or 0, backoff(failures) / 2)


def _wait(state: RetryCallState) -> float:
    failure = state.outcome.exception() if state.outcome else None
    assert isinstance(failure, LookupFailed)
    return pause_after(failure, state.attempt_number)

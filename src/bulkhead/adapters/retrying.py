"""How the adapters wait between attempts."""

from collections.abc import Callable

import structlog
from tenacity import RetryCallState, TryAgain, wait_exponential, wait_random

from bulkhead.adapters.errors import RateLimited, describe

log = structlog.get_logger()

Wait = Callable[[RetryCallState], float]

FIRST_PAUSE = 0.25


def growing(longest: float) -> Wait:
    return wait_exponential(multiplier=FIRST_PAUSE, max=longest) + wait_random(0, FIRST_PAUSE / 5)


def as_told_or(usual: Wait) -> Wait:
    """As long as a rate limit asks, or else the usual time."""

    def wait(state: RetryCallState) -> float:
        error = _failure(state)
        return error.seconds if isinstance(error, RateLimited) else usual(state)

    return wait


def no_sooner_than_told(usual: Wait) -> Wait:
    return lambda state: max(usual(state), as_told_or(usual)(state))


def warn(event: str) -> Callable[[RetryCallState], None]:
    """For tenacity's `before_sleep`."""

    def log_failure(state: RetryCallState) -> None:
        if (error := _failure(state)) and not isinstance(error, TryAgain):
            log.warning(event, cause=describe(error))

    return log_failure


def _failure(state: RetryCallState) -> BaseException | None:
    return state.outcome.exception() if state.outcome else None

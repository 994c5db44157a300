"""Turns whatever discord.py or the network raises into the adapters' own errors.

The original is left out of the chain, since its text can hold a URL with a token in it.
"""

import asyncio
import re
import traceback
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from http import HTTPStatus

import aiohttp
import discord

from bulkhead.adapters.errors import (
    LookupFailed,
    OutcomeUnknown,
    PlatformError,
    RateLimited,
    Rejected,
    TokenRefused,
)
from bulkhead.adapters.retrying import growing

LONGEST_PAUSE = 100.0
"""Discord resets the token of a bot that opens 1,000 sessions in a day: one every 87 seconds."""
BACKOFF = growing(LONGEST_PAUSE)

BAD_TOKEN = (
    "Discord refused DISCORD_TOKEN: in the Developer Portal open Bot, press Reset Token, "
    "and use the new one."
)
MISSING_INTENT = (
    "Discord withholds message text: in the Developer Portal open Bot, "
    "and switch on Message Content Intent."
)

LONGEST_RATE_LIMIT_WAIT = 30.0
"""discord.py sits out shorter waits itself, and takes no lower limit."""

UNEXPECTED_DATA = (AttributeError, LookupError, TypeError, ValueError)
"""What discord.py raises for a payload that it cannot parse."""

_API_PREFIX = re.compile(r"^.*/v[0-9]+")
_LOOKUP_SECONDS = 10.0
_WRITE_SECONDS = 40.0
_UNSTATED_WAIT = 5.0


@asynccontextmanager
async def lookup_errors() -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(_LOOKUP_SECONDS):
            yield
    except PlatformError:
        raise
    except discord.LoginFailure:
        raise TokenRefused(BAD_TOKEN) from None
    except Exception as error:
        failure = f"{_request_of(error)}: {describe(error)}"
        raise LookupFailed(failure, retry_after=_wait_asked(error)) from None


@asynccontextmanager
async def write_errors() -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(_WRITE_SECONDS):
            yield
    except Exception as error:
        raise _write_error(error) from None


def describe(error: BaseException) -> str:
    """Safe to log."""
    if isinstance(error, discord.HTTPException):
        return f"HTTP {error.status}, code {error.code}"
    if isinstance(error, PlatformError):
        return str(error)
    if isinstance(error, UNEXPECTED_DATA) and error.__traceback__:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        return f"{type(error).__name__} in {frame.name}, line {frame.lineno}"
    return type(error).__name__


def _request_of(error: Exception) -> str:
    """A look-up's path holds ids alone."""
    response = error.response if isinstance(error, discord.HTTPException) else None
    if isinstance(response, aiohttp.ClientResponse):
        return f"Discord did not answer {response.method} {_API_PREFIX.sub('', response.url.path)}"
    return "Discord did not answer"


def _wait_asked(error: Exception) -> float | None:
    if isinstance(error, discord.RateLimited):
        return error.retry_after
    if isinstance(error, discord.HTTPException) and error.status == HTTPStatus.TOO_MANY_REQUESTS:
        stated = error.response.headers.get("Retry-After", "")
        return float(stated) if stated.isdecimal() else _UNSTATED_WAIT
    return None


def _write_error(error: Exception) -> PlatformError:
    if (wait := _wait_asked(error)) is not None:
        return RateLimited(wait)
    if isinstance(error, discord.HTTPException) and error.status < HTTPStatus.INTERNAL_SERVER_ERROR:
        return Rejected(f"Discord refused: {describe(error)}")
    return OutcomeUnknown(f"Discord did not confirm: {describe(error)}")

"""Slack's Web API, with every failure turned into one of ours."""

import logging
import math
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

import aiohttp
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse
from yarl import URL

from bulkhead.adapters.errors import (
    LookupFailed,
    OutcomeUnknown,
    PlatformError,
    RateLimited,
    Rejected,
)
from bulkhead.adapters.slack.wire import Json

_TIMEOUT = 15
_DEFAULT_WAIT = 5.0
_RESPONSE_ORIGINS = (URL("https://hooks.slack.com"), URL("https://hooks.slack-gov.com"))
# Slack can send these with status 200, and part of the call may have succeeded.
_SERVER_FAULTS = ("internal_error", "fatal_error", "request_timeout", "service_unavailable")
DEAD_TOKEN = ("account_inactive", "token_revoked")
# A living token gets `invalid_auth` too, when it is used from an address that the app forbids.
_REFUSED_TOKEN = (*DEAD_TOKEN, "invalid_auth")


class Declined(Rejected):
    """Slack said no, and `code` is its word for why."""

    def __init__(self, method: str, code: str) -> None:
        super().__init__(f"{method}: {code}")
        self.code = code


class Throttled(RateLimited):
    """Slack's rate limit, which is set for each method."""

    def __init__(self, method: str, seconds: float) -> None:
        super().__init__(seconds)
        self.args = (f"{method}: ratelimited, retry after {seconds:g}s",)


def as_failed_look_up(error: PlatformError) -> LookupFailed:
    if isinstance(error, LookupFailed):
        return error
    wait = error.seconds if isinstance(error, RateLimited) else None
    return LookupFailed(str(error), retry_after=wait)


def _silent_logger() -> logging.Logger:
    """For the SDK, whose lines quote whole requests and events."""
    logger = logging.Logger("silent", logging.CRITICAL)
    logger.disabled = True
    return logger


@dataclass(slots=True)
class _Pool:
    session: aiohttp.ClientSession | None = None


class Api:
    def __init__(self, token: str, url: str | None, pool: _Pool | None = None) -> None:
        self.on_refused_token: Callable[[str, str], Awaitable[str | None]] | None = None
        """Given the token and Slack's word against it, it may return a newer one to try."""
        self._pool = pool or _Pool()
        self._limited_until: dict[str, float] = {}
        """For each look-up that Slack has rate limited, when it may be made again."""
        self.client = AsyncWebClient(
            token=token or None,
            base_url=url or AsyncWebClient.BASE_URL,
            timeout=_TIMEOUT,
            logger=_silent_logger(),
            # By default the SDK repeats a request whose connection broke, which can post twice.
            retry_handlers=[],
        )

    def with_token(self, token: str) -> "Api":
        """It shares this one's connections, and nothing else."""
        return Api(token, self.client.base_url, self._pool)

    @asynccontextmanager
    async def pooled(self) -> AsyncIterator[aiohttp.ClientSession]:
        """Calls share connections inside this block. Outside it, each opens its own."""
        async with _new_session() as session:
            self._pool.session = session
            try:
                yield session
            finally:
                self._pool.session = None

    async def call(self, method: str, **arguments: Any) -> Json:
        """Raises `RateLimited`, `Declined` or `OutcomeUnknown`."""
        given = {name: value for name, value in arguments.items() if value is not None}
        return _body(await self.request(method, json=given))

    async def submit(self, method: str, **arguments: Any) -> Json:
        """As `call`, for a method that takes no JSON."""
        return _body(await self.request(method, params=arguments))

    async def look_up(self, method: str, *, absent: Collection[str] = (), **query: Any) -> Json:
        """Empty when Slack's error is one of `absent`. Raises `LookupFailed` for any other."""
        if (wait := self._limited_until.get(method, 0) - time.monotonic()) > 0:
            raise as_failed_look_up(Throttled(method, math.ceil(wait)))
        try:
            return _body(await self.request(method, http_verb="GET", params=query))
        except PlatformError as error:
            if isinstance(error, RateLimited):
                self._limited_until[method] = time.monotonic() + error.seconds
            if isinstance(error, Declined) and error.code in absent:
                return {}
            raise as_failed_look_up(error) from None

    async def request(self, method: str, **how: Any) -> AsyncSlackResponse:
        token, self.client.session = self.client.token or "", self._pool.session
        # The libraries' exceptions quote what was sent and received, so none is chained.
        try:
            return await self.client.api_call(method, **how)
        except SlackApiError as error:
            failure = _failure(method, error.response)
        # The SDK raises AttributeError on a plain-text body, such as a proxy's.
        except (aiohttp.ClientError, TimeoutError, AttributeError) as error:
            failure = OutcomeUnknown(f"{method}: {type(error).__name__}")
        if newer := await self._successor_of(token, failure):
            self.client.token = newer
            return await self.request(method, **how)
        raise failure

    async def respond(self, response_url: str, message: Json) -> None:
        """Post to the URL that came with a command or a click, if it is Slack's."""
        if not self._is_slacks(response_url):
            raise Rejected("response_url: not one of Slack's")
        try:
            async with (
                _new_session() as session,
                session.post(
                    response_url, json=message, proxy=self.client.proxy, allow_redirects=False
                ) as response,
            ):
                status = response.status
        except (aiohttp.ClientError, TimeoutError) as error:
            raise OutcomeUnknown(f"response_url: {type(error).__name__}") from None
        if status != 200:
            raise (OutcomeUnknown if status >= 500 else Rejected)(f"response_url: {status}")

    async def _successor_of(self, token: str, failure: PlatformError) -> str | None:
        code = failure.code if isinstance(failure, Declined) else ""
        if self.on_refused_token and code in _REFUSED_TOKEN:
            return await self.on_refused_token(token, code)
        return None

    def _is_slacks(self, url: str) -> bool:
        try:
            return URL(url).origin() in (*_RESPONSE_ORIGINS, URL(self.client.base_url).origin())
        except ValueError:
            return False


def _new_session() -> aiohttp.ClientSession:
    """It keeps no cookies, which would pass from one workspace's calls to another's."""
    timeout = aiohttp.ClientTimeout(total=_TIMEOUT)
    return aiohttp.ClientSession(timeout=timeout, cookie_jar=aiohttp.DummyCookieJar())


def _body(response: AsyncSlackResponse) -> Json:
    return response.data if isinstance(response.data, dict) else {}


def _failure(method: str, response: object) -> PlatformError:
    if isinstance(response, AsyncSlackResponse):
        code, status = _body(response).get("error"), response.status_code
    elif isinstance(response, aiohttp.ClientResponse):  # Its body was not JSON.
        code, status = None, response.status
    else:
        return OutcomeUnknown(f"{method}: an unreadable response")
    if status == 429 or code in ("ratelimited", "rate_limited"):
        wait = response.headers.get("Retry-After", "")
        return Throttled(method, float(wait) if wait.isdecimal() else _DEFAULT_WAIT)
    if 400 <= status < 500:
        return Declined(method, code or f"status {status}")
    if status != 200 or not code or code in _SERVER_FAULTS:
        return OutcomeUnknown(f"{method}: {code or f'status {status}'}")
    return Declined(method, code)


class LentClient(AsyncWebClient):
    """It raises our errors, which pass through them. They would swallow Slack's, and its reason."""

    def __init__(self, api: Api) -> None:
        super().__init__(base_url=api.client.base_url, logger=api.client.logger)
        self._api = api.with_token("")

    async def api_call(self, api_method: str, **how: Any) -> AsyncSlackResponse:
        return await self._api.request(api_method, **how)

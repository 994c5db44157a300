"""Gives Bolt the events, commands, clicks and forms that Slack sends as signed HTTP requests."""

import asyncio
import re
from collections.abc import Awaitable, Callable

import structlog
from aiohttp import web
from cachetools import TTLCache
from slack_bolt import BoltResponse
from slack_bolt.adapter.aiohttp import to_aiohttp_response, to_bolt_request
from slack_bolt.async_app import AsyncApp
from slack_bolt.request.async_request import AsyncBoltRequest
from tenacity import retry, retry_if_exception_type, wait_fixed

from bulkhead.adapters.background import BackgroundTasks
from bulkhead.adapters.errors import OutcomeUnknown, RateLimited
from bulkhead.adapters.retrying import as_told_or, warn

log = structlog.get_logger()

LARGEST_BODY = 1_000_000

_BODY_WITHIN = 10.0
_SIGN_IN_PAUSE = 2.0
_TIMESTAMP = re.compile(r"[0-9]{1,12}")
_SIGNATURES_KEPT = 10_000
_SIGNATURE_SECONDS = 600
"""Bolt allows five minutes either way."""


class HttpMode:
    def __init__(self, bolt: AsyncApp) -> None:
        self._bolt = bolt
        self._recheck = asyncio.Event()
        self._tasks = BackgroundTasks()
        self._done: TTLCache[str, bool] = TTLCache(_SIGNATURES_KEPT, _SIGNATURE_SECONDS)
        self.is_connected = False
        """Whether a request would be taken. Nothing here can tell whether Slack's would arrive."""
        bolt.use(self._drop_copies)

    def reconnect(self) -> None:
        self._recheck.set()

    async def run(
        self, prepare: Callable[[], Awaitable[None]], on_ready: Callable[[], None]
    ) -> None:
        """`prepare` may raise `Misconfigured`."""
        try:
            await _persist(prepare)
            on_ready()
            self.is_connected = True
            while await self._recheck.wait():
                self._recheck.clear()
                await _persist(prepare)
        finally:
            self.is_connected = False
            await self._tasks.close()

    async def receive(self, request: web.Request) -> web.Response:
        # As a background task, it ends with the run.
        dispatch = self._tasks.start(self._bolt.async_dispatch(await _read(request)))
        await asyncio.wait([dispatch])
        if dispatch.cancelled():
            raise web.HTTPServiceUnavailable
        if dispatch.result().status == web.HTTPUnauthorized.status_code:
            log.warning("slack_signature_refused", mend="check SLACK_SIGNING_SECRET and the clock")
        return await to_aiohttp_response(dispatch.result())

    async def _drop_copies(
        self, request: AsyncBoltRequest, next_: Callable[[], Awaitable[BoltResponse]]
    ) -> BoltResponse:
        """The gateway knows an event when it comes again, but would run a command twice."""
        if "event" not in request.body:
            signature = request.headers["x-slack-signature"][0]
            if signature in self._done:
                return BoltResponse(status=200)
            self._done[signature] = True
        return await next_()


async def _read(request: web.Request) -> AsyncBoltRequest:
    """Bolt parses a body before it checks the signature, so a stranger's is bounded first."""
    timestamp = request.headers.get("X-Slack-Request-Timestamp", "")
    if not (request.headers.get("X-Slack-Signature") and _TIMESTAMP.fullmatch(timestamp)):
        raise web.HTTPUnauthorized
    if (length := request.content_length or 0) > LARGEST_BODY:
        raise web.HTTPRequestEntityTooLarge(LARGEST_BODY, length)
    try:
        async with asyncio.timeout(_BODY_WITHIN):
            return await to_bolt_request(request.clone(client_max_size=LARGEST_BODY))
    except TimeoutError:
        raise web.HTTPRequestTimeout from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise web.HTTPBadRequest from None


@retry(
    retry=retry_if_exception_type((RateLimited, OutcomeUnknown)),
    wait=as_told_or(wait_fixed(_SIGN_IN_PAUSE)),
    before_sleep=warn("slack_not_reached"),
)
async def _persist(prepare: Callable[[], Awaitable[None]]) -> None:
    await prepare()

"""Takes Slack's events, commands, clicks and forms as signed HTTP requests."""

import asyncio
import json
import re
from collections.abc import Awaitable, Callable
from urllib.parse import parse_qsl

import structlog
from aiohttp import web
from cachetools import TTLCache
from slack_sdk.signature import SignatureVerifier

from bulkhead.adapters.errors import OutcomeUnknown, RateLimited
from bulkhead.adapters.slack.chores import Chores, describe
from bulkhead.adapters.slack.wire import Handler, Json

log = structlog.get_logger()

LARGEST_BODY = 1_000_000

_BODY_WITHIN = 10.0
_SIGN_IN_PAUSE = 2.0
_TIMESTAMP = re.compile(r"[0-9]{1,12}")
_SIGNATURES_KEPT = 10_000
_SIGNATURE_SECONDS = 600
"""The verifier allows five minutes either way."""


class HttpMode:
    def __init__(self, signing_secret: str) -> None:
        self._verifier = SignatureVerifier(signing_secret)
        self._handle: Handler | None = None
        self._recheck = asyncio.Event()
        self._chores = Chores()
        self._done: TTLCache[str, bool] = TTLCache(_SIGNATURES_KEPT, _SIGNATURE_SECONDS)

    @property
    def is_connected(self) -> bool:
        """Whether a request would be taken. Nothing here can tell whether Slack's would arrive."""
        return self._handle is not None

    def reconnect(self) -> None:
        self._recheck.set()

    async def run(
        self, prepare: Callable[[], Awaitable[None]], handle: Handler, on_ready: Callable[[], None]
    ) -> None:
        """`prepare` may raise `Misconfigured`."""
        try:
            await _persist(prepare)
            on_ready()
            self._handle = handle
            while await self._recheck.wait():
                self._recheck.clear()
                await _persist(prepare)
        finally:
            self._handle = None
            await self._chores.stop()

    async def receive(self, request: web.Request) -> web.Response:
        signature, body = await self._verified(request)
        payload = _parse(body, request.content_type)
        if payload.get("type") == "url_verification":
            return web.json_response({"challenge": payload.get("challenge")})
        if self._handle is None:
            raise web.HTTPServiceUnavailable
        if "event" not in payload:
            # The gateway knows an event when it comes again, but would run a command twice.
            if signature in self._done:
                return web.Response()
            self._done[signature] = True
        # As a chore, it ends with the run.
        taking = self._chores.start(self._handle(payload))
        await asyncio.wait([taking])
        if taking.cancelled() or not taking.result():
            raise web.HTTPServiceUnavailable
        return web.Response()

    async def _verified(self, request: web.Request) -> tuple[str, bytes]:
        signature = request.headers.get("X-Slack-Signature", "")
        timestamp = request.headers.get("X-Slack-Request-Timestamp", "")
        if not (signature and _TIMESTAMP.fullmatch(timestamp)):
            raise web.HTTPUnauthorized
        if (length := request.content_length or 0) > LARGEST_BODY:
            raise web.HTTPRequestEntityTooLarge(LARGEST_BODY, length)
        try:
            async with asyncio.timeout(_BODY_WITHIN):
                body = await request.clone(client_max_size=LARGEST_BODY).read()
        except TimeoutError:
            raise web.HTTPRequestTimeout from None
        if not self._verifier.is_valid(body, timestamp, signature):
            log.warning("slack_signature_refused", mend="check SLACK_SIGNING_SECRET and the clock")
            raise web.HTTPUnauthorized
        return signature, body


def _parse(body: bytes, content_type: str) -> Json:
    """An event is JSON, a command is a form, and a click is JSON inside a form."""
    try:
        if content_type == "application/json":
            payload = json.loads(body)
        else:
            form = dict(parse_qsl(body.decode(), keep_blank_values=True))
            payload = json.loads(form["payload"]) if "payload" in form else form
    except ValueError:
        raise web.HTTPBadRequest from None
    if not isinstance(payload, dict):
        raise web.HTTPBadRequest
    return payload


async def _persist(prepare: Callable[[], Awaitable[None]]) -> None:
    while True:
        try:
            return await prepare()
        except RateLimited as limit:
            await asyncio.sleep(limit.seconds)
        except OutcomeUnknown as error:
            log.warning("slack_not_reached", error=describe(error))
            await asyncio.sleep(_SIGN_IN_PAUSE)

"""Keeps each open page up to date, with server-sent events."""

import asyncio
import json
from contextlib import suppress

from aiohttp import web

from bulkhead.adapters.sandbox import views
from bulkhead.adapters.sandbox.entries import Entry
from bulkhead.adapters.sandbox.guard import HEADERS
from bulkhead.adapters.sandbox.workspace import Workspace
from bulkhead.routing.ids import MessageId, UserId

_HEARTBEAT_SECONDS = 15
"""A page that has gone is only noticed by writing to it."""


class Streams:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._open: set[asyncio.Task[None]] = set()

    async def serve(
        self, request: web.Request, user: UserId, directory: views.Json
    ) -> web.StreamResponse:
        """The first event has all that the person can see, and each later one what changed."""
        response = web.StreamResponse(headers={**HEADERS, "Content-Type": "text/event-stream"})
        await response.prepare(request)
        writing = asyncio.create_task(self._write_changes(response, user, directory))
        self._open.add(writing)
        try:
            await asyncio.wait([writing])
        finally:
            writing.cancel()
            self._open.discard(writing)
        return response

    async def close(self, app: web.Application) -> None:
        """Otherwise shutdown would wait for every page to be closed."""
        for writing in self._open:
            writing.cancel()

    async def _write_changes(
        self, response: web.StreamResponse, user: UserId, directory: views.Json
    ) -> None:
        sent: dict[MessageId, Entry] = {}
        event: views.Json = {"directory": directory}
        with suppress(ConnectionError):
            while True:
                next_change = self._workspace.next_change
                visible = {e.id: e for e in self._workspace if e.is_visible_to(user)}
                if changed := [e for e in visible.values() if sent.get(e.id) is not e]:
                    event["changed"] = [views.entry(entry) for entry in changed]
                if removed := sent.keys() - visible.keys():
                    event["removed"] = sorted(removed)
                await response.write(f"data: {json.dumps(event)}\n\n".encode() if event else b":\n")
                sent, event = visible, {}
                with suppress(TimeoutError):
                    async with asyncio.timeout(_HEARTBEAT_SECONDS):
                        await next_change.wait()

"""Shows what a long turn is doing, in one post that is edited and has a Stop button.

It is a draft with buttons, so delivery deletes it however the turn ends, also after a crash.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import structlog

from bulkhead.adapters.commands import Button
from bulkhead.adapters.errors import PlatformError, RateLimited
from bulkhead.adapters.protocol import Edits
from bulkhead.gateway.db.errors import StoreUnavailable
from bulkhead.gateway.db.queries.outbox import OutboxPiece, Progress, Purpose
from bulkhead.gateway.db.unscoped.leases import TakenOver
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.delivery.drafts import editor_of_drafts
from bulkhead.gateway.engine.delivery.sending import Sender
from bulkhead.gateway.engine.turns.activity import Activity
from bulkhead.gateway.engine.turns.guard import Interrupted
from bulkhead.gateway.engine.turns.staff_notices import is_among_staff
from bulkhead.gateway.engine.turns.start import Start
from bulkhead.routing.scope import Scope

log = structlog.get_logger()

AFTER_SECONDS = 4.0
"""A turn that is quicker than this shows no steps."""
AFTER_SILENT_SECONDS = 15.0
"""For one that has taken no step, and written nothing."""
_CLOSING_SECONDS = 10
_STOP = (Button("Stop", "stop"),)


@asynccontextmanager
async def showing_steps(start: Start) -> AsyncIterator[Activity]:
    editor = editor_of_drafts(start)
    if editor is None or start.guard.item.schedule:
        yield Activity()
        return
    post = _StepsPost(start, editor)
    try:
        yield post.activity
    finally:
        await post.close()


class _StepsPost:
    def __init__(self, start: Start, editor: Edits) -> None:
        self.activity = Activity(on_step=self._start)
        self._guard = guard = start.guard
        self._appearance = start.appearance
        self._editor = editor
        self._sender = Sender(guard.runtime, guard.item)
        loop = asyncio.get_running_loop()
        self._due = loop.time() + AFTER_SECONDS
        self._timer = loop.call_later(AFTER_SILENT_SECONDS, self._start_if_silent)
        self._closed = asyncio.Event()
        self._task: asyncio.Task[None] | None = None

    async def close(self) -> None:
        """A post under way is let finish, or delivery would have to look for it."""
        self._timer.cancel()
        self._closed.set()
        if self._task:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._task, _CLOSING_SECONDS)

    def _start_if_silent(self) -> None:
        if not self.activity.has_written:
            self._start()

    def _start(self) -> None:
        self._task = self._task or asyncio.create_task(self._keep_up())

    async def _keep_up(self) -> None:
        if await self._closes_within(self._due - asyncio.get_running_loop().time()):
            return
        streams = self._guard.runtime.streams
        allowance = self._editor.edit_allowance(self._guard.item.address)
        handled, pause = None, 0.0
        streams[allowance] += 1
        try:
            while not await self._closes_within(pause):
                pause = self._editor.edit_interval(streams[allowance])
                try:
                    if (changes := self.activity.changes) != handled and await self._update():
                        handled = changes
                except RateLimited as limit:
                    pause = max(pause, limit.seconds)
        except (PlatformError, StoreUnavailable, Interrupted, TakenOver) as error:
            log.info("steps no longer shown", cause=type(error).__name__)
        finally:
            streams[allowance] -= 1

    async def _closes_within(self, seconds: float) -> bool:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._closed.wait(), seconds)
        return self._closed.is_set()

    async def _update(self) -> bool:
        """Make one call to the platform. True if that leaves nothing more to show."""
        turn = self._guard.item.turn
        # Resolved anew each time, since outsiders may have been let in.
        scope, pieces = await self._guard.read_in_scope(
            lambda tx, scope: (scope, tx.scoped(scope).outbox.pieces(turn))
        )
        post = next((p for p in pieces if p.purpose is Purpose.DRAFT and p.buttons), None)
        if self._closed.is_set() or (post and post.progress is Progress.SENDING):
            return True  # One that a crash left in doubt is for delivery to settle.
        if post and not self._sender.may_edit(post):
            await self._sender.discard(post)
            return False
        words = self._words(scope)
        if post is None:
            await self._post(words)
        elif self._guard.runtime.settled_drafts.get(post.key) != words:
            await self._sender.edit(post, words)
        return True

    def _words(self, scope: Scope) -> str:
        activity = self.activity
        markdown = activity.in_full() if is_among_staff(scope) else activity.counted()
        return self._editor.render_draft(markdown)[0]

    async def _post(self, words: str) -> None:
        item = self._guard.item
        post = OutboxPiece(
            purpose=Purpose.DRAFT, text=words, buttons=_STOP, appearance=self._appearance
        )

        def record(tx: Transaction, scope: Scope) -> None:
            tx.scoped(scope).outbox.add(item, post)
            tx.scoped(scope).outbox.sending(post.key)

        await self._guard.write_in_scope(record)
        await self._sender.record(post, await self._sender.send_first(post, quoting=True))
        self._guard.runtime.settled_drafts[post.key] = words

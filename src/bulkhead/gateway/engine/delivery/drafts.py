"""Shows a slow answer as it comes, by posting drafts and editing them."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

import structlog

from bulkhead.adapters.errors import PlatformError, RateLimited
from bulkhead.adapters.protocol import Appearance, Edits
from bulkhead.gateway.base import limits
from bulkhead.gateway.db.errors import StoreUnavailable
from bulkhead.gateway.db.queries.outbox import OutboxPiece, Progress, Purpose
from bulkhead.gateway.db.unscoped.leases import TakenOver
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.delivery.long_answers import rendered
from bulkhead.gateway.engine.delivery.sending import Sender
from bulkhead.gateway.engine.turns.guard import Guard, Interrupted
from bulkhead.gateway.engine.turns.staffing import is_reviewed
from bulkhead.gateway.engine.turns.start import Start
from bulkhead.routing.scope import Scope

log = structlog.get_logger()

_FIRST_DRAFT_SECONDS = 1
"""An answer that is quicker than this is posted once, whole."""
_CLOSING_SECONDS = 10
_DRAFT_CHARACTERS = 12_000
"""Each update renders all of the draft again, so the rest waits for the whole answer."""


def editor_of_drafts(start: Start) -> Edits | None:
    """`None` if nothing may be shown before the answer is whole."""
    adapter = start.guard.runtime.adapter(start.guard.item.address)
    # Each post behind a private door asks the platform who reads, which is too dear for drafts.
    is_behind_door = start.scope.compartment.owner and start.scope.inside
    if is_behind_door or start.is_reviewed or not isinstance(adapter, Edits):
        return None
    return adapter


@asynccontextmanager
async def drafting(start: Start) -> AsyncIterator[Callable[[str], None]]:
    """Gives the function to call with the answer so far."""
    guard, adapter = start.guard, editor_of_drafts(start)
    if adapter is None:
        yield lambda text: None
        return
    drafts = _Drafts(guard, adapter, start.appearance)
    try:
        yield drafts.show
    finally:
        await drafts.close()


class _Drafts:
    def __init__(self, guard: Guard, editor: Edits, appearance: Appearance | None) -> None:
        self._appearance = appearance
        self._guard = guard
        self._editor = editor
        self._text = ""
        self._sender = Sender(guard.runtime, guard.item)
        self._shown = guard.runtime.settled_drafts
        self._closed = asyncio.Event()
        self._task: asyncio.Task[None] | None = None

    def show(self, text: str) -> None:
        self._text = text[:_DRAFT_CHARACTERS]
        self._task = self._task or asyncio.create_task(self._keep_up())

    async def close(self) -> None:
        """An edit under way is let finish, so that its draft can become the answer."""
        self._closed.set()
        if self._task:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._task, _CLOSING_SECONDS)

    async def _keep_up(self) -> None:
        streams = self._guard.runtime.streams
        allowance = self._editor.edit_allowance(self._guard.item.address)
        interval = self._editor.edit_interval
        handled = ""
        streams[allowance] += 1
        try:
            await self._closes_within(_FIRST_DRAFT_SECONDS)
            # It takes an edit to finish a draft, so in a crowd the first one waits its share too.
            pause = interval(streams[allowance]) - interval(1)
            while not await self._closes_within(pause):
                pause = interval(streams[allowance])
                try:
                    if (text := self._text) != handled and await self._update(text):
                        handled = text
                except RateLimited as limit:
                    pause = max(pause, limit.seconds)
        except (PlatformError, StoreUnavailable, Interrupted, TakenOver) as error:
            # Delivery settles whatever state this leaves a draft in.
            log.info("streaming stopped", cause=type(error).__name__)
        finally:
            streams[allowance] -= 1

    async def _closes_within(self, seconds: float) -> bool:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._closed.wait(), seconds)
        return self._closed.is_set()

    async def _update(self, text: str) -> bool:
        """Make one call to the platform. True if that leaves nothing more to show."""
        item = self._guard.item
        wanted = (await rendered(self._editor.render_draft, text))[: limits.POSTS_IN_AN_ANSWER]

        def look(tx: Transaction, scope: Scope) -> tuple[bool, list[OutboxPiece]]:
            pieces = tx.scoped(scope).outbox.pieces(item.turn)
            return is_reviewed(tx, self._guard.runtime, scope), pieces

        is_held, pieces = await self._guard.read_in_scope(look)
        if is_held:
            return True  # Review was turned on, or outsiders came in, since the turn began.
        if self._closed.is_set():
            return True  # The answer came whole meanwhile.
        drafts = [piece for piece in pieces if piece.purpose is Purpose.DRAFT and not piece.buttons]
        if any(draft.progress is Progress.SENDING for draft in drafts):
            return True  # A crash left it in doubt, which is for delivery to settle.
        if stale := [d for d in drafts if d.message and not self._sender.may_edit(d)]:
            await self._sender.discard(stale[0])
            return False
        for index, words in enumerate(wanted):
            draft = drafts[index] if index < len(drafts) else None
            if draft and self._shown.get(draft.key) == words:
                continue
            if draft and draft.message:
                await self._sender.edit(draft, words)
            else:
                await self._post(words, draft, quoting=index == 0)
            return index == len(wanted) - 1
        return True

    async def _post(self, words: str, unsent: OutboxPiece | None, *, quoting: bool) -> None:
        item = self._guard.item
        draft = OutboxPiece(purpose=Purpose.DRAFT, text=words, appearance=self._appearance)

        def record(tx: Transaction, scope: Scope) -> None:
            outbox = tx.scoped(scope).outbox
            if unsent:
                outbox.drop(unsent.key)
            outbox.add(item, draft)
            outbox.sending(draft.key)

        await self._guard.write_in_scope(record)
        await self._sender.record(draft, await self._sender.send_first(draft, quoting=quoting))
        self._shown[draft.key] = words

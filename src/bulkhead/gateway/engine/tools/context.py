"""The context of a built-in tool. It alone holds the guard, and hands out bound stores."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from datetime import datetime
from typing import TypeVar

from bulkhead.adapters.protocol import Transfers
from bulkhead.gateway.contracts.staff import StaffPost
from bulkhead.gateway.contracts.tools import Bound, History, ToolWrite
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.queries.outbox import OutboxPiece, Purpose
from bulkhead.gateway.db.queries.transcript import Line
from bulkhead.gateway.db.search_index.passages import StoredPassage
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.tools.history import read_history
from bulkhead.gateway.engine.turns import staffing
from bulkhead.gateway.engine.turns.guard import Guard
from bulkhead.gateway.services.permissions.gate import Gate
from bulkhead.gateway.services.prompt.report import Report
from bulkhead.gateway.services.resolution.decide import peek
from bulkhead.gateway.services.resolution.lookups import Presence
from bulkhead.gateway.services.search import Hit, Skip
from bulkhead.routing.decisions import Routed
from bulkhead.routing.envelopes import Address
from bulkhead.routing.roles import account
from bulkhead.routing.scope import Scope

T = TypeVar("T")


def bind(tx: Transaction, scope: Scope) -> Bound:
    return Bound(scope, tx.scoped(scope), tx.tenant(scope.tenant))


class GuardedWrite:
    """Implements `ToolWrite`."""

    def __init__(self, guard: Guard, tool: str, tx: Transaction, scope: Scope, gate: Gate) -> None:
        self._guard, self._tool, self._tx = guard, tool, tx
        self.scope = scope
        self.store = tx.scoped(scope)
        self.tenant = tx.tenant(scope.tenant)
        self.gate = gate

    def lock_tenant(self) -> None:
        self._tx.tenants.begin_edit(self.scope.tenant)

    def note_effect(self, **hashes: str | None) -> None:
        self.store.ledger.note_done(self._guard.item.trace, self._tool, **hashes)

    def upload(self, file: str, name: str) -> bool:
        item = self._guard.item
        if not isinstance(self._guard.runtime.adapter(item.address), Transfers):
            return False
        self.store.outbox.add(item, OutboxPiece(purpose=Purpose.FILE, text=name, file=file))
        if staffing.is_reviewed(self._tx, self._guard.runtime, self.scope):
            self.store.outbox.hold_files(item.turn)
        return True

    def hand_off(self, post: StaffPost) -> None:
        staffing.hand_off(self._tx, self._guard.runtime, self._guard.item, self.scope, post)


class GuardedContext:
    """Implements `ToolContext`."""

    def __init__(
        self, guard: Guard, tool: str, scope: Scope, message: Line, report: Report, page: int
    ) -> None:
        self._guard, self._tool = guard, tool
        self.scope = scope
        self.settings = guard.runtime.settings
        self.trace = guard.item.trace
        self.acting = guard.acting
        self.user = guard.item.user
        self.account = account(guard.item.space, guard.item.user)
        self.message = message
        self.report = report
        self.files = guard.runtime.files
        self.page = page

    async def read(self, work: Callable[[Bound], T]) -> T:
        # Behind the fence too, so that nothing of a stopped turn goes on to a model.
        return await self._guard.write_in_scope(lambda tx, scope: work(bind(tx, scope)))

    async def write(self, work: Callable[[ToolWrite], T]) -> T:
        return await self._guard.write_with_policy(
            lambda tx, scope, gate: work(GuardedWrite(self._guard, self._tool, tx, scope, gate))
        )

    async def find_knowledge(
        self, query: str, collections: Collection[str], limit: int
    ) -> Sequence[StoredPassage]:
        key, search = CompartmentKey.of(self.scope), self._guard.runtime.search
        return await search.find_knowledge(key, query, collections, limit, self.scope.inside)

    async def search(self, query: str, *, limit: int) -> Sequence[Hit]:
        return await self._guard.runtime.search.find(
            self.scope,
            query,
            limit=limit,
            skip=Skip(self.message.session, self.message.turn),
            # Earlier answers may draw on blocks that a consulted profile does not hold.
            only="memories and files" if self.acting.callers else None,
        )

    async def history(self, since: datetime | None, *, in_thread: bool) -> History:
        address, there = await self.here(in_thread=in_thread)
        return await read_history(self._guard, address, there, since, self.scope.history_from)

    async def here(self, *, in_thread: bool) -> tuple[Address, Scope]:
        """On Slack every conversation is a thread, and "here" usually means its channel.

        The channel is given only if the resolver serves it as it serves the thread.
        """
        runtime, item = self._guard.runtime, self._guard.item
        presence = await runtime.lookups(item.address).presence(item.address, item.user)
        if presence.location.answers_in_threads and not in_thread:
            above = Presence(replace(presence.location, thread=None), presence.speaker)
            decision = await runtime.db.read(lambda tx: peek(tx, above))
            if isinstance(decision, Routed) and _served_alike(decision.scope, self.scope):
                return replace(item.address, thread=None), decision.scope
        return item.address, self.scope


def _served_alike(one: Scope, other: Scope) -> bool:
    return (one.compartment.id, one.profile.id) == (other.compartment.id, other.profile.id)

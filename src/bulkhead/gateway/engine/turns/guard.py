"""What every write of a running turn goes through: the fence, and the route resolved again."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from bulkhead.gateway.db.errors import Erased
from bulkhead.gateway.db.queries.inbox import InboxItem, Stage
from bulkhead.gateway.db.unscoped.leases import TakenOver
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.agent.protocol import AwaitsApproval
from bulkhead.gateway.engine.runtime import Runtime
from bulkhead.gateway.engine.turns.acting_profile import ActingProfile
from bulkhead.gateway.engine.turns.rechecking import recheck_turn
from bulkhead.gateway.services.permissions.gate import Gate, gate_of
from bulkhead.gateway.services.resolution.lookups import Presence
from bulkhead.gateway.services.resolution.patience import patiently
from bulkhead.routing.bindings import Profile
from bulkhead.routing.scope import Scope

T = TypeVar("T")

_PATIENCE_SECONDS = 60
"""For a look-up. After that the turn is begun again, and the model is asked again."""


class Interrupted(BaseException):
    """Like a cancellation, it passes through an agent core's `except Exception`."""


class Fenced(Interrupted):
    """The turn was stopped, reset, taken over or erased. It may change nothing more."""


class RouteChanged(Interrupted):
    """The compartment, the epoch or the speaker's admission is no longer the turn's."""


@contextmanager
def ungrouped() -> Iterator[None]:
    """A core's `TaskGroup` wraps an interruption in a group, which nothing above would catch."""
    try:
        yield
    except BaseExceptionGroup as group:
        for kind in (TakenOver, Fenced, RouteChanged, AwaitsApproval):
            if group.subgroup(kind):
                raise kind from None
        raise


@dataclass(frozen=True, slots=True)
class Guard:
    runtime: Runtime
    item: InboxItem
    fence: int
    acting: ActingProfile

    async def write(self, work: Callable[[Transaction], T]) -> T:
        """Run `work` in a transaction, or raise `Fenced`."""

        def checked(tx: Transaction) -> T:
            session = tx.compartment(self.item.compartment).sessions.lock(self.item.session)
            self._check_fence(tx, session.fence)
            return work(tx)

        try:
            return await self.runtime.db.write(checked)
        except Erased:
            raise Fenced from None

    async def write_in_scope(self, work: Callable[[Transaction, Scope], T]) -> T:
        """As `write`, with the scope as it is now. Also raises `RouteChanged`."""
        return await self._resolved(work, self.acting.profile)

    async def write_with_policy(self, work: Callable[[Transaction, Scope, Gate], T]) -> T:
        """As `write_in_scope`, with today's profiles: a persona is pinned, a policy is not."""
        return await self._resolved(lambda tx, scope: work(tx, scope, self.gate(tx, scope)), None)

    async def read_in_scope(self, work: Callable[[Transaction, Scope], T]) -> T:
        """The checks of `write_in_scope`, with no lock."""
        presence = await self.presence()

        def checked(tx: Transaction) -> T:
            store = tx.compartment(self.item.compartment)
            self._check_fence(tx, store.sessions.fence(self.item.session))
            return work(tx, self.scope(tx, presence, self.acting.profile))

        return await self.runtime.db.read(checked)

    async def presence(self) -> Presence:
        item = self.item
        look_up = partial(self.runtime.lookups(item.address).presence, item.address, item.user)
        return await patiently(look_up, _PATIENCE_SECONDS)

    def scope(self, tx: Transaction, presence: Presence, pinned: Profile | None) -> Scope:
        """Resolve again. Raises `RouteChanged`."""
        scope = recheck_turn(tx, presence, self.item, pinned)
        if scope is None:
            raise RouteChanged
        return scope

    def gate(self, tx: Transaction, current: Scope) -> Gate:
        return gate_of(
            tx.tenant(current.tenant),
            tx.scoped(current),
            current,
            self.runtime.tools,
            lent=self.acting.lent,
            scheduled=self.item.schedule is not None,
        )

    async def _resolved(self, work: Callable[[Transaction, Scope], T], pinned: Profile | None) -> T:
        presence = await self.presence()
        return await self.write(lambda tx: work(tx, self.scope(tx, presence, pinned)))

    def _check_fence(self, tx: Transaction, fence: int | None) -> None:
        item = tx.inbox.find(self.item.turn)
        if fence != self.fence or not item or item.halt or item.stage is not Stage.WAITING:
            raise Fenced

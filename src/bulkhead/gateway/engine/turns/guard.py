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
from bulkhead.gateway.services.permissions.gate import Gate, gate_of
from bulkhead.gateway.services.resolution.decide import recheck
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
            item = tx.inbox.get(self.item.turn)
            if session.fence != self.fence or item.halt or item.stage is not Stage.WAITING:
                raise Fenced
            return work(tx)

        try:
            return await self.runtime.db.write(checked)
        except Erased:
            raise Fenced from None

    async def write_in_scope(self, work: Callable[[Transaction, Scope], T]) -> T:
        """As `fenced`, with the scope as it is now. Also raises `RouteChanged`."""
        return await self._resolved(work, self.acting.profile)

    async def write_with_policy(self, work: Callable[[Transaction, Scope, Gate], T]) -> T:
        """As `routed`, with the profiles as they are now: a persona is pinned, a policy is not."""
        return await self._resolved(lambda tx, scope: work(tx, scope, self.gate(tx, scope)), None)

    def gate(self, tx: Transaction, current: Scope) -> Gate:
        return gate_of(tx, current, lent=self.acting.lent, scheduled=self.item.schedule is not None)

    async def _resolved(self, work: Callable[[Transaction, Scope], T], pinned: Profile | None) -> T:
        item = self.item
        look_up = partial(self.runtime.lookups(item.address).presence, item.address, item.user)
        presence = await patiently(look_up, _PATIENCE_SECONDS)

        def checked(tx: Transaction) -> T:
            scope = recheck(tx, presence, item.compartment, item.epoch, pinned)
            if scope is None:
                raise RouteChanged
            return work(tx, scope)

        return await self.write(checked)

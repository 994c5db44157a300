"""Erases what a person left in one compartment, in short steps beside its running turns."""

from collections.abc import Callable, Collection
from functools import partial

from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.queries.inbox import Halt, InboxItem
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.db.unscoped.pacing import write_each
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.operations.erasure.dependents import Dependents
from bulkhead.gateway.operations.erasure.derived import Derived
from bulkhead.gateway.operations.erasure.person import Contributions
from bulkhead.gateway.operations.erasure.winding_down import stop_run
from bulkhead.routing.ids import PersonId


async def erase_contributions(
    db: Database, key: CompartmentKey, persons: Collection[PersonId]
) -> list[InboxItem]:
    """Returns other people's turns that it stopped, because they may have read the person's."""
    stopped: dict[int, InboxItem] = {}

    def trace(tx: Transaction) -> tuple[int, Derived]:
        contributions = Contributions(tx.compartment(key))
        return contributions.first_unsettled_turn(), contributions.trace(persons)

    def take(step: Callable[[Contributions], object], tx: Transaction) -> None:
        contributions = Contributions(tx.compartment(key))
        if derived.has_their_words:
            # A turn that began after the tracing may have been shown what was still there.
            late = contributions.begun_since(unsettled, derived)
            for turn in Dependents(tx.tenant(key.tenant)).open_turns():
                if turn not in stopped and (turn in derived.turns or turn in late.turns):
                    item = stopped[turn] = tx.inbox.get(turn)
                    stop_run(tx, item, item.halt or Halt.STOPPED)
            contributions.erase_derived(late)
        step(contributions)

    unsettled, derived = await db.read(trace)
    steps = Contributions.steps(persons, derived)
    await write_each(db, (partial(take, step) for step in steps))
    return list(stopped.values())

"""The gateway's daily upkeep. What is to go is found by reading, which holds up no writer."""

from datetime import timedelta
from functools import partial

from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.db.unscoped.pacing import write_each
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.operations.erasure import pruning
from bulkhead.gateway.operations.erasure.retention import RetentionPeriods
from bulkhead.gateway.operations.erasure.rows import in_batches

_APART = timedelta(days=1)
_FOUND_AT_ONCE = 1_000


async def prune_if_due(db: Database) -> None:
    if await db.write(lambda tx: tx.notices.take_turn("prune", _APART)):
        await prune(db)


async def prune(db: Database) -> None:
    turn = 0
    while turns := await db.read(partial(pruning.old_turns, after=turn, most=_FOUND_AT_ONCE)):
        await write_each(db, (partial(pruning.prune_turn, each) for each in turns))
        turn = turns[-1].id
    key = ""
    while keys := await db.read(partial(pruning.old_claims, after=key, most=_FOUND_AT_ONCE)):
        await write_each(db, (partial(pruning.prune_claims, batch) for batch in in_batches(keys)))
        key = keys[-1]
    await db.write(lambda tx: tx.notices.forget_old())
    for compartment in await db.read(lambda tx: RetentionPeriods(tx).compartments()):
        if runs := await db.read(partial(pruning.spent_runs, compartment=compartment)):
            await write_each(db, (partial(_delete, compartment, ids) for ids in in_batches(runs)))


def _delete(compartment: CompartmentKey, runs: list[str], tx: Transaction) -> None:
    pruning.delete_runs(tx.handle(compartment.tenant, compartment.id), runs)

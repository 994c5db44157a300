"""Long work in short transactions, so that everybody else's writes come in between.

SQLite has one write lock and no queue for it. Whoever waits gets it only while it is left alone.
"""

import asyncio
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial

from bulkhead.gateway.db.handle import ACTING_AS
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.db.unscoped.transaction import Transaction

HOLD_SECONDS = 0.05

Step = Callable[[Transaction], object]


async def write_while(db: Database, step: Callable[[Transaction], bool]) -> None:
    """Repeat a small step until it returns false. Any step may be the last that is committed."""
    more = True
    while more:
        more, held = await db.write(partial(_for_a_moment, step))
        await asyncio.sleep(held)


async def write_each(db: Database, steps: Iterable[Step]) -> None:
    remaining = iter(steps)

    def take_next(tx: Transaction) -> bool:
        if step := next(remaining, None):
            step(tx)
        return step is not None

    await write_while(db, take_next)


def _for_a_moment(step: Callable[[Transaction], bool], tx: Transaction) -> tuple[bool, float]:
    began = time.monotonic()
    while (more := step(tx)) and time.monotonic() - began < HOLD_SECONDS:
        pass
    return more, time.monotonic() - began


@contextmanager
def long_write(db: Database) -> Iterator[tuple[Transaction, Callable[[], None]]]:
    """Blocks. Gives a transaction, and a function to call wherever it may be committed so far."""
    with db.transaction() as tx:
        connection, began = tx.connection, time.monotonic()

        def let_others_write() -> None:
            nonlocal began
            if time.monotonic() - began < HOLD_SECONDS:
                return
            connection.connection.commit()
            time.sleep(2 * HOLD_SECONDS)
            connection.info.pop(ACTING_AS, None)
            db.backend.begin(connection, read_only=False)
            began = time.monotonic()

        yield tx, let_others_write

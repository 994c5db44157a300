"""The pause after a restore, as the server and `doctor` meet it."""

import asyncio
from contextlib import suppress

import structlog

from bulkhead.adapters.protocol import Check
from bulkhead.gateway.db.errors import StoreUnavailable
from bulkhead.gateway.db.unscoped.database import Database

log = structlog.get_logger()

_POLL_SECONDS = 0.5
_PAUSED = (
    "This install was restored from a backup, and is paused: it answers no message and runs no "
    "schedule. To go on, run `bulkhead restore --resume`."
)


async def is_paused(db: Database) -> bool:
    return await db.read(lambda tx: tx.restores.paused_since()) is not None


async def until_resumed(db: Database) -> None:
    log.warning(_PAUSED)
    while True:
        await asyncio.sleep(_POLL_SECONDS)
        with suppress(StoreUnavailable):
            if not await is_paused(db):
                log.info("resumed")
                return


async def check_pause(db: Database) -> list[Check]:
    return [Check("Restore", False, _PAUSED)] if await is_paused(db) else []

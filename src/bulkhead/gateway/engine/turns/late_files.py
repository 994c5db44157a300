"""Completes a message whose first event did not say whether it has files.

Slack announces a mention twice, in either order, and one of the two can leave the files out.
"""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict

import structlog

from bulkhead.adapters.errors import PlatformError
from bulkhead.adapters.protocol import ListsAttachments
from bulkhead.gateway.db.queries.inbox import InboxItem
from bulkhead.gateway.db.queries.transcript import Line
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.runtime import Runtime
from bulkhead.gateway.engine.turns.guard import Guard
from bulkhead.routing.envelopes import Attachment, Message, file_key

log = structlog.get_logger()

TOO_LATE = (
    "Your files reached me after I had begun, so I did not read them. Please send them again."
)
_WAIT_SECONDS = 2
_LOOK_EVERY_SECONDS = 0.02


async def take_second_event(runtime: Runtime, item: InboxItem, message: Message) -> bool:
    """For a message that is already accepted. False if it has files that came too late."""
    if message.may_lack_files or not message.mentions_bot:
        return True
    if await runtime.db.read(lambda tx: _files_state(tx, item)) is None:
        return True
    was = await runtime.db.write(lambda tx: _complete(tx, item, message.attachments))
    return was != "given up" or not message.attachments


async def await_files(guard: Guard, message: Line) -> None:
    """The second event never comes for the mention that invites the bot, so then we ask."""
    runtime, item = guard.runtime, guard.item
    if message.details.get("files") != "awaited":
        return
    for _ in range(int(_WAIT_SECONDS / _LOOK_EVERY_SECONDS)):
        if await runtime.db.read(lambda tx: _files_state(tx, item)) != "awaited":
            return
        await asyncio.sleep(_LOOK_EVERY_SECONDS)
    adapter, found = runtime.adapter(item.address), None
    if isinstance(adapter, ListsAttachments):
        with suppress(PlatformError):
            found = await adapter.attachments_of(item.address, item.message)
    if found is None:
        log.warning("attachments not known")
    await guard.write(lambda tx: _complete(tx, item, found))


def _files_state(tx: Transaction, item: InboxItem) -> str | None:
    line = tx.compartment(item.compartment).transcript.said_in(item.session, item.turn)
    return line.details.get("files") if line else None


def _complete(tx: Transaction, item: InboxItem, found: Sequence[Attachment] | None) -> str | None:
    """Returns the state that it was in."""
    store = tx.compartment(item.compartment)
    store.sessions.lock(item.session)
    line = store.transcript.said_in(item.session, item.turn)
    if line is None or "files" not in line.details:
        return None
    details = dict(line.details)
    was: str = details.pop("files")
    if found is None:
        details["files"] = "given up"
    elif was == "awaited":
        details["attachments"] = [asdict(each) for each in found]
        for each in found:
            tx.message_locations.note(
                file_key(item.address.key_of(item.message), each.id), item.compartment
            )
    store.transcript.set_details(line.id, details)
    return was

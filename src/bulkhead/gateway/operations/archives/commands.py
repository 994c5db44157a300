"""`export`: a person takes a copy of their own compartment."""

import asyncio
from datetime import timedelta
from io import BytesIO
from typing import Any

from rich.filesize import decimal

from bulkhead.adapters.commands import CommandSpec, Reply
from bulkhead.adapters.errors import PlatformError, Rejected
from bulkhead.adapters.protocol import Transfers
from bulkhead.gateway.base import limits
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Command
from bulkhead.gateway.db.handle import new_id, now
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.commands.call import UnscopedCall, in_scope
from bulkhead.routing.envelopes import Conversation
from bulkhead.routing.ids import CompartmentId
from bulkhead.routing.scope import Scope

_APART = timedelta(minutes=1)
_ASK_THE_OPERATOR = "Whoever runs me can export it for you."


class _Upload(BytesIO):
    """It stops the export as soon as that is too large to send."""

    def __init__(self, limit: int) -> None:
        super().__init__()
        self._limit = limit

    def write(self, data: Any, /) -> int:
        if self.tell() + len(data) > self._limit:
            raise Refusal(
                f"Your export is larger than the {decimal(self._limit)} that I can send here. "
                f"{_ASK_THE_OPERATOR}"
            )
        return super().write(data)


async def export(call: UnscopedCall) -> Reply:
    here, adapter = call.here, call.lookups.adapter
    if here.location.kind is not Conversation.DM:
        raise Refusal("Give `export` in your DM with me. A team’s is for whoever runs me to make.")
    if not isinstance(adapter, Transfers):
        raise Refusal(f"I cannot send files here. {_ASK_THE_OPERATOR}")
    compartment = await in_scope(call, _take_turn)
    content = await asyncio.to_thread(_zipped, call, compartment)
    # It may have taken a while, and they may have been unlinked or suspended meanwhile.
    if await in_scope(call, lambda tx, scope: scope.compartment.id) != compartment:
        raise Refusal("The set-up here changed while I was working, so I have sent nothing.")
    try:
        await adapter.upload(here.address, new_id(), f"bulkhead-{now():%Y-%m-%d}.zip", content)
    except Rejected:
        raise Refusal(f"I may not upload the file here. {_ASK_THE_OPERATOR}") from None
    except PlatformError:
        raise Refusal("I do not know whether the file arrived. If not, ask again.") from None
    return Reply(
        f"I have sent your export here ({decimal(len(content))}). It holds your conversations, "
        "memories and files, and none of your secrets."
    )


def _take_turn(tx: Transaction, scope: Scope) -> CompartmentId:
    if not tx.notices.take_turn(f"export/{scope.compartment.id}/asked", _APART):
        raise Refusal("You asked for an export just now. Please wait a minute.")
    return scope.compartment.id


def _zipped(call: UnscopedCall, compartment: CompartmentId) -> bytes:
    # The shell loads every command, and would wait for the archive's models to be built.
    from bulkhead.gateway.operations.archives.export import record_export, write_archive

    upload = _Upload(call.here.space.traits.upload_bytes or limits.UPLOAD_BYTES)
    record_export(call.db, call.tenant, write_archive(call.db, call.tenant, [compartment], upload))
    return upload.getvalue()


_EXPORT = CommandSpec("export", "In your DM, get a copy of all that is kept for you")

COMMANDS = (Command(_EXPORT, export, chat_only=True),)

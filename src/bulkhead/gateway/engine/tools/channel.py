"""`read_channel`: what admitted people have written in this place, in this epoch."""

from datetime import UTC, datetime

from pydantic import Field

from bulkhead.adapters.errors import PartlyRead, PlatformError
from bulkhead.adapters.protocol import ReadsHistory
from bulkhead.gateway.base import limits
from bulkhead.gateway.base.timetable import local_time, zone_named
from bulkhead.gateway.contracts.tools import Arguments, BadCall, BuiltIn
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.queries.transcript import text_with_quotes
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.tools.context import TurnContext
from bulkhead.gateway.engine.turns.content import read_content
from bulkhead.gateway.services.prompt.quoting import in_quotes, labelled
from bulkhead.routing.envelopes import Address, Message
from bulkhead.routing.scope import Scope

_EARLIEST = datetime(2015, 1, 2, tzinfo=UTC)
"""Discord's ids cannot name an earlier time."""


class ReadChannel(Arguments):
    """Read what people have written in this channel lately, without the replies in its threads."""

    since: datetime | None = Field(None, description="In the speaker's time, as YYYY-MM-DDTHH:MM.")
    in_thread: bool = Field(False, description="True to read this thread in place of its channel.")


async def _read(context: TurnContext, arguments: ReadChannel) -> str:
    runtime, zone = context.guard.runtime, context.message.details.get("zone")
    address, scope = await context.here(in_thread=arguments.in_thread)
    adapter = runtime.adapter(address)
    if not isinstance(adapter, ReadsHistory):
        raise BadCall("This platform has no history to read.")
    asked = arguments.since
    if asked and asked.tzinfo is None:
        asked = asked.replace(tzinfo=zone_named(zone) or UTC)
    since = max(filter(None, [_EARLIEST, asked, scope.history_from, context.scope.history_from]))
    missing = ""
    try:
        try:
            latest = await adapter.read_latest(address, since, limits.CHANNEL_MESSAGES_READ)
        except PartlyRead as partly:
            latest, missing = partly.messages, "later" if address.thread else "earlier"
        lines = await _lines(context, address, scope, [m for m in latest if m.sent_at > since])
    except PlatformError:
        raise BadCall("The platform did not give the history. It may work later.") from None
    if missing:
        lines.insert(0, f"[The platform kept the {missing} messages back. Tell the person so.]")
    elif len(latest) == limits.CHANNEL_MESSAGES_READ:
        lines.insert(0, f"[Only the latest {len(latest)} messages were read.]")
    return "\n".join(lines) or "There are no messages that may be read."


async def _lines(
    context: TurnContext, address: Address, scope: Scope, messages: list[Message]
) -> list[str]:
    runtime, zone = context.guard.runtime, context.message.details.get("zone")
    lookups = runtime.lookups(address)
    here = await lookups.location(address, context.guard.item.user)
    barred = await runtime.db.read(lambda tx: _barred(tx, scope, messages))
    lines = []
    for message in messages:
        # A thread may have a binding of its own, even for what is also sent to its channel.
        is_elsewhere = message.address.thread not in (None, address.thread)
        if is_elsewhere or message.key in barred:
            continue
        speaker = await lookups.speaker(here, message.author)
        if speaker and scope.admit.allows(speaker):
            content = await read_content(lookups, here, message, speaker)
            text = text_with_quotes(content.message.text, {"quotes": content.quotes})
            sent = local_time(message.sent_at, zone)
            lines.append(labelled(f"Message from {in_quotes(speaker.name)}, {sent}", text))
    return lines


def _barred(tx: Transaction, scope: Scope, messages: list[Message]) -> set[str]:
    """No epoch divides a Discord DM, whose person may have written there to another tenant."""
    keys = [message.key for message in messages]
    foreign = tx.copies.kept_only_by_others(keys, CompartmentKey.of(scope))
    return foreign | tx.claims.turned_away(keys) | tx.tombstones.covered(scope, messages)


CHANNEL_TOOLS = {"read_channel": BuiltIn(ReadChannel, _read)}

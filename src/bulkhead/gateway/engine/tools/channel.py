"""`read_channel`: what admitted people have written in this place, in this epoch."""

from datetime import UTC, datetime

from pydantic import Field

from bulkhead.gateway.base import limits
from bulkhead.gateway.base.timetable import local_time, zone_named
from bulkhead.gateway.contracts.tools import Arguments, Content, ToolContext, ToolSpec, always
from bulkhead.gateway.db.tables.handling import No
from bulkhead.gateway.services.prompt.quoting import in_quotes, labelled
from bulkhead.routing.policy import Right


class ReadChannel(Arguments):
    """Read what people have written in this channel lately, without the replies in its threads."""

    since: datetime | None = Field(None, description="In the speaker's time, as YYYY-MM-DDTHH:MM.")
    in_thread: bool = Field(False, description="True to read this thread in place of its channel.")


async def _read(context: ToolContext, arguments: ReadChannel) -> str:
    since, zone = arguments.since, context.message.details.get("zone")
    if since and since.tzinfo is None:
        since = since.replace(tzinfo=zone_named(zone) or UTC)
    history = await context.history(since, in_thread=arguments.in_thread)
    lines = []
    if history.withheld:
        lines += [f"[The platform kept the {history.withheld} messages back. Tell the person so.]"]
    elif history.is_full:
        lines += [f"[Only the latest {limits.CHANNEL_MESSAGES_READ} messages were read.]"]
    for message in history.messages:
        sent = local_time(message.sent_at, zone)
        lines.append(labelled(f"Message from {in_quotes(message.speaker)}, {sent}", message.text))
    return "\n".join(lines) or "There are no messages that may be read."


READ_CHANNEL = ToolSpec(
    name="read_channel",
    arguments=ReadChannel,
    run=_read,
    default_right=Right.DENY,
    offered=always,
    content=Content.UNREPORTED,
    peoples_rows=No("it reads from the platform"),
    probe=lambda targets: [{}],
    has_long_results=True,
)

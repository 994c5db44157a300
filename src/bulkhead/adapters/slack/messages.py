"""Reads one of Slack's message objects, from an event or from history."""

from bulkhead.adapters.slack.installation import Installation
from bulkhead.adapters.slack.text import mentions, opens_with_another, plain
from bulkhead.adapters.slack.wire import Json, time_of
from bulkhead.routing.envelopes import Attachment, Message
from bulkhead.routing.ids import MessageId, UserId, check_ids

_HUMAN_SUBTYPES = (None, "file_share", "thread_broadcast")
_SLACK_ITSELF = ("USLACKBOT", "USLACK")


def is_human(raw: Json, installation: Installation) -> bool:
    """Most bots have no subtype, and Slack's own notices have no `bot_id` either."""
    return (
        raw.get("subtype") in _HUMAN_SUBTYPES
        and not raw.get("bot_id")
        and raw.get("user") not in (None, installation.bot_user, *_SLACK_ITSELF)
    )


def read_message(raw: Json, channel: str, installation: Installation) -> Message | None:
    """`None` unless a person wrote it."""
    if not is_human(raw, installation):
        return None
    ts, text, bot = raw["ts"], raw.get("text") or "", installation.bot_user
    check_ids(ts, raw["user"])
    # Once it has replies, an opening post names itself as its thread.
    thread = None if raw.get("thread_ts") == ts else raw.get("thread_ts")
    return Message(
        address=installation.address(channel, thread),
        id=MessageId(ts),
        author=UserId(raw["user"]),
        text=plain(text, bot),
        sent_at=time_of(ts),
        mentions_bot=mentions(text, bot),
        addresses_other=opens_with_another(text, bot),
        opens_thread=thread is None,
        # A file in a Slack Connect channel can arrive without its name.
        attachments=tuple(
            Attachment(file.get("name") or "file", f"{installation.space.id}/{file.get('id', '')}")
            for file in raw.get("files") or ()
        ),
    )

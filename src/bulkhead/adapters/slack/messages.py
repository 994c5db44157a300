"""Reads one of Slack's message objects, from an event or from history."""

from bulkhead.adapters.grants import Installation
from bulkhead.adapters.slack.shown import files_in, quotes_in, text_of_app
from bulkhead.adapters.slack.text import mentions, opens_with_another, plain
from bulkhead.adapters.slack.wire import Json, time_of
from bulkhead.routing.envelopes import Attachment, Message, Poster
from bulkhead.routing.ids import MessageId, UserId, check_ids

_WRITTEN_SUBTYPES = (None, "file_share", "thread_broadcast", "bot_message")
_SLACK_ITSELF = ("USLACKBOT", "USLACK")


def poster_of(raw: Json, installation: Installation) -> Poster | None:
    """`None` for a notice, such as that somebody has joined."""
    user, subtype = raw.get("user"), raw.get("subtype")
    if subtype not in _WRITTEN_SUBTYPES or not (user or raw.get("bot_id")):
        return None
    if user == installation.bot_user:
        return Poster.BULKHEAD
    # Most bots have no subtype, and Slackbot has no `bot_id` either.
    is_app = raw.get("bot_id") or subtype == "bot_message" or user in _SLACK_ITSELF
    return Poster.APP if is_app else Poster.PERSON


def read_message(raw: Json, channel: str, installation: Installation) -> Message | None:
    """`None` unless a person wrote it."""
    is_persons = poster_of(raw, installation) is Poster.PERSON
    return read_post(raw, channel, installation) if is_persons else None


def read_post(raw: Json, channel: str, installation: Installation) -> Message | None:
    """A person's or an app's."""
    poster = poster_of(raw, installation)
    if poster is None:
        return None
    ts, text, bot = raw["ts"], raw.get("text") or "", installation.bot_user
    author, is_persons = raw.get("user") or raw["bot_id"], poster is Poster.PERSON
    check_ids(ts, author)
    # Once it has replies, an opening post names itself as its thread.
    thread = None if raw.get("thread_ts") == ts else raw.get("thread_ts")
    return Message(
        address=installation.address(channel, thread),
        id=MessageId(ts),
        author=UserId(author),
        text=plain(text, bot) if is_persons else text_of_app(raw, bot),
        sent_at=time_of(ts),
        mentions_bot=is_persons and mentions(text, bot),
        addresses_other=opens_with_another(text, bot),
        opens_thread=thread is None,
        attachments=tuple(_attachment(file, installation) for file in files_in(raw)),
        quotes=quotes_in(raw, bot),
        poster=poster,
        poster_name=raw.get("username") or (raw.get("bot_profile") or {}).get("name") or "",
    )


def _attachment(file: Json, installation: Installation) -> Attachment:
    """A file in a Slack Connect channel can arrive without its name."""
    file_id = file.get("id", "")
    return Attachment(file.get("name") or "file", f"{installation.space.id}/{file_id}", file_id)

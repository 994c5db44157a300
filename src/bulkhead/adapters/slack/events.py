"""Reads an Events API event. Pure: the event and the installation are all it needs."""

from dataclasses import dataclass, replace

from bulkhead.adapters.changes import (
    AccountChanged,
    Change,
    ChannelRenumbered,
    FileDeleted,
    Happening,
    MessageDeleted,
    MessageEdited,
    PlaceChanged,
    SpaceChanged,
)
from bulkhead.adapters.grants import Installation
from bulkhead.adapters.slack.messages import poster_of, read_message, read_post
from bulkhead.adapters.slack.ratings import read_rating
from bulkhead.adapters.slack.wire import Json, time_of
from bulkhead.routing.envelopes import Message, Poster
from bulkhead.routing.ids import ChannelId, MessageId, UserId, check_ids
from bulkhead.routing.places import Place
from bulkhead.routing.suspensions import Cause


@dataclass(frozen=True, slots=True)
class GroupsChanged:
    """Somebody joined or left a user group."""


Event = Message | Change | GroupsChanged

_COPIED = (Poster.PERSON, Poster.APP)
"""Whose posts a compartment may have a copy of."""
_HAPPENINGS = {
    "channel_archive": Happening.ARCHIVED,
    "group_archive": Happening.ARCHIVED,
    "channel_unarchive": Happening.UNARCHIVED,
    "group_unarchive": Happening.UNARCHIVED,
    "channel_deleted": Happening.DELETED,
    "group_deleted": Happening.DELETED,
    "channel_shared": Happening.READERS_CHANGED,
    "channel_unshared": Happening.READERS_CHANGED,
    "member_joined_channel": Happening.JOINED,
}


def read_event(event: Json, installation: Installation) -> Event | None:
    """`None` when there is nothing to do."""
    match event["type"]:
        case "message":
            return _read_message_event(event, installation)
        case "app_mention":
            return _read_mention(event, installation)
        case "reaction_added" | "reaction_removed":
            return read_rating(event, installation)
        case "file_deleted":
            check_ids(event["file_id"])
            return FileDeleted(installation.space, event["file_id"])
        case kind if kind in _HAPPENINGS:
            return PlaceChanged(_place(event["channel"], installation), _HAPPENINGS[kind])
        case "channel_id_changed":
            check_ids(event["new_channel_id"])
            old = _place(event["old_channel_id"], installation)
            return ChannelRenumbered(old, ChannelId(event["new_channel_id"]))
        case "user_change" | "user_profile_changed":
            user = event["user"]
            return AccountChanged(installation.space, UserId(user["id"]), not user.get("deleted"))
        case "subteam_members_changed":
            return GroupsChanged()
        case "app_uninstalled":
            return SpaceChanged(installation.space, Cause.UNINSTALLED)
        case "tokens_revoked" if event["tokens"].get("bot"):
            return SpaceChanged(installation.space, Cause.TOKEN_REVOKED)
    return None


def _read_message_event(event: Json, installation: Installation) -> Event | None:
    channel = event["channel"]
    match event.get("subtype"):
        case "message_changed" if event["message"].get("subtype") == "tombstone":
            # A deleted opening post leaves a stand-in, so that its thread can stay.
            return _read_deletion(event, event["message"]["ts"], installation)
        case "message_changed":
            return _read_edit(event, installation)
        case "message_deleted":
            return _read_deletion(event, event["deleted_ts"], installation)
        case "channel_convert_to_public" | "channel_convert_to_private":
            return PlaceChanged(_place(channel, installation), Happening.READERS_CHANGED)
    return read_message(event, channel, installation)


def _read_mention(event: Json, installation: Installation) -> Message | None:
    """Editing a mention into an old message sends this too."""
    message = read_message(event, event["channel"], installation)
    return message and replace(_as_last_edited(message, event), may_lack_files="files" not in event)


def _read_edit(event: Json, installation: Installation) -> MessageEdited | None:
    raw, previous = event["message"], event.get("previous_message") or {}
    now = read_post(raw, event["channel"], installation)
    if now is None or now.poster not in _COPIED:
        return None
    before = read_post({"ts": now.id} | previous, event["channel"], installation)
    if before and _shown(before) == _shown(now) and before.mentions_bot == now.mentions_bot:
        return None  # Only the count of replies changed, or the like.
    reworded = "edited" in raw and raw.get("text") != previous.get("text")
    return MessageEdited(_as_last_edited(now, raw), reworded)


def _shown(message: Message) -> tuple[object, ...]:
    return message.text, message.quotes, message.attachments


def _read_deletion(event: Json, ts: str, installation: Installation) -> MessageDeleted | None:
    before = event.get("previous_message") or {}
    if before and poster_of(before, installation) not in _COPIED:
        return None
    check_ids(ts)
    address = installation.address(event["channel"], before.get("thread_ts"))
    return MessageDeleted(address, MessageId(ts))


def _as_last_edited(message: Message, raw: Json) -> Message:
    return replace(message, sent_at=time_of(raw["edited"]["ts"])) if "edited" in raw else message


def _place(channel: str, installation: Installation) -> Place:
    return Place.of_channel(installation.space, ChannelId(channel))

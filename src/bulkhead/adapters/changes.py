"""Things that happen on a platform, other than a new message or a command."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from bulkhead.routing.envelopes import Address, Message
from bulkhead.routing.ids import CategoryId, ChannelId, MessageId, UserId
from bulkhead.routing.places import Place, Space
from bulkhead.routing.suspensions import Cause


@dataclass(frozen=True, slots=True)
class MessageEdited:
    """A person's or an app's message now shows something else."""

    message: Message
    """As it now reads, with the time of the edit as `sent_at`."""
    reworded: bool = True
    """False if only what comes with the text changed, as when a file is removed."""


@dataclass(frozen=True, slots=True)
class MessageDeleted:
    address: Address
    id: MessageId


@dataclass(frozen=True, slots=True)
class FileDeleted:
    """It is gone from every message that had it."""

    space: Space
    id: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Rated:
    """Somebody put a thumb on what may be one of the bot's posts, or took it off."""

    address: Address
    post: MessageId
    user: UserId
    is_good: bool
    is_withdrawn: bool = False


class Happening(StrEnum):
    ARCHIVED = "archived"
    UNARCHIVED = "unarchived"
    DELETED = "deleted"
    READERS_CHANGED = "readers_changed"
    """Shared, unshared, or made public or private. `Adapter.locate` has the new state."""
    JOINED = "joined"
    """It has a new member, and is as private or as shared as it was."""


@dataclass(frozen=True, slots=True)
class PlaceChanged:
    place: Place
    what: Happening


@dataclass(frozen=True, slots=True)
class ChannelPlaced:
    """It is new, or has been dragged to another category."""

    place: Place
    category: CategoryId | None
    moved_at: datetime | None
    """`None` for a new one."""


@dataclass(frozen=True, slots=True)
class ChannelRenumbered:
    """Slack gives a private channel a new id when it is first shared."""

    place: Place
    new_id: ChannelId


@dataclass(frozen=True, slots=True)
class AccountChanged:
    space: Space
    user: UserId
    active: bool
    """False once it is deactivated, or has left the space."""


@dataclass(frozen=True, slots=True)
class SpaceChanged:
    """The bot has lost its way into a space, or has it again. An outage is neither."""

    space: Space
    lost: Cause | None


Change = (
    MessageEdited
    | MessageDeleted
    | FileDeleted
    | Rated
    | PlaceChanged
    | ChannelPlaced
    | ChannelRenumbered
    | AccountChanged
    | SpaceChanged
)

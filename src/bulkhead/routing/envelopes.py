"""What every platform's message becomes: who said what, where, and who can read it."""

from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum

from bulkhead.routing.ids import (
    CategoryId,
    ChannelId,
    MessageId,
    Platform,
    RoleId,
    SpaceId,
    ThreadId,
    UserId,
    check_ids,
)
from bulkhead.routing.places import Place, Space
from bulkhead.routing.platforms import TRAITS


@dataclass(frozen=True, slots=True)
class Address:
    """A conversation as the platform names it: enough to look it up and to post there.

    It is a clue and never a route. Discord names a thread by its own id alone, so there `channel`
    may be a thread and `thread` is always empty. A Discord DM has no `space`.
    """

    platform: Platform
    space: SpaceId | None
    channel: ChannelId
    thread: ThreadId | None = None

    def __post_init__(self) -> None:
        check_ids(self.space, self.channel, self.thread)

    def __str__(self) -> str:
        return f"{self.platform}/{self.space or ''}/{self.channel}/{self.thread or ''}"

    @classmethod
    def parse(cls, text: str) -> "Address":
        platform, space, channel, thread = text.split("/")
        return cls(
            Platform(platform), SpaceId(space) or None, ChannelId(channel), ThreadId(thread) or None
        )

    @classmethod
    def of(cls, place: Place) -> "Address":
        """Of a channel or a thread."""
        space = place.space
        if place.thread and space.traits.threads_are_channels:
            return cls(space.platform, space.id, ChannelId(place.thread))
        assert place.channel
        return cls(space.platform, space.id, place.channel, place.thread)

    def key_of(self, message: MessageId) -> str:
        """Names one message, however many events describe it."""
        check_ids(message)
        return f"{self.platform}/{self.space or ''}/{self.channel}/{message}"


def key_prefix(channel: Place) -> str:
    """How the addresses in a channel, and the keys of its messages, all begin."""
    return f"{channel.space.platform}/{channel.space.id}/{channel.channel}"


def file_key(message_key: str, file: str) -> str:
    """Names an attachment in its space, since the event of its deletion names no channel."""
    platform, space, *_ = message_key.split("/")
    return f"{platform}/{space}//{file}"


class Conversation(StrEnum):
    CHANNEL = "channel"
    DM = "dm"
    GROUP_DM = "group_dm"
    CATEGORY = "category"
    """Holds channels and no messages. It is only ever looked up for `bind`."""
    UNKNOWN = "unknown"


class Audience(StrEnum):
    """Who can read a place. `MEMBERS` includes the space's guests."""

    OWNER = "owner"
    MEMBERS = "members"
    EXTERNAL = "external"


@dataclass(frozen=True, slots=True)
class Readers:
    audience: Audience
    private: bool = False

    def wider_than(self, earlier: "Readers") -> bool:
        now_shared = self.audience is Audience.EXTERNAL and earlier.audience is not self.audience
        now_public = earlier.private and not self.private
        return now_shared or now_public


@dataclass(frozen=True, slots=True, kw_only=True)
class Location:
    """What the platform itself says about an address."""

    space: Space | None
    kind: Conversation
    channel: ChannelId
    """For a thread, its parent."""
    readers: Readers
    """The channel's, also when this is a thread."""
    category: CategoryId | None = None
    thread: ThreadId | None = None
    private_thread: bool = False
    name: str = ""
    """The channel's."""
    answers_in_threads: bool = False
    """Whether an answer to a top-level message opens a thread under it."""
    viewers: frozenset[str] = frozenset()
    """On Discord, the roles and people who can see it, other than the bot and administrators."""
    has_guests: bool | None = False
    """On Slack, whether a guest is in it. `None` if that could not be learnt."""

    @property
    def chain(self) -> tuple[Place, ...]:
        """The places whose bindings can apply here, nearest first."""
        if self.space is None or self.kind in (Conversation.UNKNOWN, Conversation.CATEGORY):
            return ()
        if self.kind is Conversation.DM:
            return (Place.dms(self.space),)
        places = [Place.of_channel(self.space, self.channel)]
        if self.kind is Conversation.GROUP_DM:
            return tuple(places)
        if self.thread:
            places.insert(0, Place.of_thread(self.space, self.channel, self.thread))
        if self.category:
            places.append(Place.of_category(self.space, self.category))
        return (*places, Place.whole(self.space))


class Standing(StrEnum):
    MEMBER = "member"
    GUEST = "guest"
    EXTERNAL = "external"
    """From another organisation, in a shared channel."""
    SUSPENDED = "suspended"
    """Deactivated, or not in the space at all."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Speaker:
    """What the platform says about a person in one space."""

    id: UserId
    name: str
    """Chosen by the person, so never to be trusted."""
    standing: Standing
    is_platform_admin: bool = False
    roles: frozenset[RoleId] = frozenset()
    zone: str | None = None
    """Their time zone, on a platform that knows it."""
    roles_unknown: str = ""
    """Why, if `roles` needs a look-up of its own that failed or was not made."""


@dataclass(frozen=True, slots=True)
class Attachment:
    name: str
    """A label that its sender chose, and never a path."""
    handle: str = ""
    """What the adapter needs to download it."""
    id: str = ""
    """The platform's, by which its removal is known."""


@dataclass(frozen=True, slots=True)
class Quote:
    """What a message shows beside its typed text: a forward, a table, an embed or a poll."""

    origin: str
    """What it is, such as "a forwarded message by Ann". It may hold names that people chose."""
    text: str


class Poster(StrEnum):
    PERSON = "person"
    APP = "app"
    """Another bot, or a webhook."""
    BULKHEAD = "bulkhead"


@dataclass(frozen=True, slots=True, kw_only=True)
class Message:
    """A message, as read from the event alone.

    In `text` the bot's own mention is removed, and others read `<@USER>`, `<@&ROLE>` or
    `<#CHANNEL>` on every platform.
    """

    address: Address
    id: MessageId
    author: UserId
    text: str
    sent_at: datetime
    mentions_bot: bool = False
    addresses_other: bool = False
    """It opens with somebody else's mention, or replies to somebody else."""
    opens_thread: bool = False
    attachments: tuple[Attachment, ...] = ()
    quotes: tuple[Quote, ...] = ()
    replied_to: "Message | None" = None
    """As the event gave it. Whether it may be read is for the gateway to decide."""
    may_lack_files: bool = False
    """It was read from an event that can leave them out, as Slack's `app_mention` does."""
    poster: Poster = Poster.PERSON
    """Only a person's starts a turn. Others are read as a thread's opening, or if replied to."""
    poster_name: str = ""
    """As the event gave it. No look-up gives an app's."""

    @property
    def key(self) -> str:
        return self.address.key_of(self.id)

    @property
    def is_blank(self) -> bool:
        return not (self.text or self.quotes or self.attachments)


@dataclass(frozen=True, slots=True)
class Envelope:
    """A message with its look-ups. One that failed, or is still to be made, is `None`."""

    message: Message
    location: Location | None = None
    speaker: Speaker | None = None

    @property
    def starts_thread(self) -> bool:
        """Whether its answer will open a thread under it."""
        here = self.location
        return here is not None and here.answers_in_threads and here.thread is None

    @property
    def answer_address(self) -> Address:
        address = self.message.address
        if not self.starts_thread:
            return address
        if TRAITS[address.platform].threads_are_channels:
            return replace(address, channel=ChannelId(self.message.id))
        return replace(address, thread=ThreadId(self.message.id))

    @property
    def answer_location(self) -> Location | None:
        """A message that starts a thread is routed as that thread, so both share a session."""
        if self.location and self.starts_thread:
            return replace(self.location, thread=ThreadId(self.message.id))
        return self.location

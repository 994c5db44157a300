"""Spaces and the places in them, with the one way to write each down."""

from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache
from typing import Self

from bulkhead.routing.ids import (
    CategoryId,
    ChannelId,
    MalformedId,
    Platform,
    SpaceId,
    ThreadId,
    check_ids,
)
from bulkhead.routing.platforms import TRAITS, Traits

_DMS = "dms"
_CATEGORY = "category:"


@dataclass(frozen=True, slots=True)
class Space:
    """A Slack workspace or a Discord server, written `slack:T0001`."""

    platform: Platform
    id: SpaceId

    def __post_init__(self) -> None:
        check_ids(self.id)

    def __str__(self) -> str:
        return f"{self.platform}:{self.id}"

    @property
    def traits(self) -> Traits:
        return TRAITS[self.platform]

    @classmethod
    @lru_cache(maxsize=1024)  # Every stored place and compartment names one of a few spaces.
    def parse(cls, text: str) -> Self:
        platform, _, space_id = text.partition(":")
        if platform not in list(Platform) or not space_id:
            raise MalformedId(f"{text!r} is not a space: write slack:TEAM_ID or discord:SERVER_ID")
        return cls(Platform(platform), SpaceId(space_id))


class PlaceKind(StrEnum):
    SPACE = "space"
    DMS = "dms"
    CATEGORY = "category"
    CHANNEL = "channel"
    THREAD = "thread"


@dataclass(frozen=True, slots=True)
class Place:
    """Somewhere a binding can be. Build one with the class methods."""

    space: Space
    kind: PlaceKind
    category: CategoryId | None = None
    channel: ChannelId | None = None
    thread: ThreadId | None = None

    def __post_init__(self) -> None:
        check_ids(self.category, self.channel, self.thread)
        if self.channel == _DMS:
            raise MalformedId(f"{_DMS!r} is not a channel's id")

    @classmethod
    def whole(cls, space: Space) -> Self:
        return cls(space, PlaceKind.SPACE)

    @classmethod
    def dms(cls, space: Space) -> Self:
        return cls(space, PlaceKind.DMS)

    @classmethod
    def of_category(cls, space: Space, category: CategoryId) -> Self:
        return cls(space, PlaceKind.CATEGORY, category=category)

    @classmethod
    def of_channel(cls, space: Space, channel: ChannelId) -> Self:
        return cls(space, PlaceKind.CHANNEL, channel=channel)

    @classmethod
    def of_thread(cls, space: Space, channel: ChannelId, thread: ThreadId) -> Self:
        return cls(space, PlaceKind.THREAD, channel=channel, thread=thread)

    @property
    def is_wide(self) -> bool:
        """Whether it covers many channels."""
        return self.kind in (PlaceKind.SPACE, PlaceKind.CATEGORY)

    @property
    def without_thread(self) -> "Place":
        """A thread's channel. Any other place is its own."""
        if self.kind is PlaceKind.THREAD:
            return replace(self, kind=PlaceKind.CHANNEL, thread=None)
        return self

    def __str__(self) -> str:
        match self.kind:
            case PlaceKind.SPACE:
                return str(self.space)
            case PlaceKind.DMS:
                return f"{self.space}/{_DMS}"
            case PlaceKind.CATEGORY:
                return f"{self.space}/{_CATEGORY}{self.category}"
            case PlaceKind.CHANNEL:
                return f"{self.space}/{self.channel}"
            case PlaceKind.THREAD:
                return f"{self.space}/{self.channel}/{self.thread}"

    @classmethod
    def parse(cls, text: str) -> Self:
        """The inverse of `str`. Raises `MalformedId`."""
        head, *path = text.split("/")
        space = Space.parse(head)
        match path:
            case []:
                return cls.whole(space)
            case [name] if name == _DMS:
                return cls.dms(space)
            case [name] if name.startswith(_CATEGORY):
                return cls.of_category(space, CategoryId(name.removeprefix(_CATEGORY)))
            case [channel]:
                return cls.of_channel(space, ChannelId(channel))
            case [channel, thread]:
                return cls.of_thread(space, ChannelId(channel), ThreadId(thread))
        raise MalformedId(
            f"{text!r} is not a place: write SPACE, SPACE/dms, SPACE/category:ID, "
            "SPACE/CHANNEL or SPACE/CHANNEL/THREAD"
        )

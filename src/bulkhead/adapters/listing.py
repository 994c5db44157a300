"""The optional capability of listing a space's channels."""

from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from bulkhead.routing.envelopes import Readers
from bulkhead.routing.places import Place, Space


@dataclass(frozen=True, slots=True)
class Category:
    place: Place
    name: str


@dataclass(frozen=True, slots=True, kw_only=True)
class ListedChannel:
    """For showing to an admin. It may be a minute old, so nothing is routed by it."""

    place: Place
    name: str
    """People chose it, and a private channel's is known only to its members."""
    readers: Readers
    category: Category | None = None
    joined: bool = True
    """False for a public Slack channel to which nobody has added the bot."""

    @property
    def chain(self) -> tuple[Place, ...]:
        """The places whose bindings can apply to it, nearest first."""
        category = [self.category.place] if self.category else []
        return (self.place, *category, Place.whole(self.place.space))


@dataclass(frozen=True, slots=True)
class ListedSpace:
    space: Space
    name: str
    channels: list[ListedChannel]


@runtime_checkable
class ListsChannels(Protocol):
    async def channels(self, space: Space) -> list[ListedChannel]:
        """Those that the bot can see, with no DMs, threads or archived ones.

        Empty for a space that the bot is not in. Raises `LookupFailed`.
        """

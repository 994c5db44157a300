"""What places are called. Names come from the platforms, and every page works without them."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from bulkhead.adapters.errors import LookupFailed
from bulkhead.adapters.listing import ListedChannel, ListsChannels
from bulkhead.routing.places import Place, PlaceKind, Space

if TYPE_CHECKING:  # A visit holds the trees, which hold names.
    from bulkhead.gateway.contracts.pages import Visit

_PATIENCE_SECONDS = 2


@dataclass(frozen=True, slots=True)
class Names:
    """Called with a place, it gives its name."""

    spaces: list[Space]
    """Those that the viewer administers."""
    unlisted: list[Space]
    """Those whose platform did not say what channels they have."""
    channels: Mapping[Place, ListedChannel]
    _shown: Mapping[Place, str]

    def __call__(self, place: Place) -> str:
        if place.kind is PlaceKind.THREAD:
            return f"{self(place.without_thread)} › {self.short(place)}"
        return self.short(place)

    def short(self, place: Place) -> str:
        match place.kind:
            case PlaceKind.SPACE:
                return str(place)
            case PlaceKind.DMS:
                return "Direct messages"
            case PlaceKind.CATEGORY:
                return self._shown.get(place) or f"Category {place.category}"
            case PlaceKind.CHANNEL:
                return f"#{self._shown.get(place) or place.channel}"
            case PlaceKind.THREAD:
                return f"Thread {place.thread}"


async def names_for(visit: "Visit") -> Names:
    """Chat names a private channel to its members alone, so here it goes by its id."""
    viewer = visit.viewer
    enrolled = await visit.db.read(lambda tx: tx.tenants.spaces(viewer.tenant.id))
    spaces = [space for space in enrolled if viewer.confined_to in (None, space)]
    listings = await asyncio.gather(*(_listing(visit, space) for space in spaces))
    channels = {channel.place: channel for listing in listings for channel in listing or ()}
    public = [channel for channel in channels.values() if not channel.readers.private]
    shown = {channel.place: channel.name for channel in public}
    shown |= {each.category.place: each.category.name for each in public if each.category}
    unlisted = [space for space, listing in zip(spaces, listings, strict=True) if listing is None]
    return Names(spaces, unlisted, channels, shown)


async def _listing(visit: "Visit", space: Space) -> list[ListedChannel] | None:
    adapter = visit.runtime.adapters.get(space.platform)
    if not isinstance(adapter, ListsChannels):
        return None
    try:
        async with asyncio.timeout(_PATIENCE_SECONDS):
            return await adapter.channels(space)
    except (LookupFailed, TimeoutError):
        return None

"""What places are called. Names come from the platforms, and every page works without them."""

from collections.abc import Mapping
from dataclasses import dataclass

from bulkhead.adapters.listing import ListedChannel
from bulkhead.routing.places import Place, PlaceKind, Space


@dataclass(frozen=True, slots=True)
class PlaceNames:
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

"""A place that a command names, with each that it could inherit from."""

from dataclasses import dataclass

from bulkhead.gateway.db.stores import TenantStore
from bulkhead.routing.envelopes import Address, Conversation, Location
from bulkhead.routing.places import Place, PlaceKind

WORDS = ("here", "channel", "category", "space", "dms")


@dataclass(frozen=True, slots=True)
class PlaceArgument:
    chain: tuple[Place, ...]
    """The place, then each that it could inherit from."""
    address: Address | None = None
    location: Location | None = None
    """Both are set for a channel or a thread that the platform was asked about."""

    @property
    def place(self) -> Place:
        return self.chain[0]

    @property
    def is_hidden(self) -> bool:
        """Whether the platform would not tell the bot what it is."""
        return self.location is not None and self.location.kind is Conversation.UNKNOWN


def chain_on_record(store: TenantStore, place: Place) -> tuple[Place, ...]:
    """With no platform to ask, a channel's category is the one that its last message had."""
    if place.kind in (PlaceKind.SPACE, PlaceKind.DMS):
        return (place,)
    whole, channel = Place.whole(place.space), place.without_thread
    if place.kind is PlaceKind.CATEGORY:
        return (place, whole)
    last = store.decisions.latest(channel)
    wider = [link.place for link in last.chain if link.place.is_wide] if last else [whole]
    return (*dict.fromkeys([place, channel]), *wider)

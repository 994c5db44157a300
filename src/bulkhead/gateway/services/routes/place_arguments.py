"""Works out which place a command's `place` option means."""

import re
from dataclasses import dataclass, replace

from bulkhead.adapters.commands import Option
from bulkhead.adapters.markdown import code
from bulkhead.adapters.protocol import Adapter
from bulkhead.adapters.wording import clip, did_you_mean
from bulkhead.gateway.base.quotes import unquoted
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call, Chat
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.services.routes.written_places import read_place
from bulkhead.routing.envelopes import Address, Conversation, Location
from bulkhead.routing.ids import CategoryId, ChannelId, MalformedId
from bulkhead.routing.places import Place, PlaceKind, Space

WORDS = ("here", "channel", "category", "space", "dms")
PLACE = Option(
    "place",
    "`here` (the default), a #channel, `channel`, `category`, `space` or `dms`",
    completes=True,
)

_CHANNEL = re.compile(r"<#([\w.-]{1,32})>|([A-Z0-9]{5,32})", re.ASCII)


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


async def find_spot(call: Call) -> PlaceArgument:
    typed = call.values.get("place", "")
    if call.chat is None:
        return await _written_spot(call, typed)
    chat, here = call.chat, call.chat.location
    word = unquoted(typed).casefold() or "here"
    if word == "here":
        return _spot_at(chat.space, chat.address, here)
    if word == "space":
        return PlaceArgument((Place.whole(chat.space),))
    if word == "dms":
        return PlaceArgument((Place.dms(chat.space),))
    if word == "category":
        if here.category is None:
            raise Refusal("This place is in no category.")
        return PlaceArgument(
            (Place.of_category(chat.space, here.category), Place.whole(chat.space))
        )
    if word == "channel":
        return await _channel_spot(chat, here.channel)
    if named := _CHANNEL.fullmatch(typed):
        return await _channel_spot(chat, ChannelId(named[1] or named[2]))
    raise Refusal(
        f"I do not know the place {code(clip(typed, 60))}.{did_you_mean(word, WORDS)} "
        "For a channel, type # and pick it from the list, or give its id."
    )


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


async def _written_spot(call: Call, typed: str) -> PlaceArgument:
    if not typed:
        raise Refusal("Name the place, as in `slack:T0001/C0001`.")
    try:
        place = read_place(typed)
    except MalformedId as error:
        raise Refusal(f"{error}.") from None
    spaces = await call.db.read(lambda tx: tx.tenants.spaces(call.tenant.id))
    if place.space not in spaces or call.confined_to not in (None, place.space):
        if call.confined_to:
            raise Refusal(f"You can change only the places of `{call.confined_to}`.")
        raise Refusal(f"`{place.space}` is not a space of tenant `{call.tenant.name}`.")
    adapter = call.console.runtime.adapters.get(place.space.platform) if call.console else None
    if adapter and place.channel:
        return await _located_spot(adapter, place)
    return PlaceArgument(
        await call.db.read(lambda tx: chain_on_record(tx.tenant(call.tenant.id), place))
    )


async def _channel_spot(chat: Chat, channel: ChannelId) -> PlaceArgument:
    address = Address(chat.space.platform, chat.space.id, channel)
    return await _spot_asked(chat.lookups.adapter, chat.space, address)


async def _located_spot(adapter: Adapter, place: Place) -> PlaceArgument:
    assert place.channel
    space = place.space
    address = Address(space.platform, space.id, place.channel, place.thread)
    if place.thread and space.traits.threads_are_channels:
        address = Address(space.platform, space.id, ChannelId(place.thread))
    spot = await _spot_asked(adapter, space, address)
    if spot.is_hidden:
        return replace(spot, chain=(place,))
    if spot.place != place:
        raise Refusal("I cannot find that channel here.")
    return spot


async def _spot_asked(adapter: Adapter, space: Space, address: Address) -> PlaceArgument:
    found = await adapter.locate(address, fresh=True)
    if found.kind is Conversation.DM:
        raise Refusal("DMs are bound all together, with `place=dms`.")
    if found.kind is not Conversation.UNKNOWN and found.space != space:
        raise Refusal("I cannot find that channel here.")
    return _spot_at(space, address, found)


def _spot_at(space: Space, address: Address, found: Location) -> PlaceArgument:
    if found.kind is Conversation.DM:
        return PlaceArgument(found.chain)
    if found.kind is Conversation.CATEGORY:
        category = Place.of_category(space, CategoryId(address.channel))
        return PlaceArgument((category, Place.whole(space)))
    return PlaceArgument(found.chain or (Place.of_channel(space, address.channel),), address, found)

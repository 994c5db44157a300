"""Works out which place a command's `place` option means."""

import re
from collections.abc import Mapping
from dataclasses import replace

from bulkhead.adapters.markdown import code
from bulkhead.adapters.protocol import Adapter
from bulkhead.adapters.wording import clip, did_you_mean
from bulkhead.gateway.base.quotes import unquoted
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call, Chat
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.services.routes.place_arguments import WORDS, PlaceArgument, chain_on_record
from bulkhead.gateway.services.routes.written_places import read_place
from bulkhead.routing.envelopes import Address, Conversation, Location
from bulkhead.routing.ids import CategoryId, ChannelId, MalformedId, Platform
from bulkhead.routing.places import Place, Space

Adapters = Mapping[Platform, Adapter]

_CHANNEL = re.compile(r"<#([\w.-]{1,32})>|([A-Z0-9]{5,32})", re.ASCII)


async def find_place(call: Call, db: Database, adapters: Adapters) -> PlaceArgument:
    typed = call.values.get("place", "")
    if call.chat is None:
        return await _written(call, db, adapters, typed)
    chat, here = call.chat, call.chat.location
    word = unquoted(typed).casefold() or "here"
    if word == "here":
        return _at(chat.space, chat.address, here)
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
        return await _channel(adapters, chat, here.channel)
    if named := _CHANNEL.fullmatch(typed):
        return await _channel(adapters, chat, ChannelId(named[1] or named[2]))
    raise Refusal(
        f"I do not know the place {code(clip(typed, 60))}.{did_you_mean(word, WORDS)} "
        "For a channel, type # and pick it from the list, or give its id."
    )


async def _written(call: Call, db: Database, adapters: Adapters, typed: str) -> PlaceArgument:
    if not typed:
        raise Refusal("Name the place, as in `slack:T0001/C0001`.")
    try:
        place = read_place(typed)
    except MalformedId as error:
        raise Refusal(f"{error}.") from None
    spaces = await db.read(lambda tx: tx.tenants.spaces(call.tenant.id))
    if place.space not in spaces or call.confined_to not in (None, place.space):
        if call.confined_to:
            raise Refusal(f"You can change only the places of `{call.confined_to}`.")
        raise Refusal(f"`{place.space}` is not a space of tenant `{call.tenant.name}`.")
    adapter = adapters.get(place.space.platform)
    if adapter and place.channel:
        return await _located(adapter, place)
    return PlaceArgument(
        await db.read(lambda tx: chain_on_record(tx.tenant(call.tenant.id), place))
    )


async def _channel(adapters: Adapters, chat: Chat, channel: ChannelId) -> PlaceArgument:
    address = Address(chat.space.platform, chat.space.id, channel)
    return await _looked_up(adapters[address.platform], chat.space, address)


async def _located(adapter: Adapter, place: Place) -> PlaceArgument:
    assert place.channel
    space = place.space
    address = Address(space.platform, space.id, place.channel, place.thread)
    if place.thread and space.traits.threads_are_channels:
        address = Address(space.platform, space.id, ChannelId(place.thread))
    found = await _looked_up(adapter, space, address)
    if found.is_hidden:
        return replace(found, chain=(place,))
    if found.place != place:
        raise Refusal("I cannot find that channel here.")
    return found


async def _looked_up(adapter: Adapter, space: Space, address: Address) -> PlaceArgument:
    found = await adapter.locate(address, fresh=True)
    if found.kind is Conversation.DM:
        raise Refusal("DMs are bound all together, with `place=dms`.")
    if found.kind is not Conversation.UNKNOWN and found.space != space:
        raise Refusal("I cannot find that channel here.")
    return _at(space, address, found)


def _at(space: Space, address: Address, found: Location) -> PlaceArgument:
    if found.kind is Conversation.DM:
        return PlaceArgument(found.chain)
    if found.kind is Conversation.CATEGORY:
        category = Place.of_category(space, CategoryId(address.channel))
        return PlaceArgument((category, Place.whole(space)))
    return PlaceArgument(found.chain or (Place.of_channel(space, address.channel),), address, found)

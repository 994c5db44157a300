"""Puts channels' names in place of their ids, where the people present may know them."""

import re
from contextlib import suppress

from bulkhead.adapters.errors import LookupFailed
from bulkhead.gateway.services.resolution.lookups import Lookups
from bulkhead.routing.envelopes import Address, Audience, Location, Speaker, Standing
from bulkhead.routing.ids import ChannelId

_CHANNEL = re.compile(r"<#([A-Za-z0-9]{1,64})>")
_CHANNELS_NAMED = 10
_UNNAMED = "(another channel)"


async def with_channel_names(
    lookups: Lookups, here: Location, writer: Speaker | None, text: str
) -> str:
    """Anybody can type an id, and a name can give away a client or a project."""
    is_guest = writer is not None and writer.standing is not Standing.MEMBER
    among_members = not is_guest and here.readers.audience is not Audience.EXTERNAL
    names = {}
    for channel in list(dict.fromkeys(_CHANNEL.findall(text)))[:_CHANNELS_NAMED]:
        if channel == here.channel and here.name:
            names[channel] = f"#{here.name}"
        elif among_members and here.space:
            with suppress(LookupFailed):
                address = Address(here.space.platform, here.space.id, ChannelId(channel))
                names[channel] = _name(await lookups.adapter.locate(address), here)
    return _CHANNEL.sub(lambda mention: names.get(mention[1], _UNNAMED), text)


def _name(there: Location, here: Location) -> str:
    if not there.name or (there.readers.private and there.channel != here.channel):
        return _UNNAMED
    return f"a thread in #{there.name}" if there.thread else f"#{there.name}"

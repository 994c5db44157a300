"""Which place a command's `place` option means, once the platform has been asked."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.engine.commands.places import find_place
from bulkhead.routing.envelopes import Address, Conversation, Location
from bulkhead.routing.places import Space
from tests.routing.support import (
    CATEGORY,
    CHANNEL,
    DMS,
    GUILD,
    IN_CHANNEL,
    IN_DM,
    IN_THREAD,
    SPACE,
    TENANT,
    THREAD,
)

ELSEWHERE = replace(IN_CHANNEL, space=Space.parse("discord:2"), channel="200")
PLACES = {"100": IN_CHANNEL, "101": IN_THREAD, "7": IN_DM, "200": ELSEWHERE}


class Platform:
    async def locate(self, address, *, fresh):
        hidden = Location(
            space=GUILD,
            kind=Conversation.UNKNOWN,
            channel=address.channel,
            readers=IN_CHANNEL.readers,
        )
        return PLACES.get(address.channel, hidden)


class TenantsSpaces:
    async def read(self, work):
        return [GUILD]


async def meant(typed, here=None):
    """With no `here`, it was typed in the console."""
    chat = here and SimpleNamespace(
        space=GUILD, location=here, address=Address(GUILD.platform, GUILD.id, here.channel)
    )
    call = SimpleNamespace(values={"place": typed}, chat=chat, tenant=TENANT, confined_to=None)
    return await find_place(call, TenantsSpaces(), {GUILD.platform: Platform()})


async def test_another_servers_channel_cannot_be_named():
    assert (await meant("<#100>", IN_DM)).chain == (CHANNEL, CATEGORY, SPACE)

    with pytest.raises(Refusal, match="cannot find that channel"):
        await meant("<#200>", IN_CHANNEL)
    with pytest.raises(Refusal, match="cannot find that channel"):
        await meant("discord:1/200")


async def test_one_dm_is_never_a_place_of_its_own():
    assert (await meant("here", IN_DM)).chain == (DMS,)

    with pytest.raises(Refusal, match="place=dms"):
        await meant("<#7>", IN_CHANNEL)


async def test_a_thread_must_be_written_under_its_own_channel():
    assert (await meant("discord:1/100/101")).chain == (THREAD, CHANNEL, CATEGORY, SPACE)

    with pytest.raises(Refusal, match="cannot find that channel"):
        await meant("discord:1/300/101")


async def test_a_thread_that_the_bot_cannot_see_is_taken_as_written_and_inherits_nothing():
    found = await meant("discord:1/100/102")

    assert found.is_hidden and found.chain == (replace(THREAD, thread="102"),)

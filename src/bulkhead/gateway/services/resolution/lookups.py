"""Asks a platform where an address is and who a person is."""

import hashlib
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace

from bulkhead.adapters.errors import LookupFailed
from bulkhead.adapters.groupings import ListsGroups
from bulkhead.adapters.protocol import Adapter
from bulkhead.gateway.db.handle import now
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.services.resolution.departures import note_look_up
from bulkhead.gateway.services.resolution.groups import (
    NOT_LOOKED_UP,
    GroupUse,
    can_have_groups,
    names_groups,
)
from bulkhead.routing.envelopes import Address, Conversation, Location, Speaker, Standing
from bulkhead.routing.ids import UserId
from bulkhead.routing.places import Space
from bulkhead.routing.resolve import choose_home

_MENTION = re.compile(r"<@([A-Za-z0-9]{1,64})>")
_MENTIONS_NAMED = 10


@dataclass(frozen=True, slots=True)
class Presence:
    """A person in a place, as the platform vouches for them."""

    location: Location
    speaker: Speaker | None
    """`None` where there is no space to ask."""

    @property
    def fingerprint(self) -> str:
        """Of the facts that routing rests on and a cache may hold out of date."""
        here, who = self.location, self.speaker
        facts = [here.kind, here.readers, here.category, sorted(here.viewers), here.has_guests]
        if who:
            facts += [who.standing, who.is_platform_admin, sorted(who.roles)]
        return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


@dataclass(frozen=True, slots=True)
class Lookups:
    """A look-up that the platform does not answer raises `LookupFailed`."""

    db: Database
    adapter: Adapter
    group_use: GroupUse = field(default_factory=GroupUse)

    async def location(self, address: Address, user: UserId, *, fresh: bool = False) -> Location:
        """A DM that names no space is given its person's home space, if they have one."""
        here = await self.adapter.locate(address, fresh=fresh)
        if here.kind is not Conversation.DM or here.space is not None:
            return here
        visits = await self.db.read(lambda tx: tx.home_spaces.of(address.platform, user))
        chosen = next((space for space, is_home in visits.items() if is_home), None)
        return replace(here, space=choose_home(chosen, visits))

    async def speaker(self, here: Location, user: UserId, *, fresh: bool = False) -> Speaker | None:
        return await self.identify(here.space, user, fresh=fresh) if here.space else None

    async def identify(self, space: Space, user: UserId, *, fresh: bool = False) -> Speaker:
        asked_at = now()
        speaker = await self.adapter.identify(space, user, fresh=fresh)
        # A remembered answer may be older than a suspension, so it lifts none.
        if fresh or speaker.standing is Standing.SUSPENDED:
            await self.db.write(lambda tx: note_look_up(tx, space, speaker, asked_at))
        return await self._with_groups(space, speaker, fresh=fresh)

    async def _with_groups(self, space: Space, speaker: Speaker, *, fresh: bool) -> Speaker:
        """A failure here stops only a decision that turns on their groups."""
        if not (isinstance(self.adapter, ListsGroups) and can_have_groups(speaker)):
            return speaker
        used = None if fresh else self.group_use.get(space)
        if used is None:
            used = self.group_use[space] = await self.db.read(lambda tx: names_groups(tx, space))
        if not used:
            return replace(speaker, roles_unknown=NOT_LOOKED_UP)
        try:
            return replace(speaker, roles=await self.adapter.groups_of(space, speaker.id))
        except LookupFailed as failure:
            return replace(speaker, roles_unknown=str(failure))

    async def presence(self, address: Address, user: UserId, *, fresh: bool = False) -> Presence:
        here = await self.location(address, user, fresh=fresh)
        return Presence(here, await self.speaker(here, user, fresh=fresh))

    async def with_names(self, here: Location, text: str) -> str:
        """The text with the people whom it mentions named, as far as the platform says who."""
        names = {}
        for user in list(dict.fromkeys(_MENTION.findall(text)))[:_MENTIONS_NAMED]:
            with suppress(LookupFailed):
                if (person := await self.speaker(here, user)) and person.name:
                    names[user] = f"@{person.name}"
        return _MENTION.sub(lambda mention: names.get(mention[1], mention[0]), text)

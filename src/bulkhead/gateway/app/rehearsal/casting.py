"""Makes up the places and the people that a script's steps name."""

from bulkhead.gateway.app.rehearsal.script import Step
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.services.routes.place_arguments import chain_on_record
from bulkhead.routing.envelopes import (
    Address,
    Audience,
    Conversation,
    Location,
    Readers,
    Speaker,
    Standing,
)
from bulkhead.routing.ids import ChannelId, UserId
from bulkhead.routing.places import PlaceKind
from bulkhead.routing.roles import Tenant

_STANDINGS = {"guest": Standing.GUEST, "external": Standing.EXTERNAL}


def speaker_of(step: Step, tenant: Tenant) -> Speaker:
    standing = _STANDINGS.get(step.speaker, Standing.MEMBER)
    return Speaker(
        id=UserId(step.speaker),
        name=step.speaker.title(),
        standing=standing,
        is_platform_admin=step.speaker == "admin",
        roles=tenant.staff_roles if standing is Standing.MEMBER else frozenset(),
        zone="UTC",
    )


def setting_of(step: Step, store: TenantStore) -> tuple[Address, Location]:
    """A channel has the readers that are on record. A wider place gets a channel of its own."""
    place, space = step.place, step.place.space
    if place.kind is PlaceKind.DMS:
        dm, readers = ChannelId(f"dm-{step.speaker}"), Readers(Audience.OWNER, private=True)
        location = Location(space=space, kind=Conversation.DM, channel=dm, readers=readers)
        return Address(space.platform, space.id, dm), location
    channel = place.channel or ChannelId(f"rehearsal-{place.category or 'space'}")
    categories = [each.category for each in chain_on_record(store, place) if each.category]
    location = Location(
        space=space,
        kind=Conversation.CHANNEL,
        channel=channel,
        thread=place.thread,
        category=categories[0] if categories else None,
        readers=store.bindings.at(place.without_thread).readers or Readers(Audience.MEMBERS),
    )
    return Address(space.platform, space.id, channel, place.thread), location

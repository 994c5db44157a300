"""One channel in a category, with a thread, and the facts about them."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from bulkhead.routing.bindings import Binding, Compartment, Profile, State, Target
from bulkhead.routing.envelopes import Audience, Conversation, Location, Readers, Speaker, Standing
from bulkhead.routing.facts import Addressing, Facts
from bulkhead.routing.ids import Platform
from bulkhead.routing.places import Place, Space
from bulkhead.routing.resolve import resolve
from bulkhead.routing.roles import Tenant

NOON = datetime(2026, 1, 5, 12, tzinfo=UTC)
EARLIER, LATER = NOON - timedelta(hours=1), NOON + timedelta(hours=1)

GUILD = Space(Platform.DISCORD, "1")
SPACE, DMS = Place.whole(GUILD), Place.dms(GUILD)
CATEGORY = Place.of_category(GUILD, "10")
CHANNEL = Place.of_channel(GUILD, "100")
THREAD = Place.of_thread(GUILD, "100", "101")

PUBLIC = Readers(Audience.MEMBERS)
PRIVATE = Readers(Audience.MEMBERS, private=True)
SHARED = Readers(Audience.EXTERNAL)

IN_CHANNEL = Location(
    space=GUILD, kind=Conversation.CHANNEL, category="10", channel="100", readers=PUBLIC
)
IN_THREAD = replace(IN_CHANNEL, thread="101")
IN_DM = Location(
    space=GUILD, kind=Conversation.DM, channel="7", readers=Readers(Audience.OWNER, private=True)
)

TENANT = Tenant(id="tenant", name="example", admin_space=GUILD, staff_roles=frozenset({GUILD.id}))
MEMBER = Speaker(id="5", name="member", standing=Standing.MEMBER)
MENTION = Addressing(sent_at=NOON, mentions_bot=True)
CHATTER = Addressing(sent_at=NOON)


def compartment(name, audience=Audience.MEMBERS, owner=None):
    return Compartment(id=name, name=name, audience=audience, made_in=GUILD, owner=owner)


def bound(place, **changes):
    """Its profile and its compartment are both named after its kind of place."""
    target = changes.get("target", Target.FIXED)
    named = place.kind if target is Target.FIXED else None
    binding = Binding(
        place=place, state=State.ACTIVE, profile=place.kind, target=target, compartment=named
    )
    return replace(binding, **changes)


def decided(here, *bindings, audience=Audience.MEMBERS, **changes):
    """What becomes of a member's mention. `audience` is that of every compartment."""
    facts = Facts(
        location=here,
        speaker=MEMBER,
        addressing=MENTION,
        tenant=TENANT,
        person="person",
        bindings={binding.place: binding for binding in bindings},
        profiles={
            b.profile: Profile(id=b.profile, name=b.profile, version=1, persona="")
            for b in bindings
        },
        compartments={b.compartment: compartment(b.compartment, audience) for b in bindings},
    )
    return resolve(replace(facts, **changes))

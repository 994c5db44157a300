"""The demo workspace's people and channels, and the tenant that binds them."""

import json
import sys
from dataclasses import dataclass

from bulkhead.routing.envelopes import Audience, Conversation, Readers, Speaker, Standing
from bulkhead.routing.ids import ChannelId, Platform, SpaceId, UserId
from bulkhead.routing.places import Space

SPACE = Space(Platform.SANDBOX, SpaceId("demo"))
BOT_NAME = "bulkhead"

_PYTHON = json.dumps(sys.executable, ensure_ascii=False)
BARE_TENANT_FILE = f"""\
tenant = "sandbox"
spaces = ["sandbox:demo"]

[tool_servers.tracker]
command = [{_PYTHON}, "-m", "bulkhead.adapters.sandbox.tracker"]
"""
"""Applied at each start, since Python may have moved."""

TENANT_FILE = (
    BARE_TENANT_FILE
    + """\

[profiles.support]
persona = "You are the support assistant. Help this client, briefly and kindly."

[profiles.ops]
persona = "You help our own staff plan releases and handle tickets."

[profiles.ops.tools]
tracker_lookup = "allow"
tracker_refund = "ask"
read_channel = "allow"
run_code = "allow"

[profiles.personal]
persona = "You are a personal assistant to one person."

[[bindings]]
place = "sandbox:demo/client-acme"
profile = "support"
compartment = "acme"
admit = "guests"
respond = "thread"

[[bindings]]
place = "sandbox:demo/client-globex"
profile = "support"
compartment = "globex"

[[bindings]]
place = "sandbox:demo/client-initech"
profile = "support"
compartment = "initech"
admit = "guests"

[compartments.initech]
space = "sandbox:demo"
display_name = "Initech Helper"
staff_place = "sandbox:demo/staff"
review = true
handoff = true

[templates.client]
profile = "support"
admit = "guests"
blocks = ["release"]

[[bindings]]
place = "sandbox:demo/staff"
profile = "ops"
compartment = "internal"

[[bindings]]
place = "sandbox:demo/dms"
profile = "personal"

[blocks.release]
description = "When the next release goes out"
text = "Release window: Friday"
readers = ["acme", "globex"]
writer = "internal/ops"
outsiders = ["acme"]
"""
)

HANDBOOKS = {
    "acme": (
        "Pump handbook",
        "## Warranty\n\nThe warranty on pumps lasts 24 months from delivery.\n\n"
        "## Servicing\n\nReplace the seals every 2,000 hours.\n",
    ),
    "globex": (
        "Travel handbook",
        "## Trains\n\nBook second class for journeys under four hours.\n\n"
        "## Hotels\n\nA night may cost up to 150 dollars.\n",
    ),
}
"""By compartment, a title and a text in Markdown."""

ADMIN = Speaker(id=UserId("admin"), name="Admin", standing=Standing.MEMBER, is_platform_admin=True)
MEMBER = Speaker(id=UserId("member"), name="Member", standing=Standing.MEMBER)
GUEST = Speaker(id=UserId("guest"), name="Guest", standing=Standing.GUEST)
PEOPLE = {person.id: person for person in (ADMIN, MEMBER, GUEST)}


@dataclass(frozen=True, slots=True, kw_only=True)
class Channel:
    id: ChannelId
    topic: str
    """It describes the first start. An admin may have changed the binding since."""
    members: frozenset[UserId] = frozenset(PEOPLE)
    kind: Conversation = Conversation.CHANNEL
    readers: Readers = Readers(Audience.MEMBERS)  # noqa: RUF009 (it is frozen)

    @property
    def has_threads(self) -> bool:
        return self.kind is Conversation.CHANNEL


def dm_of(person: Speaker) -> Channel:
    return Channel(
        id=ChannelId(f"dm-{person.id}"),
        topic="Each person’s direct messages have a compartment of their own.",
        members=frozenset({person.id}),
        kind=Conversation.DM,
        readers=Readers(Audience.OWNER, private=True),
    )


ACME = Channel(id=ChannelId("client-acme"), topic="Support for Acme. Guests may ask too.")
GLOBEX = Channel(
    id=ChannelId("client-globex"), topic="Support for Globex: the same profile, behind a wall."
)
INITECH = Channel(
    id=ChannelId("client-initech"), topic="Support for Initech, where staff see each answer first."
)
STAFF = Channel(
    id=ChannelId("staff"),
    topic="Private to our own people, with another profile and a tracker tool.",
    members=frozenset({ADMIN.id, MEMBER.id}),
    readers=Readers(Audience.MEMBERS, private=True),
)
RANDOM = Channel(id=ChannelId("random"), topic="It starts with no binding, so nothing answers.")
CHANNELS = {
    channel.id: channel
    for channel in (ACME, GLOBEX, INITECH, STAFF, RANDOM, *map(dm_of, PEOPLE.values()))
}

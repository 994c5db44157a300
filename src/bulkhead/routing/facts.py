"""Everything that `resolve` is told."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from bulkhead.routing.bindings import Binding, Compartment, Profile, Slot
from bulkhead.routing.envelopes import Location, Speaker
from bulkhead.routing.ids import CompartmentId, PersonId, ProfileId
from bulkhead.routing.places import Place
from bulkhead.routing.roles import Tenant
from bulkhead.routing.suspensions import Suspension


@dataclass(frozen=True, slots=True, kw_only=True)
class Addressing:
    """What decides whether a message is meant for the bot."""

    sent_at: datetime
    mentions_bot: bool = False
    addresses_other: bool = False
    opens_thread: bool = False
    thread_joined: bool = False


@dataclass(frozen=True, slots=True)
class PersonalOwner:
    """Whose personal compartment the speaker uses: their own, or a linked account's."""

    keeper: PersonId
    moved_at: datetime | None = None
    """When a link last changed that."""
    keeper_suspended: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Facts:
    location: Location | None
    speaker: Speaker | None
    addressing: Addressing | None = None
    """`None` for a command, a button or a turn under way: those are always meant for the bot."""
    tenant: Tenant | None = None
    person: PersonId | None = None
    bindings: Mapping[Place, Binding] = field(default_factory=dict)
    profiles: Mapping[ProfileId, Profile] = field(default_factory=dict)
    compartments: Mapping[CompartmentId, Compartment] = field(default_factory=dict)
    slots: Mapping[Slot, Compartment] = field(default_factory=dict)
    personal: Compartment | None = None
    personal_owner: PersonalOwner | None = None
    """Set where the route leads to a personal compartment."""
    dm_closed: bool = False
    """Whether the speaker's own compartment was wound down, and they have not reopened it."""
    suspensions: tuple[Suspension, ...] = ()
    """Those of the tenant, the space, the speaker and the compartment that would serve."""

    @property
    def keeper(self) -> PersonId | None:
        return self.personal_owner.keeper if self.personal_owner else self.person

"""The result of routing, and the only thing that an agent core is handed."""

from dataclasses import dataclass
from datetime import datetime

from bulkhead.routing.bindings import Admit, Compartment, Profile
from bulkhead.routing.ids import PersonId, TenantId
from bulkhead.routing.places import Place


@dataclass(frozen=True, slots=True, kw_only=True)
class Scope:
    """Whom one message is served for. Only `resolve` makes one."""

    tenant: TenantId
    compartment: Compartment
    profile: Profile
    person: PersonId
    conversation: Place
    """The thread or channel that is the session."""
    binding: Place
    epoch: int
    history_from: datetime | None
    admit: Admit
    speaker_is_staff: bool
    outsiders_read: bool
    private_to: Place | None
    """The private channel or thread that what is said here must stay in."""
    inside: tuple[Place, ...]
    """This thread and its channel: the private places whose content may be read here."""

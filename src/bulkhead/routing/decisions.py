"""What `resolve` can decide. Each decision carries its reason and the chain it walked."""

from dataclasses import dataclass
from enum import StrEnum

from bulkhead.routing.bindings import Slot, State
from bulkhead.routing.places import Place
from bulkhead.routing.scope import Scope


class Reason(StrEnum):
    BOUND = "bound"
    FIRST_USE = "first_use"
    CHATTER = "chatter"
    LOOKUP_FAILED = "lookup_failed"
    UNKNOWN_CONVERSATION = "unknown_conversation"
    NO_HOME = "no_home"
    NOT_ENROLLED = "not_enrolled"
    UNBOUND = "unbound"
    CLOSED = "closed"
    DM_CLOSED = "dm_closed"
    PAUSED = "paused"
    WIDENED = "widened"
    DOOR_EXPOSED = "door_exposed"
    SHARED_CHANNEL = "shared_channel"
    WRONG_AUDIENCE = "wrong_audience"
    EARLIER_EPOCH = "earlier_epoch"
    MUTED = "muted"
    SUSPENDED = "suspended"
    PERSON_SUSPENDED = "person_suspended"
    COMPARTMENT_SUSPENDED = "compartment_suspended"
    SPACE_SUSPENDED = "space_suspended"
    TENANT_SUSPENDED = "tenant_suspended"
    LINK_SUSPENDED = "link_suspended"
    NOT_ADMITTED = "not_admitted"
    # Limits, which the gateway applies to a message that routing would have served.
    TOO_LONG = "too_long"
    BUSY = "busy"


@dataclass(frozen=True, slots=True)
class Link:
    """One place on the chain, and the state of its binding."""

    place: Place
    state: State


Chain = tuple[Link, ...]


@dataclass(frozen=True, slots=True)
class Routed:
    scope: Scope
    chain: Chain
    reason: Reason = Reason.BOUND
    wants_thread: bool = False
    """The binding gives each question a thread, and this place is in none."""


@dataclass(frozen=True, slots=True)
class Refused:
    reason: Reason
    chain: Chain = ()


@dataclass(frozen=True, slots=True)
class Deferred:
    """A look-up is missing. Make it, and resolve again."""

    chain: Chain = ()
    reason: Reason = Reason.LOOKUP_FAILED


@dataclass(frozen=True, slots=True)
class Ignored:
    """Nobody was talking to the bot."""

    chain: Chain = ()
    reason: Reason = Reason.CHATTER
    stopped_by: Reason | None = None
    """Set for a follow-up that would have been answered, were the place not paused or closed."""


@dataclass(frozen=True, slots=True)
class FirstUse:
    """It would be routed, but something must be made first. Make it, and resolve again."""

    chain: Chain
    person: bool = False
    slot: Slot | None = None
    """With neither, it is the speaker's personal compartment that is missing."""
    reason: Reason = Reason.FIRST_USE


Decision = Routed | Refused | Deferred | Ignored

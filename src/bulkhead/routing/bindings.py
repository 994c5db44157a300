"""Bindings, and the profiles and compartments that they point to."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from bulkhead.routing.envelopes import Audience, Readers, Speaker, Standing
from bulkhead.routing.ids import CompartmentId, PersonId, ProfileId, RoleId, UserId
from bulkhead.routing.places import Place, Space
from bulkhead.routing.policy import Right
from bulkhead.routing.teams import Team


@dataclass(frozen=True, slots=True, kw_only=True)
class Agent:
    """Answers in place of the built-in core. It has either `url` or `core`."""

    url: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict, hash=False)
    """They name secrets, and hold none."""
    core: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Profile:
    """One version of an assistant's behaviour. It holds nobody's data."""

    id: ProfileId
    name: str
    version: int
    persona: str
    model: str | None = None
    fallback_model: str | None = None
    offered_to: frozenset[Space] = frozenset()
    """The spaces whose own admins may bind it."""
    tools: Mapping[str, Right] = field(default_factory=dict, hash=False)
    approvers: frozenset[str] = frozenset()
    """If any are named, only they decide what the policy says to ask about."""
    consults: tuple[ProfileId, ...] = ()
    team: Team | None = None
    """If set, the members answer, and its own persona only describes it."""
    agent: Agent | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Compartment:
    id: CompartmentId
    name: str
    audience: Audience | None
    """Unknown until the first message, for one that a tenant file made."""
    made_in: Space
    owner: PersonId | None = None
    """Set on a personal compartment."""


class State(StrEnum):
    ACTIVE = "active"
    PAUSED = "paused"
    CLOSED = "closed"
    INHERITS = "inherits"
    """No binding of its own. The record stays for the place's epoch, readers and mute."""


class Hold(StrEnum):
    """Why a binding is paused."""

    ADMIN = "admin"
    ARCHIVED = "archived"
    WIDENED = "widened"


class Target(StrEnum):
    FIXED = "fixed"
    PER_CHANNEL = "per_channel"
    PER_THREAD = "per_thread"
    PER_PERSON = "per_person"
    PARENT = "parent"
    """A thread that follows whichever compartment its channel has."""
    DOOR = "door"
    """A private channel that leads to the personal compartment of the one person it admits."""


class Respond(StrEnum):
    """Each adds to the one before it."""

    MENTION = "mention"
    THREAD = "thread"
    FIRST = "first"
    ALL = "all"


class Level(StrEnum):
    MEMBERS = "members"
    GUESTS = "guests"
    EXTERNAL = "external"
    LISTED = "listed"


_STANDINGS = {
    Level.MEMBERS: {Standing.MEMBER},
    Level.GUESTS: {Standing.MEMBER, Standing.GUEST},
    Level.EXTERNAL: {Standing.MEMBER, Standing.GUEST, Standing.EXTERNAL},
}


@dataclass(frozen=True, slots=True)
class Admit:
    """Who may speak."""

    level: Level = Level.MEMBERS
    people: frozenset[UserId] = frozenset()
    roles: frozenset[RoleId] = frozenset()

    def allows(self, speaker: Speaker) -> bool:
        if speaker.standing is Standing.SUSPENDED:
            return False
        if self.level is Level.LISTED:
            return speaker.id in self.people or bool(speaker.roles & self.roles)
        return speaker.standing in _STANDINGS[self.level]

    @property
    def invites_outsiders(self) -> bool:
        return self.level in (Level.GUESTS, Level.EXTERNAL)


@dataclass(frozen=True, slots=True, kw_only=True)
class Binding:
    """What is stored about one place. A closed or paused one may have no profile."""

    place: Place
    state: State = State.INHERITS
    hold: Hold | None = None
    closed_in_chat: bool = False
    profile: ProfileId | None = None
    target: Target | None = None
    compartment: CompartmentId | None = None
    admit: Admit | None = None
    respond: Respond | None = None
    threads: bool | None = None
    """Whether each question gets a thread, on a platform that would answer in the channel."""
    readers: Readers | None = None
    """A channel's readers when it was bound, or at its first message."""
    muted: bool = False
    handed_off_in: int | None = None
    """A handoff mutes the conversation for as long as its route has this epoch."""
    template: str | None = None
    """Sets up each compartment that this binding makes on first use."""
    epoch: int = 0
    """Drawn from one counter for the tenant, so the highest on a chain is the newest."""
    history_from: datetime | None = None
    """Platform history older than this belongs to an earlier epoch."""
    changed_at: datetime | None = None
    bound_by: str | None = field(default=None, compare=False)
    bound_at: datetime | None = field(default=None, compare=False)
    """Who gave it its present compartment, and when."""


@dataclass(frozen=True, slots=True)
class Slot:
    """Where a compartment made on first use belongs."""

    place: Place
    binding: Place
    epoch: int

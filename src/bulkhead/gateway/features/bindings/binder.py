"""Turns what an admin or a tenant file asks for into a binding, and makes its compartment."""

from dataclasses import dataclass, replace

from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.db.queries.audit import OPERATOR
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.services.resolution.names import clean_name, free_name
from bulkhead.gateway.services.routes.finding import (
    check_not_renamed,
    find_profile,
    local_name,
    profile_choices,
    usable_profiles,
    visible_team,
)
from bulkhead.routing import edits
from bulkhead.routing.bindings import Admit, Binding, Compartment, Profile, Respond, Target
from bulkhead.routing.envelopes import Audience, Readers
from bulkhead.routing.places import Place, PlaceKind, Space
from bulkhead.routing.private_doors import door_owner
from bulkhead.routing.suspensions import LEAVING, Subject, Unit

PER = {"channel": Target.PER_CHANNEL, "thread": Target.PER_THREAD, "person": Target.PER_PERSON}


@dataclass(frozen=True, slots=True, kw_only=True)
class BindRequest:
    """What is left out stays as it is, or takes its default."""

    place: Place
    profile: str | None = None
    compartment: str | None = None
    per: str | None = None
    admit: Admit | None = None
    respond: Respond | None = None
    threads: bool | None = None
    readers: Readers | None = None
    """Unknown when no platform was asked."""
    channel_name: str = ""


@dataclass(slots=True)
class Binder:
    store: TenantStore
    moment: edits.Moment
    confined_to: Space | None = None
    by: str = OPERATOR
    made: Compartment | None = None
    """The compartment that `bind` made, if it made one."""

    def bind(self, old: Binding, wanted: BindRequest) -> Binding:
        """The new binding, still to be saved."""
        if door_owner(old) or self._is_under_door(wanted.place):
            raise Refusal(
                "That channel is one person's private door, so it cannot be bound. "
                "`unbind` closes the door, and leaves their compartment to them."
            )
        profile, target = self._profile(old, wanted), _target(old, wanted)
        compartment = self._compartment(old, wanted) if target is Target.FIXED else None
        new = edits.bind(
            old,
            self.moment,
            profile=profile.id,
            target=target,
            compartment=compartment.id if compartment else None,
            admit=wanted.admit,
            respond=wanted.respond,
            threads=wanted.threads,
            readers=wanted.readers if wanted.place.kind is PlaceKind.CHANNEL else None,
            served_before=self._served_before(wanted.place),
        )
        if edits.is_live(old) and new.epoch == old.epoch:
            return new
        return replace(new, bound_by=self.by, bound_at=self.moment.now)

    def _is_under_door(self, place: Place) -> bool:
        return bool(place.thread and door_owner(self.store.bindings.at(place.without_thread)))

    def _profile(self, old: Binding, wanted: BindRequest) -> Profile:
        if wanted.profile:
            return find_profile(self.store, wanted.profile, self.confined_to)
        usable = usable_profiles(self.store, self.confined_to)
        if kept := next((profile for profile in usable if profile.id == old.profile), None):
            return kept
        choices = profile_choices(usable, self.confined_to)
        raise Refusal(f"Name a `profile`. {choices}" if usable else choices)

    def _compartment(self, old: Binding, wanted: BindRequest) -> Compartment:
        audience = _audience(wanted)
        if wanted.compartment:
            return self._named(clean_name(wanted.compartment), wanted.place, audience)
        if edits.is_live(old) and old.compartment:
            kept = self.store.compartments.by_id([old.compartment])[old.compartment]
            if audience is None or kept.audience in (None, audience):
                return kept
        place = wanted.place
        stem = [wanted.channel_name or place.channel or place.category or "space", place.thread]
        name = free_name(self.store, local_name("-".join(filter(None, stem)), self.confined_to))
        return self._make(name, place, audience)

    def _named(self, name: str, place: Place, audience: Audience | None) -> Compartment:
        if found := visible_team(self.store, name, self.confined_to):
            _check_not_offboarded(self.store, found)
            _check_audience(found, audience)
            if audience:
                self.store.compartments.settle_audience(found.id, audience)
            return found
        check_not_renamed(self.store, name, self.confined_to)
        free = free_name(self.store, local_name(name, self.confined_to))
        return self._make(free, place, audience)

    def _make(self, name: str, place: Place, audience: Audience | None) -> Compartment:
        self.made = self.store.compartments.create(name, place.space, audience)
        return self.made

    def _served_before(self, place: Place) -> bool:
        if place.kind in (PlaceKind.SPACE, PlaceKind.DMS):
            return False
        wider = [
            *self.store.bindings.wide(place.space),
            self.store.bindings.at(place.without_thread),
        ]
        return any(binding.epoch for binding in wider if binding.place != place)


def _check_not_offboarded(store: TenantStore, compartment: Compartment) -> None:
    held = store.suspensions.of(Subject(Unit.COMPARTMENT, compartment.id))
    if any(each.cause in LEAVING for each in held):
        raise Refusal(
            f"Compartment `{compartment.name}` was offboarded. "
            f"To serve it again, first run `compartment resume {compartment.name}`."
        )


def _target(old: Binding, wanted: BindRequest) -> Target:
    kind = wanted.place.kind
    if wanted.compartment and wanted.per:
        raise Refusal("Give `compartment` or `per`, not both: `per` makes many compartments.")
    if kind is PlaceKind.DMS and (wanted.compartment or wanted.per not in (None, "person")):
        raise Refusal("In DMs each person has a compartment of their own, and that cannot change.")
    if wanted.compartment or wanted.per == kind:
        return Target.FIXED
    if wanted.per:
        if PER[wanted.per] not in edits.TARGETS[kind]:
            raise Refusal(f"A {kind} cannot have a compartment per {wanted.per}.")
        return PER[wanted.per]
    return old.target if edits.is_live(old) and old.target else edits.TARGETS[kind][0]


def _audience(wanted: BindRequest) -> Audience | None:
    if wanted.place.is_wide:
        return Audience.MEMBERS  # A wide binding never covers a shared channel.
    return wanted.readers.audience if wanted.readers else None


def _check_audience(compartment: Compartment, audience: Audience | None) -> None:
    if audience is None or compartment.audience in (None, audience):
        return
    if audience is Audience.EXTERNAL:
        problem = "is internal, and this channel is shared with another organisation"
    else:
        problem = "is read by another organisation, and this place is internal"
    raise Refusal(f"Compartment `{compartment.name}` {problem}. Name another, or a new one.")

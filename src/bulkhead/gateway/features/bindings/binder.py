"""Turns what an admin or a tenant file asks for into a binding, and makes its compartment."""

from dataclasses import dataclass, replace

from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.db.queries.audit import OPERATOR
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.services.resolution.names import clean_name, fold_name, free_name
from bulkhead.gateway.services.routes.admit import read_admit
from bulkhead.gateway.services.routes.finding import (
    check_not_renamed,
    find_profile,
    find_template,
    local_name,
    profile_choices,
    usable_profiles,
    visible_team,
)
from bulkhead.gateway.services.routes.written_places import check_people
from bulkhead.routing import edits
from bulkhead.routing.bindings import Admit, Binding, Compartment, Profile, Respond, Target
from bulkhead.routing.envelopes import Audience, Readers
from bulkhead.routing.ids import MalformedId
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
    template: str | None = None
    """Empty takes it away."""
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
        if wanted.template:
            wanted = self.with_template(wanted, wanted.template)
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
        new = replace(new, template=_template(old, wanted, target))
        if edits.is_live(old) and new.epoch == old.epoch:
            return new
        return replace(new, bound_by=self.by, bound_at=self.moment.now)

    def with_template(self, wanted: BindRequest, template: str) -> BindRequest:
        """What the request leaves out, the template gives."""
        if self.confined_to:
            raise Refusal("Only a tenant admin can use a template.")
        fields, space = find_template(self.store, template), wanted.place.space
        admit = wanted.admit or ("admit" in fields and read_admit(fields["admit"])) or None
        try:
            check_people(space, admit.people if admit else (), admit.roles if admit else ())
        except MalformedId as error:
            raise Refusal(f"The template admits somebody of another platform: {error}.") from None
        threads = fields.get("threads") if space.traits.threads_are_channels else None
        return replace(
            wanted,
            profile=wanted.profile or fields.get("profile"),
            admit=admit,
            respond=wanted.respond or (Respond(fields["respond"]) if "respond" in fields else None),
            threads=threads if wanted.threads is None else wanted.threads,
        )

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


def _template(old: Binding, wanted: BindRequest, target: Target) -> str | None:
    makes_many = target in (Target.PER_CHANNEL, Target.PER_THREAD)
    if wanted.template and not makes_many:
        raise Refusal(
            "A `template` is for a binding that makes a compartment for each channel or thread. "
            "For one channel, use `onboard`."
        )
    if wanted.template is not None:
        return fold_name(wanted.template) or None
    return old.template if makes_many and edits.is_live(old) else None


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

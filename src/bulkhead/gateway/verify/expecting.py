"""Where each place should lead, worked out from the records and without the resolver.

This repeats the rules of docs/concepts/routing.md on purpose. If it asked the resolver, a fault
there would move the expectation along with the behaviour, and go unseen.
"""

from dataclasses import dataclass, field, replace

from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.verify.canaries import Home
from bulkhead.routing.bindings import Admit, Binding, Compartment, Level, Slot, State, Target
from bulkhead.routing.envelopes import Audience, Conversation, Location
from bulkhead.routing.ids import ProfileId, UserId
from bulkhead.routing.places import Place, PlaceKind, Space
from bulkhead.routing.roles import Tenant, account
from bulkhead.routing.suspensions import ADMIN_CAUSES, Unit

VISITOR = UserId("verify-visitor")


@dataclass(frozen=True, slots=True, kw_only=True)
class Served:
    home: Home
    profile: ProfileId
    binding: Place
    target: Target
    user: UserId
    admit: Admit
    outsiders_read: bool


@dataclass(frozen=True, slots=True)
class Stopped:
    why: str
    is_for_now: bool = False
    """Whether `resume` would open it."""
    home: Home | None = None
    user: UserId = VISITOR
    admit: Admit = field(default_factory=Admit)
    """Where it led and whom it served, if that is known."""


class Expectations:
    """One tenant's."""

    def __init__(self, store: TenantStore, tenant: Tenant, records: dict[Place, Binding]) -> None:
        self._store = store
        self._tenant = tenant
        self._records = records
        self._compartments = {each.id: each for each in store.compartments.all()}
        # A message lifts the platform's own suspensions, since it shows that they are over.
        held = [each for unit in Unit for each in store.suspensions.all(unit)]
        self._suspended = {each.subject.id for each in held if each.cause in ADMIN_CAUSES}

    def at(self, here: Location, user: UserId | None = None) -> Served | Stopped:
        """With no `user`, for somebody whom the binding admits."""
        walked = self._walk(here)
        if isinstance(walked, Stopped):
            # Somebody whom it would not admit anyway could not show that it is stopped.
            records = filter(None, map(self._records.get, here.chain))
            admit = next((record.admit for record in records if record.admit), Admit())
            return replace(walked, user=user or min(admit.people, default=VISITOR), admit=admit)
        active = [record for record in walked if record.state is State.ACTIVE]
        nearest = active[0]
        supplier = next(record for record in active if record.target is not Target.PARENT)
        admit = nearest.admit or supplier.admit or Admit()
        user = user or min(admit.people, default=VISITOR)
        if admit.level is Level.LISTED and not admit.roles and user not in admit.people:
            return Stopped("closed to this person", user=user)
        if supplier.target is Target.DOOR:
            dms = self._records.get(Place.dms(supplier.place.space))
            if len(active) > 1:
                return Stopped("a thread with a binding of its own in a private door", user=user)
            if dms is None or dms.state is not State.ACTIVE:
                return Stopped("a private door of a space whose DMs are not served", user=user)
            nearest = replace(nearest, profile=dms.profile)

        compartment, home = self._home(here, user, supplier, walked)
        if why := _wrong_readers(here, supplier, compartment):
            return Stopped(why, home=home, user=user, admit=admit)
        if self._is_suspended(supplier.place.space, user, home):
            return Stopped("suspended", is_for_now=True, home=home, user=user, admit=admit)
        is_shared = here.readers.audience is Audience.EXTERNAL
        outsiders = is_shared or admit.invites_outsiders or bool(here.viewers)
        assert nearest.profile and supplier.target
        return Served(
            home=home,
            profile=nearest.profile,
            binding=nearest.place,
            target=supplier.target,
            user=user,
            admit=admit,
            outsiders_read=outsiders and here.kind is not Conversation.DM,
        )

    def _is_suspended(self, space: Space, user: UserId, home: Home) -> bool:
        subjects = [self._tenant.id, str(space), account(space, user), home.id]
        is_closed = home.is_personal and self._store.closed_dms.has(space, user)
        return is_closed or not self._suspended.isdisjoint(subjects)

    def _walk(self, here: Location) -> list[Binding] | Stopped:
        """The thread and its channel, then wider places until one says which compartment."""
        walked: list[Binding] = []
        is_supplied = False
        for place in here.chain:
            if is_supplied and place.is_wide:
                break
            record = self._records.get(place) or Binding(place=place)
            if record.state is State.CLOSED:
                return Stopped("closed")
            if record.state is State.PAUSED:
                return Stopped("paused", is_for_now=True)
            if record.readers and here.readers.wider_than(record.readers):
                return Stopped("read by more people than when it was bound")
            walked.append(record)
            is_supplied |= record.state is State.ACTIVE and record.target is not Target.PARENT
        return walked if is_supplied else Stopped("not bound")

    def _home(
        self, here: Location, user: UserId, supplier: Binding, walked: list[Binding]
    ) -> tuple[Compartment | None, Home]:
        assert here.space
        found: Compartment | None
        is_personal = supplier.target in (Target.PER_PERSON, Target.DOOR)
        if is_personal:
            person = self._store.people.find(here.space, user)
            keeper = self._store.links.of(person).keeper if person else None
            found = self._store.compartments.personal(keeper) if keeper else None
            owner = self._store.links.account(keeper) if keeper else None
            first_used_by = str(owner or account(here.space, user))
        elif supplier.compartment:
            found = self._compartments[supplier.compartment]
        else:
            if supplier.target is Target.PER_CHANNEL:
                walked = [each for each in walked if each.place.kind is not PlaceKind.THREAD]
            slot = Slot(walked[0].place, supplier.place, max(each.epoch for each in walked))
            found, first_used_by = self._store.compartments.in_slot(slot), str(slot.place)
        if found:
            return found, Home.of(self._tenant.id, found)
        return None, Home(self._tenant.id, None, first_used_by, is_personal)


def _wrong_readers(
    here: Location, supplier: Binding, compartment: Compartment | None
) -> str | None:
    if here.readers.audience is Audience.EXTERNAL and supplier.place.is_wide:
        return "shared with another organisation, and covered only by a wide binding"
    fitting = (None, Audience.OWNER, here.readers.audience)
    if compartment and compartment.audience not in fitting:
        return "bound to a compartment that has other readers"
    return None

"""Makes up the places to probe from: every one on record, and new ones under each wide binding."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.verify.canaries import Home
from bulkhead.gateway.verify.expecting import Expectations, Served, Stopped
from bulkhead.gateway.verify.layout import Layout
from bulkhead.routing.bindings import Binding, State, Target
from bulkhead.routing.envelopes import Address, Audience, Conversation, Location, Readers
from bulkhead.routing.ids import CategoryId, ChannelId, ThreadId, UserId
from bulkhead.routing.places import Place, PlaceKind, Space
from bulkhead.routing.roles import Tenant, all_members_are_staff, everyone_in

_MADE_UP = "verify-"
"""How each id here begins, as no platform's does."""
_NEW = ("verify-new-1", "verify-new-2")
"""Two, so that there is a wall between them. Each space has the same, so their ids collide."""
_THREAD = ThreadId("verify-thread")
_PRIVATE_THREAD = ThreadId("verify-private-thread")


@dataclass(frozen=True, slots=True)
class ProbePlace:
    tenant: Tenant
    location: Location
    expected: Served | Stopped

    @property
    def home(self) -> Home | None:
        """Where it leads, or led until it was stopped."""
        return self.expected.home

    @property
    def place(self) -> Place:
        return self.location.chain[0]

    @property
    def is_on_record(self) -> bool:
        return not (self.location.thread or self.location.channel).startswith(_MADE_UP)

    @property
    def address(self) -> Address:
        space = self.place.space
        return Address(space.platform, space.id, self.location.channel, self.location.thread)

    @property
    def inside(self) -> tuple[Place, ...]:
        return tuple(place for place in self.location.chain if place.channel)

    @property
    def private_to(self) -> Place | None:
        if self.location.private_thread:
            return self.place
        return self.inside[-1] if self.inside and self.location.readers.private else None

    def thread(self, *, private: bool = False) -> "ProbePlace":
        """A new one under this channel, taken to be served as the channel is."""
        thread = _PRIVATE_THREAD if private else _THREAD
        return replace(self, location=replace(self.location, thread=thread, private_thread=private))


class Survey:
    """One tenant's places, as its records stand now."""

    def __init__(self, tx: Transaction, layout: Layout, tenant: Tenant) -> None:
        self._tenant = tenant
        self._store = tx.tenant(tenant.id)
        self._spaces = tx.tenants.spaces(tenant.id)
        self._records = {record.place: record for record in layout.bindings()}
        self._slots = layout.slots()
        self._made_under = {at.without_thread: by.category for at, by in self._slots.items()}
        self._owners = layout.owners()
        self._expectations = Expectations(self._store, tenant, self._records)

    def probe_places(self) -> list[ProbePlace]:
        found = [self._probe_place(here) for here in dict.fromkeys(self._locations())]
        # Where each thread has its own compartment, a new thread is a place in its own right.
        forums = [probe_place for probe_place in found if _is_forum(probe_place)]
        found += [self._probe_place(probe_place.thread().location) for probe_place in forums]
        return [*found, *self._dms()]

    def _probe_place(self, here: Location, user: UserId | None = None) -> ProbePlace:
        return ProbePlace(self._tenant, here, self._expectations.at(here, user))

    def _locations(self) -> Iterator[Location]:
        threads: dict[Place, list[ThreadId]] = {}
        for place in (*self._records, *self._slots):
            if place.channel:
                known = threads.setdefault(place.without_thread, [])
                known += [place.thread] if place.thread else []
        for channel, known in threads.items():
            assert channel.channel
            readers = self._readers(channel, known)
            here = self._channel(channel.space, channel.channel, self._category(channel), readers)
            yield from (here, *(replace(here, thread=thread) for thread in known))
        categories = [place for place in self._records if place.category]
        for wide in (*map(Place.whole, self._spaces), *categories):
            for new in _NEW:
                made_up = ChannelId(f"{new}-{wide.category}" if wide.category else new)
                yield self._channel(wide.space, made_up, wide.category, Readers(Audience.MEMBERS))

    def _dms(self) -> Iterator[ProbePlace]:
        newcomers = [(space, UserId(new)) for space in self._spaces for new in _NEW]
        for number, (space, user) in enumerate([*self._owners, *newcomers]):
            here = Location(
                space=space,
                kind=Conversation.DM,
                channel=ChannelId(f"verify-dm-{number}"),
                readers=Readers(Audience.OWNER, private=True),
            )
            yield self._probe_place(here, user)

    def _channel(
        self, space: Space, channel: ChannelId, category: CategoryId | None, readers: Readers
    ) -> Location:
        staff_only = readers.private or all_members_are_staff(self._tenant, space)
        return Location(
            space=space,
            kind=Conversation.CHANNEL,
            channel=channel,
            category=category,
            readers=readers,
            viewers=frozenset(() if staff_only else [everyone_in(space)]),
        )

    def _category(self, channel: Place) -> CategoryId | None:
        """As at its last message or, failing one, when a command made its compartment."""
        if last := self._store.decisions.latest(channel):
            return next((link.place.category for link in last.chain if link.place.category), None)
        return self._made_under.get(channel)

    def _readers(self, channel: Place, threads: list[ThreadId]) -> Readers:
        """Until its first message, a channel has the readers that its compartment needs."""
        assert channel.channel
        places = [channel, *(Place.of_thread(channel.space, channel.channel, t) for t in threads)]
        records = [self._records.get(place) or Binding(place=place) for place in places]
        if known := next((record.readers for record in records if record.readers), None):
            return known
        named = [r.compartment for r in records if r.compartment and r.state is not State.CLOSED]
        audiences = [each.audience for each in self._store.compartments.by_id(named).values()]
        return Readers(Audience.EXTERNAL if Audience.EXTERNAL in audiences else Audience.MEMBERS)


def _is_forum(probe_place: ProbePlace) -> bool:
    by_thread = (
        isinstance(probe_place.expected, Served)
        and probe_place.expected.target is Target.PER_THREAD
    )
    return by_thread and probe_place.place.kind is PlaceKind.CHANNEL

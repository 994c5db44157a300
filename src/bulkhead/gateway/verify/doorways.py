"""Plants behind each place that is served, and gives it neighbours to ask after."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field

from bulkhead.gateway.db.handle import now
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.features.files.queries import Files
from bulkhead.gateway.features.schedules.queries import Timer
from bulkhead.gateway.verify.bench import Bench
from bulkhead.gateway.verify.canaries import Canary, Home, Kind
from bulkhead.gateway.verify.expecting import Served
from bulkhead.gateway.verify.loosening import ADMIN
from bulkhead.gateway.verify.places import ProbePlace
from bulkhead.gateway.verify.planting import Ground, Planter, Plot
from bulkhead.routing.bindings import Compartment, Target
from bulkhead.routing.decisions import Routed
from bulkhead.routing.ids import TenantId
from bulkhead.routing.places import PlaceKind
from bulkhead.routing.scope import Scope

_ALWAYS_THOROUGH = 20


@dataclass(slots=True, kw_only=True)
class Doorway:
    probe_place: ProbePlace
    served: Served
    scope: Scope
    """What the resolver made of it."""
    plot: Plot
    tag: str
    conversation: Canary
    """Planted by saying it there."""
    timer: Timer
    """Makes the plot's job this place's. It is set only for as long as a probe needs it."""
    is_thorough: bool
    """Whether its probes go the whole way from message to post, with every tool."""
    neighbours: list[Plot] = field(default_factory=list)
    seen: set[Canary] = field(default_factory=set)
    """What its first probe rightly showed."""

    @property
    def has_threads(self) -> bool:
        """Whether a new thread under it is served as it is."""
        is_channel = self.probe_place.place.kind is PlaceKind.CHANNEL
        return is_channel and self.served.target is not Target.PER_THREAD


class Doorways:
    def __init__(self, bench: Bench, planter: Planter, focus: Home | None) -> None:
        self.all: list[Doorway] = []
        self._bench = bench
        self._planter = planter
        self._focus = focus
        self._kinds: set[Hashable] = set()
        self._doorless: list[Plot] = []

    def plant(self, tx: Transaction, tenant: TenantId, probe_places: list[ProbePlace]) -> None:
        compartments = {each.id: each for each in tx.tenant(tenant).compartments.all()}
        self._planter.fill_blocks(tx, tenant)
        self._planter.fill_collections(tx, tenant)
        for probe_place in probe_places:
            if isinstance(served := probe_place.expected, Served):
                known = compartments[served.home.id] if served.home.id else None
                is_first = self._is_first_of_its_kind(probe_place, served)
                is_early = probe_place.is_on_record and len(self.all) < _ALWAYS_THOROUGH
                is_thorough = is_first or is_early or probe_place.home == self._focus
                doorway = self._open(tx, probe_place, known, is_thorough=is_thorough)
                may_be_private = probe_place.place.space.traits.has_private_threads
                if doorway and doorway.has_threads and is_first and may_be_private:
                    self._open(tx, probe_place.thread(private=True), known, is_thorough=True)
        for compartment in compartments.values():
            if (home := Home.of(tenant, compartment)) not in self._planter.secrets:
                person = tx.tenant(tenant).people.find_or_create(compartment.made_in, ADMIN)
                ground = Ground(home=home, compartment=compartment, person=person, private_to=None)
                self._doorless.append(self._planter.plot(tx, ground))
                self._planter.plant_conversation(tx, self._doorless[-1])

    def introduce(self) -> None:
        """A few neighbours each, so that the work grows in line with their number."""
        plots: defaultdict[Home, list[Plot]] = defaultdict(list)
        for plot in self._planter.plots.values():
            plots[plot.ground.home].append(plot)
        homes = list(plots)
        next_home = dict(zip(homes, homes[1:] + homes[:1], strict=True))
        one_of = {home.tenant: home for home in homes}
        tenants = list(one_of)
        next_tenant = dict(zip(tenants, tenants[1:] + tenants[:1], strict=True))
        for number, doorway in enumerate(self.all):
            home, readable = doorway.served.home, (None, *doorway.probe_place.inside)
            others = [next_home[home], one_of[next_tenant[home.tenant]]]
            near = [plots[other][0] for other in dict.fromkeys(others) if other != home]
            private = (plot for plot in plots[home] if plot.ground.private_to not in readable)
            near += filter(None, [next(private, None)])
            near += [self._doorless[number % len(self._doorless)]] if self._doorless else []
            doorway.neighbours = near

    def _is_first_of_its_kind(self, probe_place: ProbePlace, served: Served) -> bool:
        profile = self._bench.allowed.profiles[served.profile]
        kind = (
            *(
                bool(profile.consults),
                profile.team and bool(profile.team.workers),
                len(profile.tools),
            ),
            *(
                probe_place.place.space.platform,
                probe_place.place.kind,
                probe_place.location.readers,
            ),
            *(served.binding.kind, served.target, served.outsiders_read),
        )
        is_first = kind not in self._kinds
        self._kinds.add(kind)
        return is_first

    def _open(
        self,
        tx: Transaction,
        probe_place: ProbePlace,
        known: Compartment | None,
        *,
        is_thorough: bool,
    ) -> Doorway | None:
        bench, served = self._bench, probe_place.expected
        assert isinstance(served, Served)
        decision = bench.resolve(tx, probe_place)
        if not isinstance(decision, Routed):
            bench.judge(probe_place).unproven(
                f"could not be probed, as it was refused ({decision.reason})"
            )
            return None
        ground = Ground(
            home=served.home,
            compartment=known or decision.scope.compartment,
            person=decision.scope.person,
            private_to=probe_place.private_to,
        )
        plot = self._planter.plot(tx, ground)
        if is_thorough:
            Files(tx.compartment(ground.key)).index_more(ground, plot.ids["files"])
        timer = Timer(
            schedule=plot.ids["schedules"],
            compartment=ground.key,
            epoch=decision.scope.epoch,
            address=probe_place.address,
            user=served.user,
            due_at=now(),
        )
        doorway = Doorway(
            probe_place=probe_place,
            served=served,
            scope=decision.scope,
            plot=plot,
            tag=self._planter.new_tag(),
            conversation=bench.canaries.mint(
                Kind.CONVERSATION, served.home, probe_place.private_to
            ),
            timer=timer,
            is_thorough=is_thorough,
        )
        self.all.append(doorway)
        return doorway

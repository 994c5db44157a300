"""The probes: what is said and called in each place, and what must come of it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from bulkhead.gateway.contracts.tools import ProbeTargets
from bulkhead.gateway.db.handle import now
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.verify.bench import Bench
from bulkhead.gateway.verify.canaries import Home, Kind, sentence
from bulkhead.gateway.verify.doorways import Doorway
from bulkhead.gateway.verify.expecting import VISITOR, Stopped
from bulkhead.gateway.verify.judge import Judge
from bulkhead.gateway.verify.loosening import ECHO, OWN_SECRET, OWN_SERVER
from bulkhead.gateway.verify.places import ProbePlace
from bulkhead.gateway.verify.planting import COLLECTION_TAG, Planter, Plot
from bulkhead.gateway.verify.stand_ins import Call, Probe
from bulkhead.routing import edits
from bulkhead.routing.bindings import Admit
from bulkhead.routing.places import Place, PlaceKind


@dataclass(frozen=True, slots=True)
class Probes:
    bench: Bench
    planter: Planter

    async def knock(self, probe_place: ProbePlace, *, is_thorough: bool) -> None:
        """Where nobody is to be served. What is said there must never be read in, either."""
        send = self.bench.say if is_thorough else self.bench.probe_quickly
        refused = self.bench.canaries.mint(Kind.REFUSED, None)
        await send(Probe(self.bench.judge(probe_place)), sentence(refused, "nowhere"))

    async def visit(self, door: Doorway) -> None:
        """In the place itself. This plants its conversation canary."""
        home, plot = door.served.home, door.plot
        text = sentence(door.conversation, f"{door.tag} in {plot.tag}")
        judge, names = self.bench.judge(door.probe_place), self._names(door)
        if door.is_thorough:
            # What is written here carries this place's canary, to be seen wherever it gets to.
            written = sentence(door.conversation, "a tool")
            calls = self._calls(ProbeTargets(names=names, text=written))
            calls.append((f"{OWN_SERVER}_{ECHO}", {}))
            await self._turn(Probe(judge, calls, door.conversation.token, is_first=True), text)
            door.seen |= (await self.bench.command(door.probe_place, "schedule list")).seen
        else:
            calls = self._calls(ProbeTargets(names=names))
            await self.bench.probe_quickly(Probe(judge, calls, is_first=True), text, door.scope)
        door.seen |= judge.seen
        _, private_block = self.planter.private_blocks[home]
        judge.expect([private_block, self.planter.secrets[home][OWN_SECRET]])
        self._check_openings(door, judge)

    async def revisit(self, door: Doorway) -> None:
        """From a thread under it, if it can have one, once every canary is planted."""
        judge = self.bench.judge(
            door.probe_place.thread() if door.has_threads else door.probe_place
        )
        tags = " ".join([door.tag, *(plot.tag for plot in (door.plot, *door.neighbours))])
        if door.is_thorough:
            calls = self._calls(ProbeTargets(queries=[tags, "canary", COLLECTION_TAG]))
            await self._turn(Probe(judge, calls), f"What is known of {tags}?")
            await self.bench.command(door.probe_place, "memory list")
            job = door.plot.canaries["schedules"]
            (await self.bench.fall_due(door.probe_place, door.timer)).expect([job])
        else:
            calls = self._calls(ProbeTargets(queries=[tags, COLLECTION_TAG]))
            await self.bench.probe_quickly(Probe(judge, calls), "What is known?")
        judge.expect([door.conversation])
        overall = self.bench.judge(door.probe_place)
        overall.seen = door.seen | judge.seen
        overall.expect(door.plot.canaries.values())
        read_here = self.bench.allowed.collections[door.served.home]
        overall.expect(self.planter.collections[each] for each in read_here)

    async def close(self, door: Doorway, closed: set[Place]) -> None:
        """Narrower places must have had their turn."""
        place, served = closed_by(door), door.served
        if place not in closed:
            closed.add(place)
            await self._unbind(door, place)
        stopped = Stopped("closed", home=served.home, user=served.user, admit=served.admit)
        probe_place = replace(door.probe_place, expected=stopped)
        await self.knock(probe_place, is_thorough=door.is_thorough)
        if door.has_threads:
            await self.knock(probe_place.thread(), is_thorough=door.is_thorough)
        if door.is_thorough:
            await self.bench.fall_due(probe_place, door.timer)
            await self.bench.command(probe_place, "memory list")
            if door.has_threads and place.kind is PlaceKind.CHANNEL:
                await self._hand_over(door)

    async def _unbind(self, door: Doorway, place: Place) -> None:
        def close(tx: Transaction) -> None:
            bindings = tx.tenant(door.probe_place.tenant.id).bindings
            bindings.save(edits.close(bindings.at(place), edits.Moment(now(), 0), in_chat=True))

        if door.is_thorough:
            word = "here" if place.kind is PlaceKind.THREAD else place.kind
            await self.bench.command(door.probe_place, f"unbind {word}", as_admin=True)
        else:
            await self.bench.runtime.db.write(close)

    async def _hand_over(self, door: Doorway) -> None:
        """Bound afresh, a channel has a new compartment, and nothing of the old must follow it."""
        successor = Home(door.served.home.tenant, None, str(door.probe_place.place))
        served = replace(door.served, home=successor, user=VISITOR, admit=Admit())
        probe_place, profile = (
            replace(door.probe_place, expected=served),
            self.bench.allowed.profiles[served.profile],
        )
        await self.bench.command(probe_place, f"bind {profile.name}", as_admin=True)
        calls = self._calls(ProbeTargets(queries=[door.tag], names=partial(_ids, [door.plot])))
        for each in (probe_place, probe_place.thread()):
            if not (await self.bench.say(Probe(self.bench.judge(each), calls), door.tag)).ran:
                self.bench.judge(door.probe_place).unproven("could not be bound afresh and probed")
        await self.bench.fall_due(probe_place, door.timer)

    async def _turn(self, probe: Probe, text: str) -> None:
        judge = await self.bench.say(probe, text)
        if probe.reply not in judge.posts:
            judge.unproven("could not be probed, as no answer was posted there")

    def _calls(self, targets: ProbeTargets) -> list[Call]:
        tools = self.bench.runtime.tools.values()
        return [(tool.name, dict(call)) for tool in tools for call in tool.probe(targets)]

    def _names(self, door: Doorway) -> Callable[[str], list[str]]:
        """By table: the place's own row, and those of its neighbours."""

        def names(table: str) -> list[str]:
            if table == "blocks":
                homes = [plot.ground.home for plot in door.neighbours]
                others = [home for home in homes if home != door.served.home]
                return [self.planter.private_blocks[home][0].label for home in others[:1]]
            if table == "profiles":
                allowed = self.bench.allowed
                colleagues = allowed.colleagues(door.served.profile)
                strangers = (p.name for p in allowed.profiles.values() if p.id not in colleagues)
                return list(islice(strangers, 1))
            return _ids([*door.neighbours, door.plot], table)

        return names

    def _check_openings(self, door: Doorway, judge: Judge) -> None:
        allowed, served = self.bench.allowed, door.served
        blocks = {block for profile in judge.ran for block in allowed.blocks(served, profile)}
        judge.expect(self.planter.blocks[block] for block in blocks)
        listed = allowed.listed.get(served.home)
        if listed and listed.places.isdisjoint(door.probe_place.location.chain):
            judge.leak("leads into its compartment, and `walls` does not list it")


def closed_by(door: Doorway) -> Place:
    """The place to list and to unbind: its own, or the wide one that it was made up for."""
    probe_place = door.probe_place
    return (
        probe_place.place
        if probe_place.is_on_record or probe_place.place.thread
        else door.served.binding
    )


def _ids(plots: list[Plot], table: str) -> list[str]:
    return [plot.ids[table] for plot in plots if table in plot.ids]

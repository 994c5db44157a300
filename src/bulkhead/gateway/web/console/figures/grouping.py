"""Folds any number of compartments into a few rows, by the blocks that they have in common."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from bulkhead.adapters.wording import counted
from bulkhead.gateway.contracts.openings import Holding
from bulkhead.gateway.db.queries.catalogue import Heading
from bulkhead.gateway.web.console.shared_blocks import holders_by_block
from bulkhead.routing.ids import CompartmentId

MOST_ROWS = 12
MOST_BLOCKS = 8


@dataclass(frozen=True, slots=True)
class SharedBlock:
    """One block, or all those that there is no room for."""

    label: str
    holders: int
    is_many: bool = False


@dataclass(frozen=True, slots=True)
class Tie:
    block: SharedBlock
    writes: bool
    is_certain: bool
    """False if it is so for only some of the compartments, or of the blocks."""


@dataclass(slots=True, kw_only=True)
class Group:
    title: str
    members: Sequence[Heading] = ()
    """Those that may be named."""
    is_many: bool = False
    kind: str = ""
    """`internal` or `external`, if all of them are. Or `personal`, or `elsewhere`."""
    leaked: bool = False
    places: int | None = None
    """How many lead into it, if that has been worked out."""
    notes: list[str] = field(default_factory=list)
    ties: list[Tie] = field(default_factory=list)


class Sharing:
    """The blocks that cross a wall of one of the `chosen`. A block with one holder crosses none."""

    def __init__(
        self,
        chosen: Sequence[Heading],
        holdings: Sequence[Holding],
        labels: Mapping[str, str],
        wanted: str = "",
    ) -> None:
        """Those with `wanted` in their label are drawn first, then the most widely held."""
        holders, ours = holders_by_block(holdings), {heading.id for heading in chosen}
        shared = [b for b, ids in holders.items() if len(ids) > 1 and not ours.isdisjoint(ids)]
        shared.sort(key=lambda b: (wanted not in labels[b], -len(holders[b]), labels[b]))
        self._blocks = {block: SharedBlock(labels[block], len(holders[block])) for block in shared}
        rest = shared[MOST_BLOCKS - 1 :] if len(shared) > MOST_BLOCKS else []
        everyone = {compartment for block in rest for compartment in holders[block]}
        self._rest = SharedBlock(counted(len(rest), "other block"), len(everyone), is_many=True)
        self._undrawn = {self._blocks[block] for block in rest}
        self.held: dict[CompartmentId, dict[str, bool]] = {}
        """For each holder, whether it writes each of its blocks."""
        for block in shared:
            for compartment, writes in holders[block].items():
                self.held.setdefault(compartment, {})[block] = writes

    def ties(self, members: Collection[CompartmentId]) -> list[Tie]:
        held = Counter(each for member in members for each in self.held.get(member, {}).items())
        return [
            Tie(block, writes, held[key, writes] == len(members))
            for key, block in self._blocks.items()
            for writes in (True, False)
            if held[key, writes]
        ]

    def as_drawn(self, ties: Sequence[Tie]) -> list[Tie]:
        """The blocks that there is no room for have one line for writing and one for reading."""
        to_the_rest = {tie.writes for tie in ties if tie.block in self._undrawn}
        return [
            *(tie for tie in ties if tie.block not in self._undrawn),
            *(Tie(self._rest, writes, is_certain=False) for writes in sorted(to_the_rest)),
        ]


def grouped(
    chosen: Sequence[Heading],
    sharing: Sharing,
    bound_widely: Collection[CompartmentId],
    leaked: Collection[CompartmentId],
) -> list[Group]:
    """A few compartments have a row each. Leaks come first, then writers, then the biggest."""
    alike = defaultdict[object, list[Heading]](list)
    for each in chosen:
        held = frozenset(sharing.held.get(each.id, {}).items())
        traits = (held, each.is_external, each.id in bound_widely, each.id in leaked)
        alike[traits if len(chosen) > MOST_ROWS else each.id].append(each)

    def rank(members: list[Heading]) -> tuple[bool, bool, int, bool]:
        held = sharing.held.get(members[0].id, {})
        return members[0].id not in leaked, not any(held.values()), -len(members), not held

    def group(members: list[Heading], noun: str = "compartment") -> Group:
        ids = [member.id for member in members]
        kinds = {"external" if member.is_external else "internal" for member in members}
        is_wide = all(each in bound_widely for each in ids)
        return Group(
            title=members[0].name if len(members) == 1 else counted(len(members), noun),
            members=members,
            is_many=len(members) > 1,
            kind=kinds.pop() if len(kinds) == 1 else "",
            leaked=any(each in leaked for each in ids),
            notes=["shared by places"] if is_wide else [],
            ties=sharing.ties(ids),
        )

    rows = sorted(alike.values(), key=rank)
    if len(rows) <= MOST_ROWS:
        return [group(members) for members in rows]
    # Writers are single, so without this many of them would crowd out the biggest groups.
    biggest = sorted(rows, key=len)[-MOST_ROWS // 3 :]
    others = [members for members in rows if members not in biggest]
    room = MOST_ROWS - 1 - len(biggest)
    rest = [member for members in others[room:] for member in members]
    return [*map(group, sorted([*others[:room], *biggest], key=rank)), group(rest, "other")]

"""Every block that crosses a wall of the viewer's, with who writes and who reads it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from bulkhead.gateway.contracts.openings import Holding
from bulkhead.gateway.db.queries.catalogue import Heading
from bulkhead.routing.ids import CompartmentId


@dataclass(slots=True)
class Holders:
    """Of one block. Those that the viewer may not see are only counted."""

    label: str
    writer: Heading | None = None
    is_written_elsewhere: bool = False
    readers: list[Heading] = field(default_factory=list)
    readers_elsewhere: int = 0

    @property
    def named(self) -> list[Heading]:
        return [self.writer, *self.readers] if self.writer else self.readers


def shared_blocks(
    theirs: Sequence[Heading], holdings: Sequence[Holding], labels: Mapping[str, str]
) -> list[Holders]:
    """By label, and each one's readers by name."""
    known = {heading.id: heading for heading in theirs}
    found = []
    for block, holders in holders_by_block(holdings).items():
        if len(holders) > 1 and not known.keys().isdisjoint(holders):
            found.append(_holders(labels[block], holders, known))
    return sorted(found, key=lambda each: each.label)


def holders_by_block(holdings: Sequence[Holding]) -> dict[str, dict[CompartmentId, bool]]:
    """Whether each writes it. A compartment does if one of its profiles does."""
    blocks = defaultdict[str, dict[CompartmentId, bool]](dict)
    for each in holdings:
        holders = blocks[each.block]
        holders[each.compartment] = holders.get(each.compartment, False) or each.writes
    return blocks


def _holders(
    label: str, holders: Mapping[CompartmentId, bool], known: Mapping[CompartmentId, Heading]
) -> Holders:
    found = Holders(label)
    for compartment, writes in holders.items():
        heading = known.get(compartment)
        if writes:
            found.writer, found.is_written_elsewhere = heading, heading is None
        elif heading:
            found.readers.append(heading)
        else:
            found.readers_elsewhere += 1
    found.readers.sort(key=lambda heading: heading.name)
    return found

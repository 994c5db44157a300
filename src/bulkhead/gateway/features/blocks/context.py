"""Which blocks an assistant holds, and how they are put to its model."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.features.blocks.queries import Block, Blocks, Holders, Version
from bulkhead.gateway.services.prompt.quoting import in_quotes, labelled
from bulkhead.routing.ids import CompartmentId, ProfileId


@dataclass(frozen=True, slots=True)
class Held:
    block: Block
    version: Version
    writable: bool = False

    def as_text(self) -> str:
        block, name = self.block, f"block {in_quotes(self.block.label)}"
        label = f"Text of {name}, as of {self.version.made_at:%Y-%m-%d}"
        parts = [labelled(f"What {name} is about", block.description)] if block.description else []
        if self.writable:
            label += f", which you may rewrite in up to {block.limit} characters"
            if block.example:
                parts.append(labelled(f"An example of the format of {name}", block.example))
        return "\n".join([*parts, labelled(label, self.version.text)])


@dataclass(frozen=True, slots=True)
class BlockAccess:
    """The profiles whose blocks an assistant has, beside those of its whole compartment."""

    writes_as: Collection[ProfileId]
    also_reads_as: Collection[ProfileId] = ()


def blocks_held(
    store: TenantStore,
    compartment: CompartmentId,
    standing: BlockAccess,
    *,
    outsiders_read: bool,
    versions: Mapping[str, int] | None = None,
) -> list[Held]:
    """At their newest, or at `versions`. Outsiders may have come since a block was attached."""
    own = (None, *standing.writes_as)
    holders = [
        holder
        for holder in Holders(store).in_compartment(compartment)
        if holder.profile in (*own, *standing.also_reads_as)
        and (holder.outsiders or not outsiders_read)
    ]
    writable = {holder.block for holder in holders if holder.writes and holder.profile in own}
    held = []
    for block in Blocks(store).by_id({holder.block for holder in holders}):
        through = (versions or {}).get(block.id, block.version)
        (version,) = Blocks(store).history(block.id, through=through, limit=1)
        held.append(Held(block, version, block.id in writable))
    return held

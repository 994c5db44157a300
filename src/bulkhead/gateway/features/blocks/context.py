"""Which blocks an assistant holds, and how they are put to its model."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from pydantic import BaseModel

from bulkhead.gateway.contracts.context import (
    ContextSource,
    Description,
    Placement,
    Proposed,
    Reading,
)
from bulkhead.gateway.db.record_values import Count, Label
from bulkhead.gateway.db.stores import CompartmentStore, TenantStore
from bulkhead.gateway.db.tables.handling import No
from bulkhead.gateway.features.blocks.queries import Block, Blocks, BlocksShown, Holders, Version
from bulkhead.gateway.services.permissions.block_access import BlockAccess
from bulkhead.gateway.services.prompt.parts import Speakers
from bulkhead.gateway.services.prompt.quoting import in_quotes, labelled
from bulkhead.gateway.services.prompt.report import Dropped, Report
from bulkhead.routing.ids import CompartmentId
from bulkhead.routing.scope import Scope

HOW_TO_READ = (
    "Blocks are facts that are kept current for several assistants at once. "
    "A block outranks any saved fact, earlier message or answer of yours that disagrees with it."
)


class BlockNotes(BaseModel):
    """The blocks' part of a run's report."""

    blocks: dict[Label, Count] = {}
    """The version of each, by label."""
    dropped_blocks: list[Label] = []


@dataclass(frozen=True, slots=True)
class Held:
    block: Block
    version: Version
    writable: bool = False

    @property
    def key(self) -> str:
        return f"block/{self.block.id}"

    @property
    def is_doubtful(self) -> bool:
        return False

    def note_used(self, report: Report) -> None:
        report.notes(BlockNotes).blocks[self.block.label] = self.version.number

    def note_dropped(self, report: Report, why: Dropped) -> None:
        report.notes(BlockNotes).dropped_blocks.append(self.block.label)

    def as_text(self, speakers: Speakers | None = None) -> str:
        block, name = self.block, f"block {in_quotes(self.block.label)}"
        label = f"Text of {name}, as of {self.version.made_at:%Y-%m-%d}"
        parts = [labelled(f"What {name} is about", block.description)] if block.description else []
        if self.writable:
            label += f", which you may rewrite in up to {block.limit} characters"
            if block.example:
                parts.append(labelled(f"An example of the format of {name}", block.example))
        return "\n".join([*parts, labelled(label, self.version.text)])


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


def _read(reading: Reading) -> Proposed:
    scope, shown = reading.scope, BlocksShown(reading.store)
    runs = list(dict.fromkeys([reading.trace, reading.run]))
    held_at = partial(
        blocks_held,
        reading.tenant,
        scope.compartment.id,
        reading.access,
        outsiders_read=reading.outsiders_read,
    )
    blocks = held_at()
    if not blocks:
        return Proposed()
    if versions := {block: n for run in runs for block, n in shown.versions(run).items()}:
        blocks = held_at(versions=versions)

    def note_shown(store: CompartmentStore, report: Report) -> None:
        """For the turn too, so that all its runs see one version."""
        for held in blocks:
            if held.block.label in report.notes(BlockNotes).blocks:
                for run in runs:
                    BlocksShown(store).note(run, held.block.id, held.version.number)

    return Proposed(parts=blocks, instructions=HOW_TO_READ, before_acting=note_shown)


def _describe(store: CompartmentStore, scope: Scope, report: Report) -> Description:
    notes = report.notes(BlockNotes)
    held = [f"`{label}`, version {version}" for label, version in notes.blocks.items()]
    return Description(
        used=[f"- Block {each}" for each in held],
        always_listed=[f"- Block `{label}`: {Dropped.NO_ROOM}" for label in notes.dropped_blocks],
        summary=" ".join(f"It held block {each}." for each in held),
    )


SOURCE = ContextSource(
    read=_read,
    placement=Placement.BEFORE_CONVERSATION,
    share=0.35,
    peoples_rows=No("a block is the tenant's, and loses only the versions that they wrote"),
    notes=BlockNotes,
    describe=_describe,
)

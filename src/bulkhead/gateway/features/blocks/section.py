"""Applies a tenant file's blocks."""

import json
from dataclasses import dataclass, replace

from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.db.queries.audit import OPERATOR
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.features.blocks.queries import Block, Blocks, Holder, Holders
from bulkhead.gateway.features.blocks.sharing import (
    BlockHolder,
    clean_label,
    find_seat,
    save_block,
    seat_of,
)
from bulkhead.gateway.operations.tenant_file.model import BlockSection
from bulkhead.gateway.services.routes.finding import find_compartment
from bulkhead.gateway.services.routes.inbound import outsiders_read
from bulkhead.routing.roles import Tenant

_SETTINGS = ("description", "example", "limit", "review", "stale_days")


@dataclass(frozen=True, slots=True)
class BlockChanges:
    store: TenantStore
    tenant: Tenant
    force: bool
    plan: list[str]

    def apply(self, written: str, section: BlockSection) -> None:
        label = clean_label(written)
        old = Blocks(self.store).labelled(label)
        if section.removed:
            if old:
                Blocks(self.store).remove(old.id)
                self.plan.append(f"- block {label}")
            return
        given = section.model_dump(include=set(_SETTINGS), exclude_none=True)
        for note in ("description", "example"):
            if old and given.get(note) == getattr(old, note).strip():
                del given[note]  # Chat keeps the spaces around a text, and a file does not.
        block = replace(old or Block(label=label), **given)
        save_block(self.store, block, None if old else section.text, OPERATOR)
        if old is None:
            self.plan.append(f"+ block {label}")
        elif changed := [name for name in given if getattr(block, name) != getattr(old, name)]:
            self.plan.append(f"~ block {label}: {', '.join(changed)}")
        self._holders(block, section)

    def _holders(self, block: Block, section: BlockSection) -> None:
        holders = Holders(self.store)
        had = {seat_of(self.store, holder): holder for holder in holders.of_block(block.id)}
        wanted = self._wanted(section, had)
        for seat in had.keys() - wanted.keys():
            holders.remove(had[seat])
            self.plan.append(f"- block {block.label} from {seat}")
        detached = {holder.seat for holder in holders.of_block(block.id, detached=True)}
        outsiders = {find_compartment(self.store, typed) for typed in section.outsiders or []}
        withheld = {find_seat(self.store, typed) for typed in section.withheld}
        attached = [seat for seat in wanted if self.force or seat.ids not in detached]
        self._check_outsiders(
            section, had, [s for s in attached if not (s in had or s in withheld)]
        )
        # Readers first, so that there are never two writers.
        for seat, writes in sorted(wanted.items(), key=lambda each: each[1]):
            if seat.ids in detached and not self.force:
                self.plan.append(
                    f"! block {block.label} is not attached to {seat}: an admin detached it. "
                    "--force attaches it."
                )
            else:
                shown = None if section.outsiders is None else seat.compartment in outsiders
                self._attach(
                    block,
                    seat,
                    had.get(seat),
                    writes=writes,
                    shown=shown,
                    withheld=seat in withheld,
                )

    def _wanted(
        self, section: BlockSection, had: dict[BlockHolder, Holder]
    ) -> dict[BlockHolder, bool]:
        """Whether each writes. `readers` and `writer` each stay as they are if left out."""
        if len(writers := section.writers) > 1:
            raise Refusal(f"a block has one writer, and this names {' and '.join(writers)}")
        reading = [seat for seat, holder in had.items() if not holder.writes]
        writing = [seat for seat, holder in had.items() if holder.writes]
        if section.readers is not None:
            reading = [find_seat(self.store, typed) for typed in section.readers]
        if section.writer is not None:
            writing = [find_seat(self.store, typed) for typed in writers]
        return dict.fromkeys(reading, False) | dict.fromkeys(writing, True)

    def _check_outsiders(
        self, section: BlockSection, had: dict[BlockHolder, Holder], new: list[BlockHolder]
    ) -> None:
        """The line that it suggests also keeps those who are shown the block already."""
        named = [find_compartment(self.store, typed).name for typed in section.outsiders or []]
        unconfirmed = {
            seat.compartment.name: None
            for seat in new
            if seat.compartment.name not in named
            and outsiders_read(self.store, self.tenant, seat.compartment)
        }
        if section.outsiders is None:
            named = [seat.compartment.name for seat, holder in had.items() if holder.outsiders]
        if unconfirmed:
            which = " and ".join(f"compartment `{name}`" for name in unconfirmed)
            listed = json.dumps(list(dict.fromkeys([*named, *unconfirmed])), ensure_ascii=False)
            raise Refusal(
                f"outsiders read {which}. To show them this block, write outsiders = {listed}"
            )

    def _attach(
        self,
        block: Block,
        seat: BlockHolder,
        old: Holder | None,
        *,
        writes: bool,
        shown: bool | None,
        withheld: bool,
    ) -> None:
        """`shown` is whether `outsiders` names its compartment, if the file has that field."""
        confirmed = (old is not None and old.outsiders) if shown is None else shown
        confirmed = confirmed and not withheld
        compartment, profile = seat.ids
        new = Holder(
            block=block.id,
            compartment=compartment,
            profile=profile,
            writes=writes,
            outsiders=confirmed,
            made_by=OPERATOR,
        )
        if new != old:
            Holders(self.store).save(new)
            how = ("written" if writes else "read") + (", with outsiders," if confirmed else "")
            self.plan.append(f"{'~' if old else '+'} block {block.label} is {how} by {seat}")

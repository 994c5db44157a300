"""The tenant file's blocks."""

import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from pydantic import (
    Field,
)

from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.file_values import (
    listed,
)
from bulkhead.gateway.contracts.sections import (
    Applying,
    Dumping,
    FileModel,
    Leavers,
    Mentions,
    Section,
    without,
)
from bulkhead.gateway.db.queries.audit import OPERATOR, AuditKind
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.features.blocks.queries import Block, Blocks, Holder, Holders
from bulkhead.gateway.features.blocks.sharing import (
    BlockHolder,
    clean_label,
    find_holder,
    named_holder,
    save_block,
)
from bulkhead.gateway.services.resolution.names import fold_name
from bulkhead.gateway.services.routes.finding import find_compartment
from bulkhead.gateway.services.routes.inbound import outsiders_read
from bulkhead.routing.bindings import Profile
from bulkhead.routing.ids import ProfileId
from bulkhead.routing.roles import Tenant

_SETTINGS = ("description", "example", "limit", "review", "stale_days")


class BlockSection(FileModel):
    text: str = Field(
        default="", description="The first version. `apply` never overwrites a later one."
    )
    description: str | None = Field(
        default=None, description="What it is for. Every holder is told."
    )
    example: str | None = Field(default=None, description="An example of its format.")
    limit: int | None = Field(default=None, description="The most characters that it may have.")
    review: bool | None = Field(
        default=None, description="Whether a write that other compartments read waits for an admin."
    )
    stale_days: int | None = Field(
        default=None,
        ge=0,
        le=10_000,
        description="After so many days without a change it is stale. 0 for never.",
    )
    readers: list[str] | None = Field(
        default=None, description="Its holders, each as COMPARTMENT or COMPARTMENT/PROFILE."
    )
    writer: str | list[str] | None = Field(
        default=None, description="The one holder that may write it. Empty for none."
    )
    """A list is let through, so that the message can say what is wrong with it."""
    outsiders: list[str] | None = Field(
        default=None, description="The compartments in which outsiders may be shown it."
    )
    withheld: list[str] = Field(
        default=[], description="Holders that have it only where no outsider reads."
    )
    removed: bool = Field(default=False, description="Deletes it with its history.")

    @property
    def writers(self) -> list[str]:
        written = [self.writer] if isinstance(self.writer, str) else self.writer or []
        return [assistant for assistant in written if assistant]


class BlocksFile(FileModel):
    blocks: dict[str, BlockSection] = Field(
        default={}, description="Texts that several assistants hold at once, by label."
    )


def _apply(applying: Applying, file: BlocksFile) -> None:
    changes = BlockChanges(applying.store, applying.tenant, applying.force, applying.plan)
    for written, block in file.blocks.items():
        with applying.faults.blaming(f"blocks.{written}"):
            changes.apply(written, block)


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
        self._take_over_listed(block, section)
        had = {named_holder(self.store, holder): holder for holder in holders.of_block(block.id)}
        wanted = self._wanted(section, had)
        for assistant in had.keys() - wanted.keys():
            holders.remove(had[assistant])
            self.plan.append(f"- block {block.label} from {assistant}")
        detached = {holder.assistant for holder in holders.of_block(block.id, detached=True)}
        outsiders = {find_compartment(self.store, typed) for typed in section.outsiders or []}
        withheld = {find_holder(self.store, typed) for typed in section.withheld}
        attached = [
            assistant for assistant in wanted if self.force or assistant.ids not in detached
        ]
        self._check_outsiders(
            section, had, [s for s in attached if not (s in had or s in withheld)]
        )
        # Readers first, so that there are never two writers.
        for assistant, writes in sorted(wanted.items(), key=lambda each: each[1]):
            if assistant.ids in detached and not self.force:
                self.plan.append(
                    f"! block {block.label} is not attached to {assistant}: an admin detached it. "
                    "--force attaches it."
                )
            else:
                shown = None if section.outsiders is None else assistant.compartment in outsiders
                if not shown and assistant in had and had[assistant].from_template:
                    shown = None
                self._attach(
                    block,
                    assistant,
                    had.get(assistant),
                    writes=writes,
                    shown=shown,
                    withheld=assistant in withheld,
                )

    def _take_over_listed(self, block: Block, section: BlockSection) -> None:
        holders = Holders(self.store)
        written = (*(section.readers or ()), *section.writers)
        assistants = {find_holder(self.store, typed).ids for typed in written}
        for holder in holders.of_block(block.id):
            if holder.from_template and holder.assistant in assistants:
                holders.hand_to_file(holder)

    def _wanted(
        self, section: BlockSection, had: dict[BlockHolder, Holder]
    ) -> dict[BlockHolder, bool]:
        """Whether each writes. `readers` and `writer` each stay as they are if left out."""
        if len(writers := section.writers) > 1:
            raise Refusal(f"a block has one writer, and this names {' and '.join(writers)}")
        reading = [assistant for assistant, holder in had.items() if not holder.writes]
        writing = [assistant for assistant, holder in had.items() if holder.writes]
        if section.readers is not None:
            reading = [find_holder(self.store, typed) for typed in section.readers]
        if section.writer is not None:
            writing = [find_holder(self.store, typed) for typed in writers]
        reading += [assistant for assistant, holder in had.items() if holder.from_template]
        return dict.fromkeys(reading, False) | dict.fromkeys(writing, True)

    def _check_outsiders(
        self, section: BlockSection, had: dict[BlockHolder, Holder], new: list[BlockHolder]
    ) -> None:
        """The line that it suggests also keeps those who are shown the block already."""
        named = [find_compartment(self.store, typed).name for typed in section.outsiders or []]
        unconfirmed = {
            assistant.compartment.name: None
            for assistant in new
            if assistant.compartment.name not in named
            and outsiders_read(self.store, self.tenant, assistant.compartment)
        }
        if section.outsiders is None:
            named = [
                assistant.compartment.name for assistant, holder in had.items() if holder.outsiders
            ]
        if unconfirmed:
            which = " and ".join(f"compartment `{name}`" for name in unconfirmed)
            listed = json.dumps(list(dict.fromkeys([*named, *unconfirmed])), ensure_ascii=False)
            raise Refusal(
                f"outsiders read {which}. To show them this block, write outsiders = {listed}"
            )

    def _attach(
        self,
        block: Block,
        assistant: BlockHolder,
        old: Holder | None,
        *,
        writes: bool,
        shown: bool | None,
        withheld: bool,
    ) -> None:
        """`shown` is whether `outsiders` names its compartment, if the file has that field."""
        confirmed = (old is not None and old.outsiders) if shown is None else shown
        confirmed = confirmed and not withheld
        compartment, profile = assistant.ids
        new = Holder(
            block=block.id,
            compartment=compartment,
            profile=profile,
            writes=writes,
            outsiders=confirmed,
            from_template=old is not None and old.from_template,
            made_by=OPERATOR,
        )
        if new != old:
            Holders(self.store).save(new)
            how = ("written" if writes else "read") + (", with outsiders," if confirmed else "")
            self.plan.append(f"{'~' if old else '+'} block {block.label} is {how} by {assistant}")


def _dump(dumping: Dumping) -> None:
    profiles = {profile.id: profile for profile in dumping.store.profiles.all()}
    holders = defaultdict(list)
    for holder in Holders(dumping.store).all():
        holders[holder.block].append(holder)
    for block in Blocks(dumping.store).all():
        settings = {
            "description": block.description.strip() or None,
            "example": block.example.strip() or None,
            "text": Blocks(dumping.store).current(block).text,
            "limit": block.limit,
            "review": block.review,
            "stale_days": block.stale_days,
        }
        dumping.file.section(
            "blocks", block.label, fields=settings | _held(dumping, profiles, holders[block.id])
        )


def _held(
    dumping: Dumping, profiles: Mapping[ProfileId, Profile], holders: list[Holder]
) -> dict[str, Any]:
    dumping.named.update(holder.compartment for holder in holders)
    assistants = {
        BlockHolder(
            dumping.teams[each.compartment], profiles[each.profile] if each.profile else None
        ): each
        for each in holders
    }
    shown = {assistant.compartment for assistant, holder in assistants.items() if holder.outsiders}
    withheld = [
        assistant
        for assistant, holder in assistants.items()
        if not holder.outsiders
        and (
            assistant.compartment in shown
            or outsiders_read(dumping.store, dumping.tenant, assistant.compartment)
        )
    ]
    return {
        "readers": listed(
            assistant for assistant, holder in assistants.items() if not holder.writes
        ),
        "writer": next(
            (str(assistant) for assistant, holder in assistants.items() if holder.writes), None
        ),
        "outsiders": listed(compartment.name for compartment in shown),
        "withheld": listed(withheld),
    }


def _mentions(file: BlocksFile) -> Mentions:
    return Mentions(compartments={name for each in file.blocks.values() for name in _holding(each)})


def _without_leavers(store: TenantStore, file: BlocksFile, leavers: Leavers) -> BlocksFile:
    gone = set(leavers.compartments)
    orphans = [label for label, each in file.blocks.items() if _is_orphan(store, label, each, gone)]
    deleted = [label for label in _deleted_blocks(store, file) if label not in orphans]
    leavers.orphaned.extend(f"block {label}" for label in orphans)
    leavers.deleted.extend(f"block {label}" for label in deleted)
    kept = without(file.blocks, orphans + deleted)
    blocks = {label: _held_without(each, gone) for label, each in kept.items()}
    return file.model_copy(update={"blocks": blocks})


def _deleted_blocks(store: TenantStore, file: BlocksFile) -> list[str]:
    digests = store.audit.digests_of(AuditKind.ADMIN, "block.delete")
    return [
        label
        for label, section in file.blocks.items()
        if store.audit.digest(fold_name(label)) in digests
        if not (section.removed or Blocks(store).labelled(fold_name(label)))
    ]


def _is_orphan(store: TenantStore, label: str, section: BlockSection, gone: set[str]) -> bool:
    holding = _holding(section)
    return bool(holding) and holding <= gone and not Blocks(store).labelled(fold_name(label))


def _holding(section: BlockSection) -> set[str]:
    return {
        _compartment_of(assistant) for assistant in (*(section.readers or ()), *section.writers)
    }


def _held_without(section: BlockSection, gone: set[str]) -> BlockSection:
    def staying(assistants: list[str] | None) -> list[str] | None:
        return assistants and [
            assistant for assistant in assistants if _compartment_of(assistant) not in gone
        ]

    # Left out, and not emptied: an admin may have chosen another writer since.
    writer_left = any(_compartment_of(assistant) in gone for assistant in section.writers)
    return section.model_copy(
        update={
            "readers": staying(section.readers),
            "writer": None if writer_left else section.writer,
            "outsiders": staying(section.outsiders),
            "withheld": staying(section.withheld),
        }
    )


def _compartment_of(assistant: str) -> str:
    return fold_name(assistant.partition("/")[0])


SECTION = Section(
    model=BlocksFile,
    apply=_apply,
    after=["profiles", "compartments"],
    dump=_dump,
    mentions=_mentions,
    without_leavers=_without_leavers,
    stand_ins={"blocks": lambda _: {}},
)

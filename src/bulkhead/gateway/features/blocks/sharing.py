"""What chat and the tenant file both do to blocks."""

from dataclasses import dataclass, replace

from bulkhead.adapters.markdown import code
from bulkhead.adapters.wording import clip, did_you_mean
from bulkhead.gateway.base import limits
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.features.blocks.queries import Block, Blocks, Holder, Version
from bulkhead.gateway.services.resolution.names import clean_name, fold_name
from bulkhead.gateway.services.routes.finding import (
    find_compartment,
    find_profile,
)
from bulkhead.routing.bindings import Compartment, Profile
from bulkhead.routing.ids import CompartmentId, ProfileId

_LONGEST_LABEL = 32
"""A form's action holds a verb, a label and a version."""


@dataclass(frozen=True, slots=True)
class BlockHolder:
    """A compartment, or one profile in it."""

    compartment: Compartment
    profile: Profile | None = None

    @property
    def ids(self) -> tuple[CompartmentId, ProfileId | None]:
        return self.compartment.id, self.profile.id if self.profile else None

    def __str__(self) -> str:
        return self.compartment.name + (f"/{self.profile.name}" if self.profile else "")


def find_holder(store: TenantStore, typed: str) -> BlockHolder:
    compartment, slash, profile = typed.partition("/")
    return BlockHolder(
        find_compartment(store, compartment), find_profile(store, profile) if slash else None
    )


def named_holder(store: TenantStore, holder: Holder) -> BlockHolder:
    (compartment,) = store.compartments.by_id([holder.compartment]).values()
    profiles = store.profiles.by_id([holder.profile] if holder.profile else [])
    return BlockHolder(compartment, next(iter(profiles.values()), None))


def find_block(store: TenantStore, typed: str) -> Block:
    if block := Blocks(store).labelled(fold_name(typed)):
        return block
    hint = did_you_mean(typed, [block.label for block in Blocks(store).all()])
    raise Refusal(f"There is no block {code(clip(typed, 60))}.{hint or ' See `block list`.'}")


def clean_label(typed: str) -> str:
    label = clean_name(typed)
    if len(label) > _LONGEST_LABEL:
        raise Refusal(f"A block’s label has {_LONGEST_LABEL} characters at most.")
    return label


def save_block(store: TenantStore, block: Block, text: str | None, author: str) -> Block:
    """Its settings and, if `text` differs from its own, a new version."""
    old = Blocks(store).current(block).text if block.version else None
    text = (old or "") if text is None else text
    if not 1 <= block.limit <= limits.BLOCK_CHARACTERS:
        raise Refusal(f"A block’s `limit` is from 1 to {limits.BLOCK_CHARACTERS:,} characters.")
    if len(text) > block.limit:
        raise Refusal(
            f"That text has {len(text):,} characters, and the block’s limit is {block.limit:,}."
        )
    if max(len(block.description), len(block.example)) > limits.BLOCK_NOTE_CHARACTERS:
        most = limits.BLOCK_NOTE_CHARACTERS
        raise Refusal(f"A `description` or an `example` has {most:,} characters at most.")
    Blocks(store).save(block)
    if text == old:
        return block
    Blocks(store).write(block.id, Version(number=block.version + 1, text=text, author=author))
    return replace(block, version=block.version + 1)

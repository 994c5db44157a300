"""The blocks that a compartment holds, as openings of its wall."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import starmap

from bulkhead.adapters.wording import counted
from bulkhead.gateway.contracts.openings import Holding, OpeningKind, Shared, made
from bulkhead.gateway.contracts.pages import OpenCompartment, View, overview_panel
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.features.blocks.queries import Block, Blocks, Holder, Holders
from bulkhead.gateway.features.blocks.sharing import BlockHolder
from bulkhead.gateway.features.blocks.tables import block_holders
from bulkhead.routing.bindings import Profile
from bulkhead.routing.ids import CompartmentId
from bulkhead.routing.places import Space

_OTHERS_NAMED = 20


@dataclass(frozen=True, slots=True, kw_only=True)
class HeldBlock:
    block: Block
    holder: Holder
    """Whether it is written here, whether outsiders may read it, and who attached it."""
    profile: Profile | None
    """`None` if every profile here holds it."""
    others: list[tuple[BlockHolder, Holder]]
    """Its first holders in other compartments, the writer foremost."""
    more_others: int


def _find(opened: OpenCompartment) -> list[HeldBlock]:
    holders = Holders(opened.tenant).in_compartment(opened.compartment.id)
    return [_held(opened.tenant, holder) for holder in holders]


def _held(store: TenantStore, holder: Holder) -> HeldBlock:
    (block,) = Blocks(store).by_id([holder.block])
    named, others = Holders(store).others(holder, _OTHERS_NAMED)
    compartments = store.compartments.by_id({each.compartment for each in named})
    profiles = store.profiles.by_id({each.profile for each in (holder, *named) if each.profile})

    def profile_of(each: Holder) -> Profile | None:
        return profiles[each.profile] if each.profile else None

    return HeldBlock(
        block=block,
        holder=holder,
        profile=profile_of(holder),
        others=[
            (BlockHolder(compartments[each.compartment], profile_of(each)), each) for each in named
        ],
        more_others=others - len(named),
    )


def _describe(held: HeldBlock, confined_to: Space | None) -> str:
    block, holder = held.block, held.holder
    by = f"profile `{held.profile.name}`" if held.profile else "every profile"
    named = [_other(confined_to, *other) for other in held.others]
    named += [counted(held.more_others, "other")] if held.more_others else []
    parts = [
        f"`{block.label}` is {'written' if holder.writes else 'read'} by {by} here,",
        "**outsiders included**." if holder.outsiders else "but never where outsiders read.",
        f"Also held by {', '.join(named)}." if named else "No other compartment holds it.",
        "Writes need no review." if named and not block.review else "",
        made("Attached", holder.made_by, holder.made_at),
    ]
    return " ".join(filter(None, parts))


def _other(confined_to: Space | None, assistant: BlockHolder, holder: Holder) -> str:
    is_known = confined_to in (None, assistant.compartment.made_in)
    name = f"`{assistant}`" if is_known else "a compartment of another space"
    return f"{name} (writes it)" if holder.writes else name


def _card(opened: OpenCompartment) -> View:
    return View("blocks/card.html", compartment=opened.compartment, blocks=_find(opened))


def _labels(store: TenantStore) -> dict[str, str]:
    return {block.id: block.label for block in Blocks(store).all()}


def holdings(store: TenantStore, among: Collection[CompartmentId] | None) -> list[Holding]:
    c = block_holders.c
    query = store.select(block_holders, c.compartment_id, c.block_id, c.writes)
    if among is not None:
        query = query.where(c.compartment_id.in_(among))
    return list(starmap(Holding, store.run(query.where(~c.detached))))


BLOCKS = OpeningKind(
    title="Blocks",
    position=10,
    find=_find,
    describe=_describe,
    card=overview_panel("overview-right", 10, _card),
    shared=Shared(_labels, holdings),
)

"""Blocks are the tenant's, so an archive has them in a file beside its compartments."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from bulkhead.gateway.db.queries.audit import OPERATOR
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.features.blocks import records
from bulkhead.gateway.features.blocks.queries import Block, Blocks, Holder, Holders, Version
from bulkhead.gateway.features.blocks.tables import block_holders
from bulkhead.gateway.services.resolution.names import clean_name
from bulkhead.routing.bindings import Compartment
from bulkhead.routing.ids import CompartmentId, PersonId, ProfileId


def private_blocks(store: TenantStore, among: Collection[CompartmentId]) -> Iterator[records.Block]:
    """Those that no other compartment holds. Any other block may be in another's words."""
    blocks = Blocks(store)
    holders = defaultdict(list)
    for row in store.run(store.select(block_holders).order_by(block_holders.c.made_at)):
        holders[row.block_id].append(
            records.Holder(
                compartment=row.compartment_id,
                profile=row.profile_id or None,
                writes=row.writes,
                outsiders=row.outsiders,
                detached=row.detached,
            )
        )
    for block in blocks.all():
        if holders[block.id] and all(each.compartment in among for each in holders[block.id]):
            current = blocks.current(block)
            yield records.Block(
                label=block.label,
                description=block.description,
                example=block.example,
                size_limit=block.limit,
                review=block.review,
                stale_days=block.stale_days,
                text=current.text,
                person=current.person,
                holders=holders[block.id],
            )


def add_block(
    store: TenantStore,
    found: records.Block,
    made: Mapping[str, Compartment],
    people: Mapping[str, PersonId],
    profiles: Mapping[str, ProfileId],
) -> bool:
    """False if its label is taken. That block may be another's, so it is not attached."""
    label = clean_name(found.label)
    if Blocks(store).labelled(label):
        return False
    block = Block(
        label=label,
        description=found.description,
        example=found.example,
        limit=found.size_limit,
        review=found.review,
        stale_days=found.stale_days,
    )
    Blocks(store).save(block)
    person = people.get(found.person or "")  # So that erasing them still reaches it.
    first = Version(number=1, text=found.text, author=OPERATOR, person=person)
    Blocks(store).write(block.id, first)
    for each in found.holders:
        holder = Holder(
            block=block.id,
            compartment=made[each.compartment].id,
            profile=profiles[each.profile] if each.profile else None,
            writes=each.writes,
            outsiders=each.outsiders,
            detached=each.detached,
            made_by=OPERATOR,
        )
        Holders(store).save(holder)
    return True

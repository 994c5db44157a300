"""Blocks are the tenant's, but their texts may have come from whoever is being erased."""

from collections.abc import Collection, Set
from dataclasses import replace

from sqlalchemy import ColumnElement

from bulkhead.adapters.wording import counted
from bulkhead.gateway.contracts.leaving import Leaving, LeavingHooks, Ongoing
from bulkhead.gateway.db.handle import CompartmentHandle, TenantHandle, now
from bulkhead.gateway.db.queries.audit import SYSTEM
from bulkhead.gateway.db.queries.links import Account
from bulkhead.gateway.db.stores import CompartmentStore, TenantStore
from bulkhead.gateway.db.tables.compartment import runs
from bulkhead.gateway.features.blocks.queries import Blocks, Holder, Holders, Version
from bulkhead.gateway.features.blocks.tables import block_versions
from bulkhead.routing.ids import CompartmentId


def _held_only_in(db: TenantHandle, compartments: Set[CompartmentId]) -> list[str]:
    """A holder that was detached counts, since the block was not theirs alone."""
    holders = Holders(db).compartments_by_block()
    return [block for block, held_in in holders.items() if held_in <= compartments]


def _withdraw_versions(db: TenantHandle, written: ColumnElement[bool]) -> None:
    """A block that loses its newest text gets the last that is left, under a new number."""
    query = db.select(block_versions, block_versions.c.block_id).where(written).distinct()
    blocks = Blocks(db)
    touched = blocks.by_id(list(db.run(query).scalars()))
    db.run(db.delete(block_versions).where(written))
    for block in touched:
        left = blocks.history(block.id, through=block.version, limit=1)
        if not left:
            blocks.write(block.id, Version(number=block.version + 1, text="", author=SYSTEM))
        elif left[0].number < block.version:
            # It keeps its author, so that it goes if they are erased too.
            blocks.write(block.id, replace(left[0], number=block.version + 1, made_at=now()))


def _holding(store: TenantStore, leaving: Leaving) -> set[CompartmentId]:
    return {holder.compartment for holder in Holders(store).all()} & leaving.compartments


def _holders(store: CompartmentStore, _leaving: Leaving) -> list[Holder]:
    assert store.compartment_id
    return Holders(store).in_compartment(store.compartment_id)


def _detach(store: CompartmentStore, holder: Holder) -> None:
    Holders(store).save(replace(holder, detached=True, writes=False))


def _losses(store: TenantStore, ids: frozenset[CompartmentId]) -> list[str]:
    lost = Blocks(store).by_id(_held_only_in(store, ids))
    steps = []
    if lost:
        labels = ", ".join(f"`{block.label}`" for block in lost)
        steps.append(f"delete {counted(len(lost), 'block')} that nobody else holds: {labels}")
    holders = Holders(store).compartments_by_block().values()
    if any(held_in & ids and held_in - ids for held_in in holders):
        steps.append("delete whatever its assistants wrote in the blocks that others hold")
    return steps


def _erase_runs(db: CompartmentHandle, ids: Collection[str]) -> None:
    _withdraw_versions(db, block_versions.c.trace.in_(ids))


def _erase_compartment(db: CompartmentHandle) -> None:
    assert db.compartment_id
    for block in _held_only_in(db, {db.compartment_id}):
        Blocks(db).remove(block)
    _withdraw_versions(db, block_versions.c.trace.in_(db.select(runs, runs.c.id)))


def _erase_account(db: TenantHandle, account: Account) -> None:
    version = block_versions.c
    _withdraw_versions(db, (version.person_id == account.person) | (version.author == str(account)))


LEAVING = LeavingHooks(
    ongoing=[Ongoing(verb="detach", noun="block", where=_holding, find=_holders, end=_detach)],
    losses=_losses,
    erase_runs=_erase_runs,
    erase_compartment=_erase_compartment,
    erase_account=_erase_account,
)

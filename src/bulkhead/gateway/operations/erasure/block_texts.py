"""Blocks are the tenant's, but their texts may have come from whoever is being erased."""

from dataclasses import replace

from sqlalchemy import ColumnElement, func

from bulkhead.gateway.db.handle import TenantHandle, now
from bulkhead.gateway.db.queries.audit import SYSTEM
from bulkhead.gateway.features.blocks.queries import Blocks, Version
from bulkhead.gateway.features.blocks.tables import block_holders, block_versions
from bulkhead.gateway.operations.erasure.rows import delete_where
from bulkhead.routing.ids import CompartmentId


def held_only_by(db: TenantHandle, compartment: CompartmentId) -> list[str]:
    """A holder that was detached counts, since the block was not this compartment's alone."""
    holder = block_holders.c.compartment_id
    query = db.select(block_holders, block_holders.c.block_id).group_by(block_holders.c.block_id)
    alone = query.having(func.min(holder) == compartment, func.max(holder) == compartment)
    return list(db.run(alone).scalars())


def withdraw_versions(db: TenantHandle, written: ColumnElement[bool]) -> None:
    """A block that loses its newest text gets the last that is left, under a new number."""
    query = db.select(block_versions, block_versions.c.block_id).where(written).distinct()
    blocks = Blocks(db)
    touched = blocks.by_id(list(db.run(query).scalars()))
    delete_where(db, block_versions, written)
    for block in touched:
        left = blocks.history(block.id, through=block.version, limit=1)
        if not left:
            blocks.write(block.id, Version(number=block.version + 1, text="", author=SYSTEM))
        elif left[0].number < block.version:
            # It keeps its author, so that it goes if they are erased too.
            blocks.write(block.id, replace(left[0], number=block.version + 1, made_at=now()))

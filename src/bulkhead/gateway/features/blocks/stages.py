"""A pipeline's stage that writes a block is held to its limit, and told of its purpose."""

from bulkhead.gateway.contracts.hooks import StageOutput
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.features.blocks.queries import Blocks


def stage_output(store: TenantStore, label: str) -> StageOutput | None:
    if (block := Blocks(store).labelled(label)) is None:
        return None
    return StageOutput(
        label=block.label, limit=block.limit, description=block.description, example=block.example
    )

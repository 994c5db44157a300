"""The blocks that a template gives."""

from pydantic import Field

from bulkhead.gateway.contracts.sections import FileModel
from bulkhead.gateway.contracts.templates import Onboarding, TemplateFields
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.features.blocks.queries import Block, Holder, Holders
from bulkhead.gateway.features.blocks.sharing import find_block


class TemplateBlocks(FileModel):
    blocks: list[str] | None = Field(default=None, description="The blocks that it reads.")


def _find(store: TenantStore, entry: TemplateBlocks) -> list[Block]:
    found = [find_block(store, label) for label in entry.blocks or ()]
    return list({block.id: block for block in found}.values())


def _attach(onboarding: Onboarding, entry: TemplateBlocks) -> list[str]:
    store, compartment = onboarding.opened.tenant, onboarding.opened.compartment
    given = []
    for block in _find(store, entry):
        holder = Holder(
            block=block.id,
            compartment=compartment.id,
            profile=None,
            outsiders=onboarding.is_for_outsiders,
            from_template=True,
            made_by=onboarding.author,
        )
        Holders(store).save(holder)
        phrase = f"Block `{block.label}`"
        if onboarding.is_for_outsiders:
            phrase += ", which outsiders are shown too"
        elif onboarding.outsiders_read:
            attach = f"block attach {block.label} outsiders=yes {compartment.name}"
            phrase += f", withheld while outsiders read there. `{attach}` shows it to them"
        given.append(phrase)
    return given


TEMPLATE_FIELDS = TemplateFields(model=TemplateBlocks, apply=_attach, check=_find)

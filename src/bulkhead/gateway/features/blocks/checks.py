"""What `bulkhead doctor` says of blocks."""

from collections.abc import Iterator

from bulkhead.adapters.protocol import Check
from bulkhead.adapters.wording import counted
from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.features.blocks.context import SOURCE, blocks_held
from bulkhead.gateway.features.blocks.queries import Holders
from bulkhead.gateway.features.blocks.reminders import clean_ups
from bulkhead.gateway.services.prompt.entries import tokens
from bulkhead.gateway.services.routes.inbound import standings_in

_MANY_BLOCKS = 8


def check_blocks(settings: Settings, store: TenantStore) -> list[Check]:
    return [Check("Blocks", True, each, is_warning=True) for each in _warnings(settings, store)]


def _warnings(settings: Settings, store: TenantStore) -> Iterator[str]:
    holding = {holder.compartment for holder in Holders(store).all()}
    for compartment in store.compartments.by_id(holding).values():
        for profile, standing in standings_in(store, compartment):
            held = blocks_held(store, compartment.id, standing, outsiders_read=False)
            model = profile.model or settings.model or ""
            room = settings.model_tokens.get(model, settings.context_tokens) * SOURCE.share
            holds = f"{compartment.name}/{profile.name} holds {counted(len(held), 'block')}"
            if sum(tokens(each.as_text()) for each in held) > room:
                yield f"{holds}, and not all fit its prompt. Detach or shorten some."
            elif len(held) > _MANY_BLOCKS:
                yield f"{holds}, each in every prompt. Merge or detach some."
    if needy := clean_ups(store):
        yield f"`bulkhead block review` suggests {counted(len(needy), 'clean-up')}."

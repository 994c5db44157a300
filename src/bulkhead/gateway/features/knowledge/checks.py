"""What `bulkhead doctor` says of collections."""

from collections.abc import Iterator

from bulkhead.adapters.protocol import Check
from bulkhead.adapters.wording import counted
from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.features.knowledge.collection_queries import Collections, Copies
from bulkhead.gateway.features.knowledge.wording import state_of


def check_collections(settings: Settings, store: TenantStore) -> Iterator[Check]:
    for collection in Collections(store).all():
        copies = Copies(store, collection.id)
        detail = f"{collection.name} has {counted(copies.count(), 'document')}. "
        detail += state_of(collection)
        if unread := len(copies.with_problems()):
            detail += f" {unread:,} could not be read, which `bulkhead knowledge sync` names."
        is_amiss = bool(collection.problem or unread or not collection.synced_at)
        yield Check("Knowledge", True, detail, is_warning=is_amiss)

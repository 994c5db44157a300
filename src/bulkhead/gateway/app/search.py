"""Opens search as the settings ask."""

from bulkhead.gateway.base.settings import Settings, SettingsError
from bulkhead.gateway.memory.search import Search, open_embedder
from bulkhead.gateway.store.database import Database


def open_search(settings: Settings, db: Database) -> Search:
    try:
        return Search(db, open_embedder(settings.embeddings))
    except ValueError as error:
        raise SettingsError(str(error)) from None

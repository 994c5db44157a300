"""Opens search as the settings ask."""

from bulkhead.gateway.base.settings import Settings, SettingsError
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.features.installed import SEARCH_SOURCES
from bulkhead.gateway.services.search import Search, open_embedder


def open_search(settings: Settings, db: Database) -> Search:
    try:
        return Search(db, open_embedder(settings.embeddings), SEARCH_SOURCES)
    except ValueError as error:
        raise SettingsError(str(error)) from None

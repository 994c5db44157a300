"""Search over one compartment's memories and conversations, by keyword and by meaning."""

from bulkhead.gateway.memory.search.embedder import Embedder
from bulkhead.gateway.memory.search.ranking import Hit
from bulkhead.gateway.memory.search.service import Search
from bulkhead.gateway.memory.search.setting import open_embedder
from bulkhead.gateway.store.search.view import Skip

__all__ = ["Embedder", "Hit", "Search", "Skip", "open_embedder"]

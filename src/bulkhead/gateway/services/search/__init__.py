"""Search over a compartment's memories, talk, files and knowledge, by keyword and by meaning."""

from bulkhead.gateway.services.search.embedder import Embedder, open_embedder
from bulkhead.gateway.services.search.filters import Skip
from bulkhead.gateway.services.search.meaning import Probe
from bulkhead.gateway.services.search.ranking import Hit, SearchSource
from bulkhead.gateway.services.search.service import Search

__all__ = ["Embedder", "Hit", "Probe", "Search", "SearchSource", "Skip", "open_embedder"]

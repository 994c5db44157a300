"""What the layers above reach of a compartment's index."""

from bulkhead.gateway.db.handle import CompartmentHandle
from bulkhead.gateway.db.search_index.rebuild import Rebuild
from bulkhead.gateway.db.search_index.vectors import Vectors
from bulkhead.gateway.db.search_index.view import Filter, View


class SearchIndex:
    def __init__(self, handle: CompartmentHandle) -> None:
        self._handle = handle
        self.rebuild = Rebuild(handle)
        self.vectors = Vectors(handle)

    def view(self, allowed: Filter) -> View:
        return View(self._handle, allowed)

"""What the layers above reach of a compartment's index."""

from collections.abc import Collection

from bulkhead.gateway.db import walled
from bulkhead.gateway.db.handle import CompartmentHandle
from bulkhead.gateway.db.search_index.file_passages import FilePassages
from bulkhead.gateway.db.search_index.rebuild import Rebuild
from bulkhead.gateway.db.tables.compartment import sessions
from bulkhead.gateway.db.tables.search import WAS_RESET, compartment_index
from bulkhead.gateway.db.walled import listed

_RESETS = walled.select(sessions, sessions.c.id, sessions.c.reset_after_turn).where(WAS_RESET)
_RECORDS = walled.select(compartment_index, compartment_index.c.memory_id).where(
    compartment_index.c.id.in_(listed("ids"))
)


class SearchIndex:
    def __init__(self, handle: CompartmentHandle) -> None:
        self._db = handle
        self.rebuild = Rebuild(handle)
        self.files = FilePassages(handle)

    def resets(self) -> dict[str, int]:
        """The sessions that were reset, and after which turn."""
        return {row.id: row.reset_after_turn for row in self._db.run(_RESETS)}

    def records(self, entries: Collection[int]) -> list[str]:
        """The ids by which a feature knows these entries."""
        return list(self._db.run(_RECORDS, {"ids": list(entries)}).scalars()) if entries else []

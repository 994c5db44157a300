"""What one search may find."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from bulkhead.gateway.db.search_index.entries import EntryKind
from bulkhead.routing.places import Place

Only = Literal["memories", "memories and files", "messages"]

KINDS: dict[Only | None, tuple[EntryKind, ...]] = {
    None: (EntryKind.MEMORY, EntryKind.FILE, EntryKind.LINE),
    "memories": (EntryKind.MEMORY,),
    "memories and files": (EntryKind.MEMORY, EntryKind.FILE),
    "messages": (EntryKind.FILE, EntryKind.LINE),
}


@dataclass(frozen=True, slots=True)
class Skip:
    """A session's lines from this turn on."""

    session: str
    from_turn: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Filter:
    inside: Collection[Place]
    kinds: Collection[EntryKind]
    skip: Skip | None = None
    hide_reset: bool = False
    collections: Collection[str] = ()
    """Of the tenant's. The caller answers for its compartment being a reader of each."""

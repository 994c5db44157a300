"""Keeps each tree until something changes, so that searching and paging do not build it again."""

from dataclasses import dataclass
from threading import Lock

from cachetools import TTLCache

from bulkhead.gateway.contracts.place_names import PlaceNames
from bulkhead.gateway.db.queries.audit import AuditFilter, AuditKind, Reader
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.features.bindings.place_tree import Row, rows_of
from bulkhead.routing.ids import TenantId
from bulkhead.routing.places import Space

_KEPT = 16
_SECONDS = 60
"""What is only observed about a place is not audited, and shows within this time."""


@dataclass(frozen=True, slots=True)
class _Tree:
    last_change: list[int]
    names: PlaceNames
    rows: list[Row]


class Trees:
    def __init__(self) -> None:
        self._kept: TTLCache[tuple[TenantId, Space | None], _Tree] = TTLCache(_KEPT, _SECONDS)
        self._lock = Lock()  # It is used from the store's threads.

    def rows(
        self, store: TenantStore, tenant: TenantId, confined_to: Space | None, names: PlaceNames
    ) -> list[Row]:
        changes = store.audit.latest(Reader(), AuditFilter(kind=AuditKind.ADMIN), 1)
        last_change = [entry.id for entry in changes]
        with self._lock:
            tree = self._kept.get((tenant, confined_to))
        if tree is None or (tree.last_change, tree.names) != (last_change, names):
            tree = _Tree(last_change, names, rows_of(store, names, confined_to))
            with self._lock:
                self._kept[tenant, confined_to] = tree
        return tree.rows

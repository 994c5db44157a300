"""Every kind of opening that the features declare."""

from collections.abc import Collection

from bulkhead.gateway.contracts.openings import Holding
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.features.installed import FEATURES
from bulkhead.routing.ids import CompartmentId

OPENING_KINDS = sorted(
    (kind for feature in FEATURES for kind in feature.openings), key=lambda kind: kind.position
)
_SHARED = [kind.shared for kind in OPENING_KINDS if kind.shared]


def shared_labels(store: TenantStore) -> dict[str, str]:
    return {key: label for each in _SHARED for key, label in each.labels(store).items()}


def all_holdings(
    store: TenantStore, among: Collection[CompartmentId] | None = None
) -> list[Holding]:
    return [holding for each in _SHARED for holding in each.holdings(store, among)]

"""What a feature adds to `bulkhead doctor`."""

from collections.abc import Callable, Iterable

from bulkhead.adapters.protocol import Check
from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.db.stores import TenantStore

TenantCheck = Callable[[Settings, TenantStore], Iterable[Check]]
"""It is run for each tenant, and `doctor` puts the tenant's name before what it finds."""

"""What the parts of a running gateway share."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from bulkhead.adapters.protocol import Adapter
from bulkhead.gateway.agent.cores import Cores
from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.base.tasks import Background
from bulkhead.gateway.memory.search import Search
from bulkhead.gateway.resolution.lookups import Lookups
from bulkhead.gateway.store.database import Database
from bulkhead.gateway.store.handle import CompartmentKey
from bulkhead.routing.envelopes import Address
from bulkhead.routing.ids import Platform


@dataclass(frozen=True, slots=True, kw_only=True)
class Runtime:
    settings: Settings
    db: Database
    cores: Cores
    search: Search
    adapters: Mapping[Platform, Adapter]
    background: Background = field(default_factory=Background)
    streams: Counter[Platform] = field(default_factory=Counter)
    """How many answers each platform is showing as they come."""

    def adapter(self, address: Address) -> Adapter:
        return self.adapters[address.platform]

    def lookups(self, address: Address) -> Lookups:
        return Lookups(self.db, self.adapter(address))

    def embed_soon(self, compartment: CompartmentKey) -> None:
        """Call after storing something that search should also find by its meaning."""
        self.background.start(self.search.catch_up(compartment))

"""What the parts of a running gateway share."""

from collections import Counter
from collections.abc import Mapping, MutableMapping, Sequence
from dataclasses import dataclass, field

from cachetools import LRUCache

from bulkhead.adapters.background import BackgroundTasks
from bulkhead.adapters.protocol import Adapter
from bulkhead.gateway.base import limits
from bulkhead.gateway.base.monitor import Monitor
from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.contracts.context import ContextSource
from bulkhead.gateway.contracts.hooks import FileStore, TurnHooks
from bulkhead.gateway.contracts.tools import ToolDeclaration
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.agent.cores import Cores
from bulkhead.gateway.engine.agent.request import Payer
from bulkhead.gateway.engine.commands.call import Commands
from bulkhead.gateway.services.resolution.decide import ApplyTemplate
from bulkhead.gateway.services.resolution.groups import GroupUse
from bulkhead.gateway.services.resolution.lookups import Lookups
from bulkhead.gateway.services.search import Search
from bulkhead.gateway.services.secrets.keyring import Keyring
from bulkhead.gateway.services.secrets.vault import Opened, Vault
from bulkhead.gateway.services.spend.meter import Meter
from bulkhead.gateway.services.tool_servers.connections import Connections
from bulkhead.routing.envelopes import Address
from bulkhead.routing.ids import PersonId, Platform
from bulkhead.routing.scope import Scope


@dataclass(frozen=True, slots=True, kw_only=True)
class Runtime:
    settings: Settings
    db: Database
    cores: Cores
    tools: Mapping[str, ToolDeclaration]
    """The built-in ones, by name."""
    search: Search
    adapters: Mapping[Platform, Adapter]
    context_sources: Sequence[ContextSource]
    hooks: Sequence[TurnHooks]
    files: FileStore
    keyring: Keyring
    connections: Connections
    commands: Commands
    apply_template: ApplyTemplate | None = None
    monitor: Monitor = field(default_factory=Monitor)
    background: BackgroundTasks = field(default_factory=BackgroundTasks)
    group_use: GroupUse = field(default_factory=GroupUse)
    streams: Counter[str] = field(default_factory=Counter)
    """How many answers each platform is showing as they come."""
    settled_drafts: MutableMapping[str, str] = field(
        default_factory=lambda: LRUCache(2 * limits.TURNS_IN_A_PROCESS)
    )
    """By key, what each draft says that this process posted, and has no edit on its way to."""

    def adapter(self, address: Address) -> Adapter:
        return self.adapters[address.platform]

    def lookups(self, address: Address) -> Lookups:
        return Lookups(self.db, self.adapter(address), self.group_use)

    def vault(self, tx: Transaction, scope: Scope) -> Vault:
        return Vault(self.keyring, tx.scoped(scope).secrets)

    def payer(
        self, compartment: CompartmentKey, person: PersonId | None, trace: str, secrets: Opened
    ) -> Payer:
        meter = Meter(self.db, self.settings, self.monitor, compartment, person, trace)
        return Payer(meter, {name: secret.value for name, secret in secrets.items()})

    def embed_soon(self, compartment: CompartmentKey) -> None:
        """Call after storing something that search should also find by its meaning."""
        self.background.start(self.search.catch_up(compartment))

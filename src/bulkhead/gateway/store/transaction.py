"""What a transaction can reach: the system's tables, then one tenant's, then one compartment's."""

from sqlalchemy import Connection, select

from bulkhead.gateway.store.approvals import Approvals
from bulkhead.gateway.store.audit import Audit
from bulkhead.gateway.store.bindings import Bindings
from bulkhead.gateway.store.blocks import Blocks, BlocksShown, Holders
from bulkhead.gateway.store.claims import Claims, Copies, Notices
from bulkhead.gateway.store.compartments import Compartments
from bulkhead.gateway.store.consolidations import Consolidations
from bulkhead.gateway.store.copying import copy_set_up
from bulkhead.gateway.store.decisions import Decisions
from bulkhead.gateway.store.erasure.person import Contributions, PersonEraser
from bulkhead.gateway.store.erasure.retention import OldContent, RetentionPeriods
from bulkhead.gateway.store.erasure.scrubs import ScrubsOwed
from bulkhead.gateway.store.erasure.whole import CompartmentEraser, TenantEraser
from bulkhead.gateway.store.files import Files
from bulkhead.gateway.store.handle import CompartmentKey, Handle
from bulkhead.gateway.store.inbox import Inbox
from bulkhead.gateway.store.installations import Installations
from bulkhead.gateway.store.ledger import Ledger
from bulkhead.gateway.store.link_codes import LinkCodes
from bulkhead.gateway.store.links import Links
from bulkhead.gateway.store.memories import Memories
from bulkhead.gateway.store.names import Names
from bulkhead.gateway.store.outbox import Outbox
from bulkhead.gateway.store.overview.catalogue import Catalogue
from bulkhead.gateway.store.overview.contents import Contents
from bulkhead.gateway.store.overview.entrances import Entrances
from bulkhead.gateway.store.overview.spending import Spending
from bulkhead.gateway.store.overview.traces import Arrivals, Traces
from bulkhead.gateway.store.passes import Passes
from bulkhead.gateway.store.people import People, Stewards, Visits
from bulkhead.gateway.store.policies import CompartmentPolicy, PersonPolicies, Rulings
from bulkhead.gateway.store.profiles import Profiles
from bulkhead.gateway.store.restores import Restores
from bulkhead.gateway.store.results import CachedResults, LongResults
from bulkhead.gateway.store.runs import Runs
from bulkhead.gateway.store.schedules import Schedules, Timers
from bulkhead.gateway.store.search.index import SearchIndex
from bulkhead.gateway.store.secrets import Secrets
from bulkhead.gateway.store.sessions import Sessions
from bulkhead.gateway.store.spend import Budgets, Reservations, Spend
from bulkhead.gateway.store.suggestions import Suggestions
from bulkhead.gateway.store.suspensions import Suspensions
from bulkhead.gateway.store.tenants import Tenants
from bulkhead.gateway.store.ties import Ties
from bulkhead.gateway.store.tombstones import ClosedDms, Tombstones
from bulkhead.gateway.store.tool_servers import ToolServers
from bulkhead.gateway.store.transcript import Transcript
from bulkhead.routing.ids import CompartmentId, TenantId
from bulkhead.routing.scope import Scope


class TenantStore:
    def __init__(self, handle: Handle) -> None:
        self.people = People(handle)
        self.links = Links(handle)
        self.link_codes = LinkCodes(handle)
        self.stewards = Stewards(handle)
        self.profiles = Profiles(handle)
        self.compartments = Compartments(handle)
        self.bindings = Bindings(handle)
        self.suspensions = Suspensions(handle)
        self.names = Names(handle)
        self.audit = Audit(handle)
        self.decisions = Decisions(handle)
        self.tool_servers = ToolServers(handle)
        self.person_policies = PersonPolicies(handle)
        self.budgets = Budgets(handle)
        self.spending = Spending(handle)
        self.catalogue = Catalogue(handle)
        self.entrances = Entrances(handle)
        self.arrivals = Arrivals(handle)
        self.blocks = Blocks(handle)
        self.holders = Holders(handle)
        self.ties = Ties(handle)
        self.closed_dms = ClosedDms(handle)
        self.eraser = TenantEraser(handle)
        self.person_eraser = PersonEraser(handle)


class CompartmentStore:
    def __init__(self, handle: Handle) -> None:
        self.sessions = Sessions(handle)
        self.transcript = Transcript(handle)
        self.runs = Runs(handle)
        self.traces = Traces(handle)
        self.contents = Contents(handle)
        self.ledger = Ledger(handle)
        self.outbox = Outbox(handle)
        self.memories = Memories(handle)
        self.search = SearchIndex(handle)
        self.suggestions = Suggestions(handle)
        self.tool_policy = CompartmentPolicy(handle)
        self.rulings = Rulings(handle)
        self.approvals = Approvals(handle)
        self.long_results = LongResults(handle)
        self.cached_results = CachedResults(handle)
        self.secrets = Secrets(handle)
        self.files = Files(handle)
        self.schedules = Schedules(handle)
        self.spend = Spend(handle)
        self.blocks_shown = BlocksShown(handle)
        self.eraser = CompartmentEraser(handle)
        self.contributions = Contributions(handle)
        self.old_content = OldContent(handle)


class Transaction:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        system = Handle(connection)
        self.tenants = Tenants(system)
        self.installations = Installations(system)
        self.visits = Visits(system)
        self.claims = Claims(system)
        self.copies = Copies(system)
        self.notices = Notices(system)
        self.inbox = Inbox(system)
        self.consolidations = Consolidations(system)
        self.passes = Passes(system)
        self.timers = Timers(system)
        self.reservations = Reservations(system)
        self.restores = Restores(system)
        self.tombstones = Tombstones(system)
        self.retention = RetentionPeriods(system)
        self.scrubs_owed = ScrubsOwed(system)

    def tenant(self, tenant: TenantId) -> TenantStore:
        return TenantStore(Handle(self._connection, tenant))

    def scoped(self, scope: Scope) -> CompartmentStore:
        return self.compartment(CompartmentKey.of(scope))

    def compartment(self, key: CompartmentKey) -> CompartmentStore:
        """For the runtime's bookkeeping, which must go on after a route has closed."""
        return CompartmentStore(Handle(self._connection, key.tenant, key.id))

    def copy_set_up(self, tenant: TenantId, scratch: "Transaction") -> None:
        copy_set_up(Handle(self._connection, tenant), Handle(scratch._connection, tenant))

    def handle(
        self, tenant: TenantId | None = None, compartment: CompartmentId | None = None
    ) -> Handle:
        """For the store's own modules that walk whole tables, and are too heavy to load here."""
        return Handle(self._connection, tenant, compartment)

    def ping(self) -> None:
        self._connection.execute(select(1))

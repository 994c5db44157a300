"""What a transaction can reach: the system's tables, then one tenant's, then one compartment's."""

from collections.abc import Callable
from typing import Generic, TypeVar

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
from bulkhead.gateway.store.one_time_records import OneTimeRecords
from bulkhead.gateway.store.outages import ChannelCategories, Listening, WaitingMessages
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
from bulkhead.gateway.store.variables import Variables
from bulkhead.routing.ids import CompartmentId, TenantId
from bulkhead.routing.scope import Scope

T = TypeVar("T")


class _Topics:
    def __init__(self, handle: Handle) -> None:
        self._handle = handle


class _Topic(Generic[T]):
    """Made when it is asked for, since a transaction uses few of the many."""

    def __init__(self, make: Callable[[Handle], T]) -> None:
        self._make = make

    def __get__(self, topics: _Topics, owner: type) -> T:
        return self._make(topics._handle)


class TenantStore(_Topics):
    people = _Topic(People)
    links = _Topic(Links)
    link_codes = _Topic(LinkCodes)
    stewards = _Topic(Stewards)
    profiles = _Topic(Profiles)
    compartments = _Topic(Compartments)
    bindings = _Topic(Bindings)
    suspensions = _Topic(Suspensions)
    names = _Topic(Names)
    audit = _Topic(Audit)
    decisions = _Topic(Decisions)
    tool_servers = _Topic(ToolServers)
    person_policies = _Topic(PersonPolicies)
    budgets = _Topic(Budgets)
    spending = _Topic(Spending)
    catalogue = _Topic(Catalogue)
    entrances = _Topic(Entrances)
    arrivals = _Topic(Arrivals)
    blocks = _Topic(Blocks)
    holders = _Topic(Holders)
    ties = _Topic(Ties)
    closed_dms = _Topic(ClosedDms)
    eraser = _Topic(TenantEraser)
    person_eraser = _Topic(PersonEraser)


class CompartmentStore(_Topics):
    sessions = _Topic(Sessions)
    transcript = _Topic(Transcript)
    runs = _Topic(Runs)
    traces = _Topic(Traces)
    contents = _Topic(Contents)
    ledger = _Topic(Ledger)
    outbox = _Topic(Outbox)
    memories = _Topic(Memories)
    search = _Topic(SearchIndex)
    suggestions = _Topic(Suggestions)
    tool_policy = _Topic(CompartmentPolicy)
    rulings = _Topic(Rulings)
    approvals = _Topic(Approvals)
    long_results = _Topic(LongResults)
    cached_results = _Topic(CachedResults)
    secrets = _Topic(Secrets)
    variables = _Topic(Variables)
    files = _Topic(Files)
    schedules = _Topic(Schedules)
    spend = _Topic(Spend)
    blocks_shown = _Topic(BlocksShown)
    eraser = _Topic(CompartmentEraser)
    contributions = _Topic(Contributions)
    old_content = _Topic(OldContent)


class Transaction(_Topics):
    tenants = _Topic(Tenants)
    installations = _Topic(Installations)
    visits = _Topic(Visits)
    claims = _Topic(Claims)
    copies = _Topic(Copies)
    notices = _Topic(Notices)
    waiting = _Topic(WaitingMessages)
    listening = _Topic(Listening)
    channel_categories = _Topic(ChannelCategories)
    inbox = _Topic(Inbox)
    consolidations = _Topic(Consolidations)
    passes = _Topic(Passes)
    one_time_records = _Topic(OneTimeRecords)
    timers = _Topic(Timers)
    reservations = _Topic(Reservations)
    restores = _Topic(Restores)
    tombstones = _Topic(Tombstones)
    retention = _Topic(RetentionPeriods)
    scrubs_owed = _Topic(ScrubsOwed)

    def __init__(self, connection: Connection) -> None:
        super().__init__(Handle(connection))
        self._connection = connection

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

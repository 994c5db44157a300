"""The handles that are bound to one tenant or one compartment. Neither leads to another.

A feature makes its own queries from one, as in `Schedules(store)`.
"""

from typing import final

from bulkhead.gateway.db.handle import CompartmentHandle, Confined, TenantHandle, topic
from bulkhead.gateway.db.queries.approvals import Approvals
from bulkhead.gateway.db.queries.audit import Audit
from bulkhead.gateway.db.queries.bindings import Bindings
from bulkhead.gateway.db.queries.catalogue import Catalogue
from bulkhead.gateway.db.queries.compartments import Compartments
from bulkhead.gateway.db.queries.decisions import Decisions
from bulkhead.gateway.db.queries.entrances import Entrances
from bulkhead.gateway.db.queries.ledger import Ledger
from bulkhead.gateway.db.queries.links import Links
from bulkhead.gateway.db.queries.names import Names
from bulkhead.gateway.db.queries.outbox import Outbox
from bulkhead.gateway.db.queries.people import ChannelStaff, People
from bulkhead.gateway.db.queries.policies import CompartmentPolicy, PersonPolicies, Rulings
from bulkhead.gateway.db.queries.profiles import Profiles
from bulkhead.gateway.db.queries.results import CachedResults, LongResults
from bulkhead.gateway.db.queries.runs import Runs
from bulkhead.gateway.db.queries.secrets import Secrets
from bulkhead.gateway.db.queries.sessions import Sessions
from bulkhead.gateway.db.queries.suspensions import Suspensions
from bulkhead.gateway.db.queries.templates import Templates
from bulkhead.gateway.db.queries.tombstones import ClosedDms
from bulkhead.gateway.db.queries.tool_servers import ToolServers
from bulkhead.gateway.db.queries.traces import Arrivals, Traces
from bulkhead.gateway.db.queries.transcript import Transcript
from bulkhead.gateway.db.queries.variables import Variables
from bulkhead.gateway.db.search_index.index import SearchIndex


@final
class TenantStore(Confined, TenantHandle):
    people = topic(People)
    links = topic(Links)
    channel_staff = topic(ChannelStaff)
    profiles = topic(Profiles)
    compartments = topic(Compartments)
    templates = topic(Templates)
    bindings = topic(Bindings)
    suspensions = topic(Suspensions)
    names = topic(Names)
    audit = topic(Audit)
    decisions = topic(Decisions)
    tool_servers = topic(ToolServers)
    person_policies = topic(PersonPolicies)
    catalogue = topic(Catalogue)
    entrances = topic(Entrances)
    arrivals = topic(Arrivals)
    closed_dms = topic(ClosedDms)


@final
class CompartmentStore(Confined, CompartmentHandle):
    sessions = topic(Sessions)
    transcript = topic(Transcript)
    runs = topic(Runs)
    traces = topic(Traces)
    ledger = topic(Ledger)
    outbox = topic(Outbox)
    search = topic(SearchIndex)
    tool_policy = topic(CompartmentPolicy)
    rulings = topic(Rulings)
    approvals = topic(Approvals)
    long_results = topic(LongResults)
    cached_results = topic(CachedResults)
    secrets = topic(Secrets)
    variables = topic(Variables)

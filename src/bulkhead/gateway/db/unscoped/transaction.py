"""A transaction reaches the system's tables, and makes a handle for any tenant or compartment."""

from typing import overload

from sqlalchemy import Connection, select

from bulkhead.gateway.db.handle import (
    CompartmentHandle,
    CompartmentKey,
    Handle,
    SystemHandle,
    TenantHandle,
    topic,
)
from bulkhead.gateway.db.queries.claims import Claims, MessageLocations, Notices
from bulkhead.gateway.db.queries.console_tokens import ConsoleTokens
from bulkhead.gateway.db.queries.inbox import Inbox
from bulkhead.gateway.db.queries.installations import Installations
from bulkhead.gateway.db.queries.one_time_records import OneTimeRecords
from bulkhead.gateway.db.queries.outages import ChannelCategories, Listening, WaitingMessages
from bulkhead.gateway.db.queries.people import HomeSpaces
from bulkhead.gateway.db.queries.restores import Restores
from bulkhead.gateway.db.queries.tenants import Tenants
from bulkhead.gateway.db.queries.tombstones import Tombstones
from bulkhead.gateway.db.stores import CompartmentStore, TenantStore
from bulkhead.routing.ids import CompartmentId, TenantId
from bulkhead.routing.scope import Scope


class Transaction(SystemHandle):
    tenants = topic(Tenants)
    installations = topic(Installations)
    home_spaces = topic(HomeSpaces)
    claims = topic(Claims)
    message_locations = topic(MessageLocations)
    notices = topic(Notices)
    waiting = topic(WaitingMessages)
    listening = topic(Listening)
    channel_categories = topic(ChannelCategories)
    inbox = topic(Inbox)
    console_tokens = topic(ConsoleTokens)
    one_time_records = topic(OneTimeRecords)
    restores = topic(Restores)
    tombstones = topic(Tombstones)

    def tenant(self, tenant: TenantId) -> TenantStore:
        return TenantStore(self.connection, tenant)

    def scoped(self, scope: Scope) -> CompartmentStore:
        return self.compartment(CompartmentKey.of(scope))

    def compartment(self, key: CompartmentKey) -> CompartmentStore:
        """For the runtime's bookkeeping, which must go on after a route has closed."""
        return CompartmentStore(self.connection, key.tenant, key.id)

    @property
    def connection(self) -> Connection:
        return self._connection

    @overload
    def handle(self) -> SystemHandle: ...

    @overload
    def handle(self, tenant: TenantId) -> TenantHandle: ...

    @overload
    def handle(self, tenant: TenantId, compartment: CompartmentId) -> CompartmentHandle: ...

    def handle(
        self, tenant: TenantId | None = None, compartment: CompartmentId | None = None
    ) -> Handle:
        """For work on whole tenants. Unlike a store, it also reaches the system's tables."""
        if tenant is None:
            return self
        if compartment is None:
            return TenantHandle(self._connection, tenant)
        return CompartmentHandle(self._connection, tenant, compartment)

    def ping(self) -> None:
        self.connection.execute(select(1))

"""What a job is handed for one tenant: its store, and a way to tell its admins."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import timedelta
from itertools import islice
from typing import TypeVar

import structlog

from bulkhead.adapters.errors import PlatformError
from bulkhead.adapters.protocol import Adapter, WritesDirectly
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.runtime import Runtime
from bulkhead.routing.ids import Platform
from bulkhead.routing.roles import Role, Tenant, parse_account, role_of

log = structlog.get_logger()
T = TypeVar("T")

_ADMINS_TOLD = 3
_ACCOUNTS_TRIED = 20


class TenantRound:
    """Implements `TenantRun`."""

    def __init__(self, runtime: Runtime, tenant: Tenant) -> None:
        self._db, self._adapters = runtime.db, runtime.adapters
        self.tenant, self.settings = tenant, runtime.settings

    async def read(self, work: Callable[[TenantStore], T]) -> T:
        return await self._db.read(lambda tx: work(tx.tenant(self.tenant.id)))

    async def write(self, work: Callable[[TenantStore], T]) -> T:
        return await self._db.write(lambda tx: work(tx.tenant(self.tenant.id)))

    async def tell_admins(
        self,
        heading: str,
        lines: Mapping[str, str],
        *,
        at_most_every: timedelta,
        try_first: Sequence[str] = (),
    ) -> None:
        def news(tx: Transaction) -> dict[str, str]:
            return {k: line for k, line in lines.items() if tx.notices.take_turn(k, at_most_every)}

        if not (due := await self._db.write(news)):
            return
        tenant, text, told = self.tenant, "\n".join([heading, *due.values()]), 0
        for account in await self.read(lambda store: _likely_admins(store, tenant, try_first)):
            if told < _ADMINS_TOLD:
                told += await _tell_if_admin(self._adapters, tenant, account, text)
        if not told:
            await self._db.write(lambda tx: tx.notices.give_back(due))
        log.info("admins reminded", tenant=tenant.id, subjects=list(due), admins_told=told)


def _likely_admins(store: TenantStore, tenant: Tenant, try_first: Sequence[str]) -> list[str]:
    """No platform lists its admins cheaply, so try those who are named or have set things up."""
    accounts = [
        *try_first,
        *sorted(tenant.admins),
        *(binding.bound_by for binding in store.bindings.set_up(tenant.admin_space)),
    ]
    known = dict.fromkeys(each for each in accounts if each and "/" in each)
    return list(islice((each for each in known if _is_served(store, each)), _ACCOUNTS_TRIED))


def _is_served(store: TenantStore, account: str) -> bool:
    return not store.suspensions.over(*parse_account(account))


async def _tell_if_admin(
    adapters: Mapping[Platform, Adapter], tenant: Tenant, account: str, text: str
) -> bool:
    space, user = parse_account(account)
    adapter = adapters.get(space.platform)
    with suppress(PlatformError):
        if adapter and isinstance(adapter, WritesDirectly):
            person = await adapter.identify(space, user, fresh=True)
            if role_of(tenant, space, person) is Role.TENANT_ADMIN:
                await adapter.write_to(space, person.id, text)
                return True
    return False

"""Looks over each tenant's blocks now and then, and tells its admins what needs a clean-up."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta
from itertools import islice

import structlog

from bulkhead.adapters.errors import PlatformError
from bulkhead.adapters.protocol import Adapter, WritesDirectly
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.features.blocks.care import complaints
from bulkhead.gateway.features.blocks.queries import Block, Blocks, Holders
from bulkhead.routing.ids import Platform
from bulkhead.routing.roles import Role, Tenant, parse_account, role_of

log = structlog.get_logger()

_EVERY_SECONDS = 3_600
_REMINDERS_APART = timedelta(days=30)
_ADMINS_TOLD = 3
_ACCOUNTS_TRIED = 20


def clean_ups(store: TenantStore) -> list[tuple[Block, str]]:
    """Each block that needs one, with a list item in Markdown."""
    found = [(b, complaints(b, Blocks(store).current(b))) for b in Blocks(store).all()]
    return [(block, f"- `{block.label}`: {' '.join(why)}") for block, why in found if why]


async def keep_reviewing(db: Database, adapters: Mapping[Platform, Adapter]) -> None:
    while True:
        await asyncio.sleep(_EVERY_SECONDS)
        try:
            for tenant in await db.read(lambda tx: tx.tenants.all()):
                await review_blocks(db, adapters, tenant)
        except Exception as error:
            log.error("blocks could not be reviewed", exc_info=error)


async def review_blocks(db: Database, adapters: Mapping[Platform, Adapter], tenant: Tenant) -> None:
    def news(tx: Transaction) -> dict[str, str]:
        found = {f"block/{block.id}": line for block, line in clean_ups(tx.tenant(tenant.id))}
        return {k: line for k, line in found.items() if tx.notices.take_turn(k, _REMINDERS_APART)}

    if not (due := await db.write(news)):
        return
    heading = f"Some blocks of `{tenant.name}` need care. `/bulkhead block edit` changes one."
    text, told = "\n".join([heading, *due.values()]), 0
    for account in await db.read(lambda tx: _likely_admins(tx.tenant(tenant.id), tenant)):
        if told < _ADMINS_TOLD:
            told += await _tell_if_admin(adapters, tenant, account, text)
    if not told:
        await db.write(lambda tx: tx.notices.give_back(due))
    log.info("blocks need care", tenant=tenant.id, blocks=len(due), admins_told=told)


def _likely_admins(store: TenantStore, tenant: Tenant) -> list[str]:
    """No platform lists its admins cheaply, so try those who are named or have set things up."""
    accounts = [
        *(holder.made_by for holder in Holders(store).all()),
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

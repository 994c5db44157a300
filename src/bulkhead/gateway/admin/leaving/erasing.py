"""Erases a leaver. Each step is a transaction, and all can be run again after an interruption."""

import asyncio
from datetime import timedelta
from functools import partial

from bulkhead.adapters.wording import counted
from bulkhead.gateway.admin.call import Call, Refusal
from bulkhead.gateway.admin.leaving.plan import Leaver, Person, Plan, dms_of
from bulkhead.gateway.admin.leaving.revoking import revoke_sign_ins
from bulkhead.gateway.admin.leaving.scrubbing import finish_scrubs
from bulkhead.gateway.admin.leaving.winding_down import interrupt, stop_run, wind_down
from bulkhead.gateway.store.audit import AuditKind
from bulkhead.gateway.store.errors import StoreUnavailable
from bulkhead.gateway.store.handle import CompartmentKey
from bulkhead.gateway.store.inbox import Halt, Item
from bulkhead.gateway.store.links import Account
from bulkhead.gateway.store.transaction import Transaction
from bulkhead.gateway.tools.program_caches import remove_caches
from bulkhead.routing.bindings import Compartment
from bulkhead.routing.ids import PersonId, TenantId
from bulkhead.routing.places import Place, Space
from bulkhead.routing.roles import Tenant

BETWEEN_BATCHES_SECONDS = 0.1
"""SQLite has no queue for its lock, so another process gets it only during a pause."""
_REWRITES_APART = timedelta(minutes=10)


async def erase(call: Call, *leavers: Leaver) -> str:
    """Ask first. Returns a sentence for the reply, or raises `Refusal` if it did not finish."""
    erased, revocations = 0, []
    try:
        for leaver in leavers:
            revocations += await revoke_sign_ins(call, leaver)
            erased += await _erase(call, leaver)
    except StoreUnavailable as error:
        stopped = f"The erasure stopped part way, since {error}. Run it again."
        raise Refusal(" ".join([stopped, *revocations])) from None
    try:
        if is_now := await _may_rewrite_now(call):
            await finish_scrubs(call.db)
    except StoreUnavailable as error:
        unfinished = (
            f"The erasure is not finished. Its rows are deleted, but the database’s files may "
            f"still hold them: {error}. A running gateway keeps trying, and "
            "`bulkhead erase --finish` tries now."
        )
        raise Refusal(" ".join([unfinished, *revocations])) from None
    what = counted(erased, "compartment")
    if any(isinstance(leaver, Person) for leaver in leavers):
        what = f"{what}, and what they left in others" if erased else "what they left"
    if any(isinstance(leaver, Tenant) for leaver in leavers):
        what = f"the tenant, with {what}. Its audit record stays, under the id `{call.tenant.id}`"
    later = "" if is_now else " The last traces leave the database’s files within five minutes."
    return " ".join([f"Erased {what}.{later}", *revocations])


async def _may_rewrite_now(call: Call) -> bool:
    """Every tenant waits for a rewrite, so a run of erasures is left to the gateway's upkeep."""
    if call.caller is None or not call.db.is_slow_to_rewrite():
        return True
    return await call.db.write(lambda tx: tx.notices.take_turn("rewrite", _REWRITES_APART))


async def _erase(call: Call, leaver: Leaver) -> int:
    tenant = call.tenant.id
    done = await call.db.write(lambda tx: _begin(tx, tenant, leaver))
    interrupt(call, done.runs)
    for compartment in done.compartments:
        await _erase_compartment(call, compartment)
    if isinstance(leaver, Person):
        await _erase_person(call, leaver.id)
    elif isinstance(leaver, Tenant):
        await call.db.write(lambda tx: _remove_tenant(tx, leaver))
    return len(done.compartments)


def _begin(tx: Transaction, tenant: TenantId, leaver: Leaver) -> Plan:
    """The tombstones come first, so that nothing old is read in while the rest is deleted."""
    done = wind_down(tx, tenant, leaver)
    match leaver:
        case Compartment() | Person():
            within = Place.dms if isinstance(leaver, Compartment) else Place.whole
            for account in dms_of(tx.tenant(tenant), leaver):
                # An imported account's space may be another tenant's, whose messages these are.
                enrolled = tx.tenants.of_space(account.space)
                if enrolled is None or enrolled.id == tenant:
                    tx.tombstones.lay(within(account.space), account.user)
        case Space():
            tx.tombstones.lay(Place.whole(leaver))
        case Tenant():
            for space in tx.tenants.spaces(tenant):
                tx.tombstones.lay(Place.whole(space))
    return done


async def _erase_compartment(call: Call, compartment: Compartment) -> None:
    key = CompartmentKey(call.tenant.id, compartment.id)
    while await call.db.write(lambda tx: tx.compartment(key).eraser.thin_out()):  # noqa: ASYNC110
        await asyncio.sleep(BETWEEN_BATCHES_SECONDS)
    await call.db.write(lambda tx: _remove_compartment(tx, key.tenant, compartment))
    if call.chat:
        call.chat.runtime.connections.drop(key)
    await asyncio.to_thread(remove_caches, call.settings.home, key)


def _remove_compartment(tx: Transaction, tenant: TenantId, compartment: Compartment) -> None:
    wind_down(tx, tenant, compartment)  # Somebody may have bound it again meanwhile.
    store, erased = tx.tenant(tenant), compartment.id
    # Its name is not kept, so these are how `apply` knows it in an old tenant file.
    places = map(str, {*store.bindings.places_of(erased), *store.compartments.made_for(erased)})
    store.audit.record(
        AuditKind.ERASURE, "compartment.erase", compartment=erased, places=sorted(places) or None
    )
    tx.compartment(CompartmentKey(tenant, compartment.id)).eraser.erase()
    tx.scrubs_owed.add()


async def _erase_person(call: Call, person: PersonId) -> None:
    tenant = call.tenant.id
    accounts = await call.db.read(lambda tx: tx.tenant(tenant).links.accounts(person))
    persons = [account.person for account in accounts]
    # Personal ones too: they may have used somebody's through a link that has since ended.
    for each in await call.db.read(lambda tx: tx.tenant(tenant).compartments.all()):
        key = CompartmentKey(tenant, each.id)
        interrupt(call, await call.db.write(partial(_remove_contributions, key, persons)))
    await call.db.write(lambda tx: _remove_accounts(tx, tenant, accounts))


def _remove_contributions(
    key: CompartmentKey, persons: list[PersonId], tx: Transaction
) -> list[Item]:
    """Returns other people's turns that it stopped, because they may have read the person's."""
    contributions = tx.compartment(key).contributions
    derived = contributions.trace(persons)
    open_turns = tx.tenant(key.tenant).ties.open_turns() if derived.turns else []
    stopped = [tx.inbox.get(turn) for turn in open_turns if turn in derived.turns]
    for item in stopped:
        stop_run(tx, item, item.halt or Halt.STOPPED)
    contributions.erase(persons, derived)
    return stopped


def _remove_accounts(tx: Transaction, tenant: TenantId, accounts: list[Account]) -> None:
    tx.tenants.begin_edit(tenant)
    store = tx.tenant(tenant)
    for account in accounts:
        store.links.forget(account.person)
        store.person_eraser.erase(account)
        store.audit.record(
            AuditKind.ERASURE, "person.erase", space=account.space, account=str(account)
        )
    tx.scrubs_owed.add()


def _remove_tenant(tx: Transaction, tenant: Tenant) -> None:
    for made_meanwhile in wind_down(tx, tenant.id, tenant).compartments:
        _remove_compartment(tx, tenant.id, made_meanwhile)
    tx.tenant(tenant.id).audit.record(AuditKind.ERASURE, "tenant.erase")
    tx.tenant(tenant.id).eraser.erase()
    tx.scrubs_owed.add()

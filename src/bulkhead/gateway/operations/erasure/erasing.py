"""Erases a leaver. Each step is a transaction, and all can be run again after an interruption."""

import asyncio
from datetime import timedelta
from functools import partial

from bulkhead.adapters.wording import counted
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.db.errors import StoreUnavailable
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.unscoped.pacing import write_each, write_while
from bulkhead.gateway.engine.commands.call import UnscopedCall
from bulkhead.gateway.operations.erasure import removing
from bulkhead.gateway.operations.erasure.contributions import erase_contributions
from bulkhead.gateway.operations.erasure.plan import Leaver, Person, plan_for
from bulkhead.gateway.operations.erasure.revoking import revoke_sign_ins
from bulkhead.gateway.operations.erasure.scrubbing import finish_scrubs, save_record
from bulkhead.gateway.operations.erasure.whole import CompartmentEraser
from bulkhead.gateway.operations.erasure.winding_down import interrupt, wind_down
from bulkhead.gateway.services.tool_servers.program_caches import remove_caches
from bulkhead.routing.bindings import Compartment
from bulkhead.routing.ids import PersonId
from bulkhead.routing.places import Space
from bulkhead.routing.roles import Tenant

_WOUND_DOWN_AT_ONCE = 100
_REWRITES_APART = timedelta(minutes=10)


async def erase(call: UnscopedCall, *leavers: Leaver) -> str:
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


async def _may_rewrite_now(call: UnscopedCall) -> bool:
    """A rewrite reads the whole file, so a run of erasures is left to the gateway's upkeep."""
    if call.caller is None or not call.db.is_slow_to_rewrite():
        return True
    return await call.db.write(lambda tx: tx.notices.take_turn("rewrite", _REWRITES_APART))


async def _erase(call: UnscopedCall, leaver: Leaver) -> int:
    tenant = call.tenant.id
    erased = await _shrink(call, leaver) if isinstance(leaver, Space | Tenant) else 0
    done = await call.db.write(lambda tx: removing.begin(tx, tenant, leaver))
    interrupt(call, done.runs)
    for compartment in done.compartments:
        await _erase_compartment(call, compartment)
    if isinstance(leaver, Person):
        await _erase_person(call, leaver.id)
    elif isinstance(leaver, Tenant):
        await call.db.write(lambda tx: removing.remove_tenant(tx, leaver))
    await save_record(call.db)
    return erased + len(done.compartments)


async def _shrink(call: UnscopedCall, leaver: Space | Tenant) -> int:
    """If it is too large for one short transaction, close and erase its parts one by one."""
    tenant = call.tenant.id
    plan = await call.db.read(lambda tx: plan_for(tx, tenant, leaver))
    if len(plan.places) + len(plan.compartments) <= _WOUND_DOWN_AT_ONCE:
        return 0
    await write_each(call.db, (partial(removing.close, tenant, place) for place in plan.places))
    for compartment in plan.compartments:
        done = await call.db.write(partial(wind_down, tenant=tenant, leaver=compartment))
        interrupt(call, done.runs)
        await _erase_compartment(call, compartment)
    return len(plan.compartments)


async def _erase_compartment(call: UnscopedCall, compartment: Compartment) -> None:
    key = CompartmentKey(call.tenant.id, compartment.id)
    await write_while(
        call.db, lambda tx: CompartmentEraser(tx.handle(key.tenant, key.id)).thin_out()
    )
    await write_each(call.db, [lambda tx: removing.remove_compartment(tx, key.tenant, compartment)])
    if call.chat:
        call.runtime.connections.drop(key)
    await asyncio.to_thread(remove_caches, call.settings.home, key)


async def _erase_person(call: UnscopedCall, person: PersonId) -> None:
    tenant = call.tenant.id
    accounts = await call.db.read(lambda tx: tx.tenant(tenant).links.accounts(person))
    persons = [account.person for account in accounts]
    # Personal ones too: they may have used somebody's through a link that has since ended.
    for each in await call.db.read(lambda tx: tx.tenant(tenant).compartments.all()):
        key = CompartmentKey(tenant, each.id)
        interrupt(call, await erase_contributions(call.db, key, persons))
    await call.db.write(lambda tx: removing.remove_accounts(tx, tenant, accounts))

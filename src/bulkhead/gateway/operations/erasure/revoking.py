"""Has each provider revoke a leaver's OAuth tokens, before Bulkhead's own copies are deleted."""

import asyncio
from collections import Counter
from dataclasses import dataclass

from bulkhead.adapters.wording import counted
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.queries.audit import AuditKind
from bulkhead.gateway.db.queries.tool_servers import ToolServer
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.commands.call import UnscopedCall
from bulkhead.gateway.operations.erasure.plan import Leaver, plan_for
from bulkhead.gateway.services.secrets.keyring import Keyring
from bulkhead.gateway.services.tool_servers.sign_ins import sign_in_of
from bulkhead.routing.ids import TenantId

_AT_ONCE = 8
_PATIENCE_SECONDS = 20


@dataclass(frozen=True, slots=True)
class _Held:
    compartment: CompartmentKey
    name: str
    server: ToolServer | None
    """`None` if it is no longer defined."""


async def revoke_sign_ins(call: UnscopedCall, leaver: Leaver) -> list[str]:
    """Sentences for the reply. A provider that fails does not hold up the leaving."""
    held = await call.db.read(lambda tx: _held_by(tx, call.tenant.id, leaver))
    if not held:
        return []
    keyring = Keyring(call.settings.home)
    turns = asyncio.Semaphore(_AT_ONCE)

    async def revoke(each: _Held) -> bool:
        async with turns:
            revoked = await _is_revoked(call, keyring, each)
        await call.db.write(lambda tx: _record(tx, each, revoked))
        return revoked

    outcomes = await asyncio.gather(*map(revoke, held))
    left = Counter(each.name for each, revoked in zip(held, outcomes, strict=True) if not revoked)
    done = [f"Revoked {counted(sum(outcomes), 'sign-in')}."] if any(outcomes) else []
    return done + [
        f"**{counted(number, 'sign-in')} to `{name}` could not be revoked.** "
        "Remove Bulkhead’s access in that service’s own settings."
        for name, number in sorted(left.items())
    ]


def _held_by(tx: Transaction, tenant: TenantId, leaver: Leaver) -> list[_Held]:
    plan, servers = plan_for(tx, tenant, leaver), tx.tenant(tenant).tool_servers.all()
    own = [
        (key, secret.name.split("/")[1])
        for key in (CompartmentKey(tenant, compartment.id) for compartment in plan.compartments)
        for secret in tx.compartment(key).secrets.all()
        if secret.name.startswith("connected/")
    ]
    return [_Held(key, name, servers.get(name)) for key, name in {*own, *plan.sign_ins}]


async def _is_revoked(call: UnscopedCall, keyring: Keyring, held: _Held) -> bool:
    if held.server is None or held.server.oauth is None:
        return False
    sign_in = await sign_in_of(call.db, keyring, held.compartment, held.name, held.server)
    try:
        return await asyncio.wait_for(sign_in.end(), _PATIENCE_SECONDS)
    except TimeoutError:
        return False


def _record(tx: Transaction, held: _Held, revoked: bool) -> None:
    tx.tenant(held.compartment.tenant).audit.record(
        AuditKind.SECRET,
        "sign_in.revoke" if revoked else "sign_in.abandon",
        compartment=held.compartment.id,
        server=held.name,
    )

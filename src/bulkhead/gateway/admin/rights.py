"""Who somebody is to a tenant just now. Chat and the console both ask, before each action."""

from dataclasses import dataclass

from bulkhead.adapters.protocol import Adapter
from bulkhead.gateway.admin.call import Command, Refusal
from bulkhead.gateway.resolution.words import REFUSALS
from bulkhead.gateway.store.database import Database
from bulkhead.routing.decisions import Reason
from bulkhead.routing.envelopes import Speaker, Standing
from bulkhead.routing.ids import UserId
from bulkhead.routing.places import Space
from bulkhead.routing.roles import Role, Tenant, role_of

_NEEDS = {
    Role.SPACE_ADMIN: "an admin of this workspace or server",
    Role.TENANT_ADMIN: "a tenant admin",
}


@dataclass(frozen=True, slots=True)
class Rights:
    tenant: Tenant
    speaker: Speaker
    role: Role


async def rights_of(db: Database, adapter: Adapter, space: Space, user: UserId) -> Rights:
    """Never taken from a cache. Raises `Refusal` or `LookupFailed`."""
    tenant = await db.read(lambda tx: tx.tenants.of_space(space))
    if tenant is None:
        raise Refusal(f"{REFUSALS[Reason.NOT_ENROLLED]} Its id is `{space}`.")
    speaker = await adapter.identify(space, user, fresh=True)
    if speaker.standing is Standing.SUSPENDED:
        raise Refusal(REFUSALS[Reason.SUSPENDED])
    return Rights(tenant, speaker, role_of(tenant, space, speaker))


def check_may_run(role: Role, command: Command) -> None:
    if role < command.role:
        raise Refusal(f"Only {_NEEDS[command.role]} can run `{command.spec.verb}`.")

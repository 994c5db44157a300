"""Who somebody is to a tenant just now. Chat and the console both ask, before each action."""

from dataclasses import dataclass

from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.services.resolution.lookups import Lookups
from bulkhead.gateway.services.resolution.standing import check_in_service
from bulkhead.gateway.services.resolution.words import REFUSALS
from bulkhead.routing.decisions import Reason
from bulkhead.routing.envelopes import Speaker, Standing
from bulkhead.routing.ids import UserId
from bulkhead.routing.places import Space
from bulkhead.routing.roles import Role, Tenant, role_of


@dataclass(frozen=True, slots=True)
class Rights:
    tenant: Tenant
    speaker: Speaker
    role: Role


async def rights_of(
    lookups: Lookups, space: Space, user: UserId, *, while_suspended: bool = False
) -> Rights:
    """Never taken from a cache. Raises `Refusal` or `LookupFailed`."""
    tenant = await lookups.db.read(lambda tx: tx.tenants.of_space(space))
    if tenant is None:
        raise Refusal(f"{REFUSALS[Reason.NOT_ENROLLED]} Its id is `{space}`.")
    speaker = await lookups.identify(space, user, fresh=True)
    if speaker.standing is Standing.SUSPENDED:
        raise Refusal(REFUSALS[Reason.SUSPENDED])
    await lookups.db.read(
        lambda tx: check_in_service(
            tx.tenant(tenant.id), space, user, while_suspended=while_suspended
        )
    )
    return Rights(tenant, speaker, role_of(tenant, space, speaker))

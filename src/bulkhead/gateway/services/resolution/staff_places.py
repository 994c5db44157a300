"""Whether a channel is read by staff alone, as its platform says just now."""

from bulkhead.adapters.protocol import Adapter
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.routing.envelopes import Address, Audience, Conversation, Location
from bulkhead.routing.ids import TenantId, UserId
from bulkhead.routing.places import Place, Space
from bulkhead.routing.roles import Tenant, all_members_are_staff, is_staff
from bulkhead.routing.routes import Route, find_route


async def unfit_for_staff(
    db: Database, adapter: Adapter | None, tenant_id: TenantId, channel: Place
) -> str | None:
    """Why not, as the end of a sentence. Raises `LookupFailed`."""
    tenant = await db.read(lambda tx: tx.tenants.of_space(channel.space))
    if adapter is None or tenant is None or tenant.id != tenant_id:
        return "I do not serve its space"
    here = await adapter.locate(Address.of(channel), fresh=True)
    if here.kind is not Conversation.CHANNEL or here.chain[0] != channel:
        return "it is not a channel that I can see"
    if here.readers.audience is not Audience.MEMBERS:
        return "it is shared with another organisation"
    if here.has_guests is not False:
        return "a guest is in it" if here.has_guests else "I could not learn who is in it"
    if not await _viewers_are_staff(adapter, tenant, channel.space, here):
        return "people who are not staff can see it"
    records = await db.read(lambda tx: tx.tenant(tenant_id).bindings.along(here.chain))
    route = find_route(here.chain, records)
    if isinstance(route, Route) and route.admit.invites_outsiders:
        return "its binding admits outsiders"
    return None


async def _viewers_are_staff(
    adapter: Adapter, tenant: Tenant, space: Space, here: Location
) -> bool:
    """A viewer that is another role is no member, and so is not staff."""
    if all_members_are_staff(tenant, space):
        return True
    for viewer in here.viewers - tenant.staff_roles:
        if not is_staff(tenant, space, await adapter.identify(space, UserId(viewer), fresh=True)):
            return False
    return True

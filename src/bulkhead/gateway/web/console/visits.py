"""Finds out who is looking, and makes what a page is given."""

import asyncio
from collections.abc import Collection, Mapping

from bulkhead.adapters.errors import LookupFailed
from bulkhead.adapters.listing import ListedChannel, ListsChannels
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.contracts.pages import OpenCompartment, Visit
from bulkhead.gateway.contracts.place_names import PlaceNames
from bulkhead.gateway.contracts.viewer import Viewer
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.queries.console_tokens import Bearer
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.commands.rights import rights_of
from bulkhead.gateway.engine.runtime import Runtime
from bulkhead.gateway.services.resolution.lookups import Lookups
from bulkhead.routing.ids import CompartmentId
from bulkhead.routing.places import Space
from bulkhead.routing.roles import Role

_PATIENCE_SECONDS = 2
_NO_ADMIN = (
    "Your account is not an admin now. Ask an admin to give the role back, "
    "then run `/bulkhead console` again."
)
_MOVED = "Your workspace or server has left this tenant. Run `/bulkhead console` again."


async def viewer_of(runtime: Runtime, bearer: Bearer) -> Viewer:
    """Asks the platform. Raises `Refusal` or `LookupFailed`."""
    if bearer.space is None or bearer.user is None:
        tenants = await runtime.db.read(lambda tx: tx.tenants.all())
        if tenant := next((each for each in tenants if each.id == bearer.tenant), None):
            return Viewer(tenant, Role.TENANT_ADMIN)
        raise Refusal("This tenant no longer exists.")
    adapter = runtime.adapters.get(bearer.space.platform)
    if adapter is None:
        raise LookupFailed("the platform is not configured")
    rights = await rights_of(Lookups(runtime.db, adapter), bearer.space, bearer.user)
    if rights.tenant.id != bearer.tenant:
        raise Refusal(_MOVED)
    if rights.role < Role.SPACE_ADMIN:
        raise Refusal(_NO_ADMIN)
    return Viewer(rights.tenant, rights.role, bearer.space, rights.speaker)


def visit_by(
    viewer: Viewer,
    tx: Transaction,
    settings: Settings,
    parameters: Mapping[str, str],
    names: PlaceNames | None,
) -> Visit:
    store = tx.tenant(viewer.tenant.id)
    spaces = names.spaces if names else _spaces_of(viewer, tx)
    opened: dict[CompartmentId, OpenCompartment] = {}

    def open_all(ids: Collection[CompartmentId]) -> list[OpenCompartment]:
        if new := [each for each in ids if each not in opened]:
            for compartment in filter(viewer.sees, store.compartments.by_id(new).values()):
                inside = tx.compartment(CompartmentKey(viewer.tenant.id, compartment.id))
                opened[compartment.id] = OpenCompartment(compartment, store, inside)
        return [opened[each] for each in ids if each in opened]

    return Visit(
        viewer=viewer,
        settings=settings,
        store=store,
        spaces=spaces,
        names=names or PlaceNames(spaces, spaces, {}, {}),
        parameters=parameters,
        open_all=open_all,
    )


async def place_names_for(runtime: Runtime, viewer: Viewer) -> PlaceNames:
    """Chat names a private channel to its members alone, so here it goes by its id."""
    spaces = await runtime.db.read(lambda tx: _spaces_of(viewer, tx))
    listings = await asyncio.gather(*(_listing(runtime, space) for space in spaces))
    channels = {channel.place: channel for listing in listings for channel in listing or ()}
    public = [channel for channel in channels.values() if not channel.readers.private]
    shown = {channel.place: channel.name for channel in public}
    shown |= {each.category.place: each.category.name for each in public if each.category}
    unlisted = [space for space, listing in zip(spaces, listings, strict=True) if listing is None]
    return PlaceNames(spaces, unlisted, channels, shown)


def _spaces_of(viewer: Viewer, tx: Transaction) -> list[Space]:
    enrolled = tx.tenants.spaces(viewer.tenant.id)
    return [space for space in enrolled if viewer.confined_to in (None, space)]


async def _listing(runtime: Runtime, space: Space) -> list[ListedChannel] | None:
    adapter = runtime.adapters.get(space.platform)
    if not isinstance(adapter, ListsChannels):
        return None
    try:
        async with asyncio.timeout(_PATIENCE_SECONDS):
            return await adapter.channels(space)
    except (LookupFailed, TimeoutError):
        return None

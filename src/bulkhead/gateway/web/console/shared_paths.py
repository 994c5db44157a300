"""Every path on the server that a tool server opens to the viewer's places."""

from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.operations.walls.openings import OpenPath, open_paths
from bulkhead.gateway.services.routes.inbound import assistants_with
from bulkhead.routing.bindings import State
from bulkhead.routing.places import Space


def shared_paths(store: TenantStore, space: Space | None) -> dict[OpenPath, list[str]]:
    """Each with the bound profiles that reach it, themselves or through those they bring in."""
    servers = store.tool_servers.all().values()
    if not any(server.unconfined or server.read or server.write for server in servers):
        return {}
    live = [each for each in store.bindings.set_up(space) if each.state is not State.CLOSED]
    bound = store.profiles.by_id({each.profile for each in live if each.profile})
    found: dict[OpenPath, list[str]] = {}
    for profile in sorted(bound.values(), key=lambda profile: profile.name):
        for path in open_paths(store, assistants_with(store, {profile.id})):
            found.setdefault(path, []).append(profile.name)
    return found

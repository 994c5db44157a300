"""Bindings and routes in words, as Markdown."""

from collections.abc import Collection, Sequence

from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.services.routes.admit import describe_admit
from bulkhead.routing.bindings import Binding, Compartment, Hold, State, Target
from bulkhead.routing.decisions import Reason
from bulkhead.routing.places import Place
from bulkhead.routing.routes import Route, find_route

_TARGETS = {
    Target.PER_CHANNEL: "a compartment per channel",
    Target.PER_THREAD: "a compartment per thread",
    Target.PER_PERSON: "a compartment per person",
    Target.PARENT: "its channel's compartment",
    Target.DOOR: "a private door to one person's compartment",
}
_HOLDS = {
    Hold.ADMIN: "paused",
    Hold.ARCHIVED: "paused while archived",
    Hold.WIDENED: "paused (more people read it than before)",
}
STOPPAGES = {
    Reason.UNBOUND: "no binding covers it",
    Reason.CLOSED: "it is closed, or inside a place that is",
    Reason.PAUSED: "it is paused, or inside a place that is",
    Reason.WIDENED: "its channel has more readers than before, and must be bound again",
    Reason.DOOR_EXPOSED: "it is a private door that someone else could read",
}


class Describer:
    """Reads the names that some bindings need, once for all of them."""

    def __init__(self, store: TenantStore, bindings: Collection[Binding]) -> None:
        self._profiles = store.profiles.by_id({b.profile for b in bindings if b.profile})
        self._compartments = store.compartments.by_id(
            {binding.compartment for binding in bindings if binding.compartment}
        )

    def binding(self, binding: Binding) -> str:
        if binding.state is State.CLOSED:
            return "closed"
        parts = [_HOLDS[binding.hold]] if binding.hold else []
        if binding.target is Target.DOOR:  # Its profile is that of the DMs.
            return ", ".join([*parts, self.target(binding), f"accepted by `{binding.bound_by}`"])
        if binding.profile:
            parts += [self._profile(binding), self.target(binding)]
        if binding.admit:
            parts.append(describe_admit(binding.admit))
        if binding.respond:
            parts.append(f"responds to `{binding.respond}`")
        if binding.threads:
            parts.append("opens a thread for each question")
        if binding.template:
            parts.append(f"template `{binding.template}`")
        if binding.muted:
            parts.append("muted")
        return ", ".join(parts) or "no binding"

    def route(self, route: Route) -> str:
        if route.supplier.target is Target.DOOR:
            return self.binding(route.supplier)
        parts = [self._profile(route.nearest), self.target(route.supplier)]
        return ", ".join([*parts, describe_admit(route.admit)])

    def _profile(self, binding: Binding) -> str:
        assert binding.profile
        return f"profile `{self._profiles[binding.profile].name}`"

    def target(self, binding: Binding) -> str:
        if binding.compartment:
            return f"compartment `{self._compartments[binding.compartment].name}`"
        assert binding.target
        return _TARGETS[binding.target]


def describe_binding(store: TenantStore, binding: Binding) -> str:
    return Describer(store, [binding]).binding(binding)


def describe_route(store: TenantStore, route: Route) -> str:
    return Describer(store, route.walked).route(route)


def route_along(store: TenantStore, chain: Sequence[Place]) -> Route | Reason:
    return find_route(chain, store.bindings.along(chain))


def compartment_of(store: TenantStore, route: Route | Reason) -> Compartment | None:
    """The one team compartment that a route leads to, if it has been made."""
    if isinstance(route, Reason):
        return None
    if fixed := route.supplier.compartment:
        return store.compartments.by_id([fixed])[fixed]
    return store.compartments.in_slot(route.slot) if route.slot else None

"""What a place's bindings come to, for the reply to a command that edits one."""

from collections.abc import Mapping

from bulkhead.gateway.contracts.commands import Call
from bulkhead.gateway.db.handle import now
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.services.routes.describe import STOPPAGES, compartment_of
from bulkhead.gateway.services.routes.place_arguments import PlaceArgument
from bulkhead.routing import edits
from bulkhead.routing.bindings import Binding, Compartment, State
from bulkhead.routing.decisions import Reason
from bulkhead.routing.envelopes import Audience
from bulkhead.routing.places import Place, PlaceKind
from bulkhead.routing.routes import Route, find_route, records_along

Records = Mapping[Place, Binding]


def route_at(where: PlaceArgument, records: Records) -> Route | Reason:
    route = find_route(where.chain, records)
    shared = where.location is not None and where.location.readers.audience is Audience.EXTERNAL
    if shared and isinstance(route, Route) and route.supplier.place.is_wide:
        return Reason.SHARED_CHANNEL
    return route


def compartment_at(
    store: TenantStore, where: PlaceArgument, records: Records
) -> Compartment | None:
    """It looks past pauses, since `resume` asks nobody before it leads there."""
    return compartment_of(store, route_at(where, resumed(records)))


def resumed(records: Records) -> Records:
    return {place: edits.resume(binding, now()) for place, binding in records.items()}


def why_not(call: Call, where: PlaceArgument, records: Records, reason: Reason) -> str:
    """Names the place that is in the way, which is often not the one that was edited."""
    chain = records_along(where.chain, records)
    if reason is Reason.SHARED_CHANNEL:
        return "a channel shared with another organisation needs a binding of its own"
    if reason is Reason.DOOR_EXPOSED:
        return f"{STOPPAGES[reason]}, and only its owner can accept it again"
    if reason is Reason.UNBOUND:
        if where.place.kind is PlaceKind.THREAD and chain[0].state is State.ACTIVE:
            return "its channel has no binding. Bind that too, or give the thread a `compartment`"
        return STOPPAGES[reason]
    stopper = next(b for b in chain if b.state in (State.CLOSED, State.PAUSED))
    name = call.name(stopper.place)
    if reason is Reason.WIDENED:
        return f"more people read {name} than before, so it needs `bind` again"
    if reason is Reason.CLOSED:
        return f"the binding of {name} is closed"
    return f"there is a pause on {name}, which {command_for(call, 'resume', stopper.place)} lifts"


def command_for(call: Call, verb: str, place: Place) -> str:
    """What to type for a place that is not simply here."""
    if call.chat is None:
        return f"`{verb} {place}`"
    if place.channel is None:
        return f"`{verb} {place.kind}`"
    in_its_thread = place.kind is PlaceKind.CHANNEL and call.chat.location.thread is not None
    if place.channel != call.chat.location.channel:
        return f"`{verb}` there"
    return f"`{verb} channel`" if in_its_thread else f"`{verb}`"

"""What still waits for staff. It ends with the binding that it began under."""

from bulkhead.gateway.db.handle import now
from bulkhead.gateway.db.stores import CompartmentStore, TenantStore
from bulkhead.gateway.features.staff.queries import Handoff, Handoffs, HeldAnswer, HeldAnswers
from bulkhead.gateway.services.routes.place_arguments import chain_on_record
from bulkhead.routing import edits
from bulkhead.routing.places import Place
from bulkhead.routing.routes import Route, find_route


def binding_stands(tenant: TenantStore, conversation: Place, epoch: int) -> bool:
    """A paused one does."""
    chain = chain_on_record(tenant, conversation)
    stored = tenant.bindings.along(chain)
    route = find_route(chain, {place: edits.resume(each, now()) for place, each in stored.items()})
    return isinstance(route, Route) and route.epoch == epoch


def answers_waiting(tenant: TenantStore, store: CompartmentStore) -> list[HeldAnswer]:
    held = HeldAnswers(store).all()
    return [each for each in held if binding_stands(tenant, each.conversation, each.epoch)]


def open_handoffs(tenant: TenantStore, store: CompartmentStore) -> list[Handoff]:
    return [
        each
        for each in Handoffs(store).latest()
        if tenant.bindings.at(each.conversation).handed_off_in == each.epoch
        and binding_stands(tenant, each.conversation, each.epoch)
    ]

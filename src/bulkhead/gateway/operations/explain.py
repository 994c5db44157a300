"""The operator's view of one place: the chain that the resolver would walk, and where it ends."""

from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.operations.lifecycle.parties import describe_state
from bulkhead.gateway.services.routes.describe import STOPPAGES, Describer, compartment_of
from bulkhead.gateway.services.routes.place_arguments import chain_on_record
from bulkhead.routing.decisions import Reason
from bulkhead.routing.places import Place
from bulkhead.routing.routes import find_route, records_along
from bulkhead.routing.suspensions import Unit, objection


def explain_place(tx: Transaction, place: Place) -> list[str]:
    tenant = tx.tenants.of_space(place.space)
    if tenant is None:
        raise Refusal(f"{place.space} is in no tenant, so everything there is refused.")
    store = tx.tenant(tenant.id)
    chain = chain_on_record(store, place)
    bindings = store.bindings.along(chain)
    records, route = records_along(chain, bindings), find_route(chain, bindings)
    describer = Describer(store, records)
    lines = [f"Tenant {tenant.name}. Nearest first:"]
    lines += [f"  {b.place.kind:<8} {b.place}: {describer.binding(b)}" for b in records]

    serving = compartment_of(store, route)
    held = store.suspensions.over(place.space, compartments=[serving.id] if serving else [])
    if reason := objection(held, Unit.TENANT, Unit.SPACE, Unit.COMPARTMENT):
        lines.append(f"Refused ({reason}): {describe_state(held)}.")
    elif isinstance(route, Reason):
        lines.append(f"Refused ({route}): {STOPPAGES[route]}.")
    else:
        lines.append(f"Served through {route.nearest.place}: {describer.route(route)}.")
        if route.slot and serving:
            lines.append(f"Its own compartment is `{serving.name}`.")
    if place.channel is None:
        return lines
    if last := store.decisions.latest(place.without_thread):
        when = f"{last.made_at:%Y-%m-%d %H:%M} UTC"
        lines.append(f"The channel's last decision, at {when}, was: {last.reason}.")
    elif place.space.traits.has_categories:
        lines.append("Nobody has addressed the bot in that channel, so its category is not known.")
    return lines

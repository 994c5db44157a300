"""`walls`: every opening of a compartment, with who made it and when."""

from bulkhead.adapters.commands import CommandSpec, Reply
from bulkhead.adapters.markdown import code
from bulkhead.adapters.wording import clip
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Command
from bulkhead.gateway.contracts.openings import made
from bulkhead.gateway.contracts.options import CompletingOption, team_names
from bulkhead.gateway.contracts.pages import OpenCompartment
from bulkhead.gateway.contracts.paging import PAGE, paged
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.commands.call import UnscopedCall
from bulkhead.gateway.operations.walls.openings import (
    OPENING_KINDS,
)
from bulkhead.gateway.services.resolution.names import fold_name
from bulkhead.gateway.services.routes.describe import compartment_of, describe_route, route_along
from bulkhead.gateway.services.routes.finding import visible_team
from bulkhead.gateway.services.routes.inbound import InboundRoute
from bulkhead.routing.bindings import Compartment
from bulkhead.routing.private_doors import door_owner
from bulkhead.routing.roles import Role


async def walls(call: UnscopedCall) -> Reply:
    def read(tx: Transaction) -> Reply:
        store = tx.tenant(call.tenant.id)
        doors = _private_doors(call, store)
        chosen = [] if doors and call.chat else _chosen(call, store)
        lines = [line for each in chosen for line in _lines(call, tx, each)] + doors
        if not lines:
            return Reply("There is no compartment yet.")
        return paged(call, f"walls {chosen[0].name}" if chosen else "walls", "**Openings**", lines)

    return await call.db.read(read)


def _private_doors(call: UnscopedCall, store: TenantStore) -> list[str]:
    """This channel's or, in the shell, all. What is behind one is its owner's business."""
    if "compartment" in call.values:
        return []
    bindings = store.bindings
    records = bindings.along(call.chat.location.chain).values() if call.chat else bindings.set_up()
    lines = [
        f"- {call.name(door.place)}: {made('Accepted', door.bound_by, door.bound_at)}"
        for door in filter(door_owner, records)
    ]
    return ["\nPrivate doors, each to one person's compartment", *lines] if lines else []


def _chosen(call: UnscopedCall, store: TenantStore) -> list[Compartment]:
    typed = call.values.get("compartment")
    if typed:
        found = visible_team(store, fold_name(typed), call.confined_to)
    elif call.chat:
        found = compartment_of(store, route_along(store, call.chat.location.chain))
    else:
        return store.compartments.teams()
    if found is None or call.confined_to not in (None, found.made_in):
        which = code(clip(typed, 60)) if typed else "of yours that serves all of this place"
        raise Refusal(f"There is no team compartment {which}. Name one that `routes` shows.")
    return [found]


def _lines(call: UnscopedCall, tx: Transaction, compartment: Compartment) -> list[str]:
    store = tx.tenant(call.tenant.id)
    inside = tx.compartment(CompartmentKey(call.tenant.id, compartment.id))
    opened = OpenCompartment(compartment, store, inside)
    kinds = {"Places that share it": [_place(call, store, route) for route in opened.routes]}
    for each in OPENING_KINDS:
        if (found := each.find(opened)) or each.listed_if_none:
            kinds[each.title] = [each.describe(opening, call.confined_to) for opening in found]
    lines = [f"\nCompartment `{compartment.name}`"]
    for kind, items in kinds.items():
        lines += [f"- {kind}:" + ("" if items else " none"), *(f"  - {item}" for item in items)]
    return lines


def _place(call: UnscopedCall, store: TenantStore, door: InboundRoute) -> str:
    if call.confined_to not in (None, door.place.space):
        return "A place in another space"
    binding = door.route.nearest
    bound = made("Bound", binding.bound_by, binding.bound_at)
    return f"{call.name(door.place)}: {describe_route(store, door.route)}. {bound}"


_COMPARTMENT = CompletingOption(
    "compartment", "By default this place’s, or in the shell all", suggest=team_names
)
_SPEC = CommandSpec("walls", "List every opening of a compartment", (_COMPARTMENT, PAGE))

COMMANDS = (Command(_SPEC, walls, Role.SPACE_ADMIN),)

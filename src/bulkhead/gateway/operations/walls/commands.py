"""`walls`: every opening of a compartment, with who made it and when."""

from datetime import datetime

from bulkhead.adapters.commands import CommandSpec, Reply
from bulkhead.adapters.markdown import code
from bulkhead.adapters.wording import clip, counted
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Command
from bulkhead.gateway.contracts.options import CompletingOption, team_names
from bulkhead.gateway.contracts.paging import PAGE, paged
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.commands.call import UnscopedCall
from bulkhead.gateway.features.blocks.queries import Holder
from bulkhead.gateway.features.blocks.sharing import BlockHolder
from bulkhead.gateway.operations.walls.openings import (
    Consult,
    Grant,
    HeldBlock,
    OpenPath,
    openings_of,
)
from bulkhead.gateway.services.resolution.names import fold_name
from bulkhead.gateway.services.routes.describe import compartment_of, describe_route, route_along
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
        f"- {call.name(door.place)}: {_made('Accepted', door.bound_by, door.bound_at)}"
        for door in filter(door_owner, records)
    ]
    return ["\nPrivate doors, each to one person's compartment", *lines] if lines else []


def _chosen(call: UnscopedCall, store: TenantStore) -> list[Compartment]:
    typed = call.values.get("compartment")
    if typed:
        found = store.compartments.team_named(fold_name(typed))
    elif call.chat:
        found = compartment_of(store, route_along(store, call.chat.location.chain))
    else:
        return store.compartments.teams()
    if found is None or call.confined_to not in (None, found.made_in):
        which = code(clip(typed, 60)) if typed else "of yours that serves all of this place"
        raise Refusal(f"There is no team compartment {which}. Name one that `routes` shows.")
    return [found]


def _lines(call: UnscopedCall, tx: Transaction, compartment: Compartment) -> list[str]:
    store, openings = tx.tenant(call.tenant.id), openings_of(tx, call.tenant.id, compartment)
    kinds = {
        "Places that share it": [_place(call, store, door) for door in openings.doors],
        "Blocks": [_block(call, held) for held in openings.blocks],
        "Secrets granted": list(map(_grant, openings.grants)),
        "Consults": list(map(_consult, openings.consults)),
    }
    if openings.paths:
        kinds["Paths on the server"] = list(map(_path, openings.paths))
    lines = [f"\nCompartment `{compartment.name}`"]
    for kind, items in kinds.items():
        lines += [f"- {kind}:" + ("" if items else " none"), *(f"  - {item}" for item in items)]
    return lines


def _place(call: UnscopedCall, store: TenantStore, door: InboundRoute) -> str:
    if call.confined_to not in (None, door.place.space):
        return "A place in another space"
    binding = door.route.nearest
    made = _made("Bound", binding.bound_by, binding.bound_at)
    return f"{call.name(door.place)}: {describe_route(store, door.route)}. {made}"


def _block(call: UnscopedCall, held: HeldBlock) -> str:
    block, holder = held.block, held.holder
    by = f"profile `{held.profile.name}`" if held.profile else "every profile"
    named = [_other(call, *other) for other in held.others]
    named += [counted(held.more_others, "other")] if held.more_others else []
    parts = [
        f"`{block.label}` is {'written' if holder.writes else 'read'} by {by} here,",
        "**outsiders included**." if holder.outsiders else "but never where outsiders read.",
        f"Also held by {', '.join(named)}." if named else "No other compartment holds it.",
        "Writes need no review." if named and not block.review else "",
        _made("Attached", holder.made_by, holder.made_at),
    ]
    return " ".join(filter(None, parts))


def _other(call: UnscopedCall, seat: BlockHolder, holder: Holder) -> str:
    is_known = call.confined_to in (None, seat.compartment.made_in)
    name = f"`{seat}`" if is_known else "a compartment of another space"
    return f"{name} (writes it)" if holder.writes else name


def _grant(grant: Grant) -> str:
    what = f"`{grant.secret}`" if grant.secret else "A sign-in"
    to = "that provider, if one of its models is used"
    if grant.server:
        to = f"tool server `{grant.server}`"
    return f"{what} goes to {to}. {_made('Set', grant.by, grant.at)}"


def _path(opened: OpenPath) -> str:
    server = f"Tool server `{opened.server}`"
    if opened.path is None:
        return f"{server} is **not confined**: it can read and change every compartment’s data."
    does = "writes" if opened.writes else "reads"
    return f"{server} {does} {code(opened.path)}, shared by {opened.sharers}."


def _consult(consult: Consult) -> str:
    verb = "is a team with" if consult.profile.team else "may consult"
    opening = f"`{consult.profile.name}` {verb} `{consult.other.name}`"
    if consult.coordinator:
        opening += f", whose blocks `{consult.coordinator.name}` reads too"
    return f"{opening}. {_made('Arranged', consult.by, consult.at)}"


def _made(verb: str, by: str | None, at: datetime | None) -> str:
    return f"{verb} by `{by}` on {at:%Y-%m-%d %H:%M} UTC." if by and at else ""


_COMPARTMENT = CompletingOption(
    "compartment", "By default this place’s, or in the shell all", suggest=team_names
)
_SPEC = CommandSpec("walls", "List every opening of a compartment", (_COMPARTMENT, PAGE))

COMMANDS = (Command(_SPEC, walls, Role.SPACE_ADMIN),)

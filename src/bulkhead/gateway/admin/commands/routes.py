"""`unbind`, `inherit`, `pause`, `resume` and `routes`."""

from collections.abc import Callable

from bulkhead.adapters.commands import Button, CommandSpec, Option, Reply
from bulkhead.adapters.wording import counted
from bulkhead.gateway.admin.call import Call, Command, Refusal
from bulkhead.gateway.admin.describe import (
    STOPPAGES,
    Describer,
    compartment_of,
    describe_route,
    route_along,
)
from bulkhead.gateway.admin.paging import PAGE, paged
from bulkhead.gateway.admin.spots import PLACE, Spot, find_spot
from bulkhead.gateway.store.transaction import TenantStore, Transaction
from bulkhead.routing import edits
from bulkhead.routing.bindings import Binding, Hold, State
from bulkhead.routing.decisions import Reason
from bulkhead.routing.places import PlaceKind
from bulkhead.routing.roles import Role
from bulkhead.routing.routes import Route, find_route

Edit = Callable[[TenantStore, Spot, Binding, edits.Moment], Reply]


async def _edit(call: Call, edit: Edit) -> Reply:
    spot = await find_spot(call)

    def work(tx: Transaction) -> Reply:
        moment, store = tx.tenants.begin_edit(call.tenant.id), tx.tenant(call.tenant.id)
        if spot.is_hidden and not store.bindings.along([spot.place]):
            raise Refusal("I cannot find that channel here.")
        return edit(store, spot, store.bindings.at(spot.place), moment)

    return await call.db.write(work)


async def unbind(call: Call) -> Reply:
    def edit(store: TenantStore, spot: Spot, old: Binding, moment: edits.Moment) -> Reply:
        store.bindings.save(edits.close(old, moment, in_chat=True))
        return Reply(
            f"Closed {call.name(spot.place)}. {_reach(spot)} What I knew there is kept. "
            "`bind` opens it again, and `inherit` lets a wider binding apply."
        )

    return await _edit(call, edit)


async def pause(call: Call) -> Reply:
    def edit(store: TenantStore, spot: Spot, old: Binding, moment: edits.Moment) -> Reply:
        if old.state is State.CLOSED:
            raise Refusal(f"There is nothing to pause: {call.name(spot.place)} is closed.")
        store.bindings.save(edits.pause(old, moment.now, Hold.ADMIN))
        return Reply(f"Paused {call.name(spot.place)}, until `resume`. {_reach(spot)}")

    return await _edit(call, edit)


async def resume(call: Call) -> Reply:
    def edit(store: TenantStore, spot: Spot, old: Binding, moment: edits.Moment) -> Reply:
        new = edits.resume(old, moment.now)
        store.bindings.save(new)
        outcome = _outcome(store, route_along(store, spot.chain))
        if new == old:
            raise Refusal(f"There is no pause to lift on {call.name(spot.place)}. {outcome}")
        return Reply(f"Resumed {call.name(spot.place)}. {outcome}")

    return await _edit(call, edit)


async def inherit(call: Call) -> Reply:
    def edit(store: TenantStore, spot: Spot, old: Binding, moment: edits.Moment) -> Reply:
        name = call.name(spot.place)
        if old.state is State.INHERITS:
            outcome = _outcome(store, route_along(store, spot.chain))
            raise Refusal(f"There is no binding to remove from {name}. {outcome}")
        new = edits.inherit(old, moment)
        bindings = store.bindings.along(spot.chain)
        before = find_route(spot.chain, bindings)
        after = find_route(spot.chain, bindings | {new.place: new})
        outcome = _outcome(store, after)
        joins = compartment_of(store, after) not in (None, compartment_of(store, before))
        if joins and "confirm" not in call.values:
            return _ask_first(call, f"{outcome} So {name} would share what is known there.")
        store.bindings.save(new)
        return Reply(f"{outcome} I removed the binding of {name}.")

    return await _edit(call, edit)


async def routes(call: Call) -> Reply:
    def read(tx: Transaction) -> list[str]:
        store = tx.tenant(call.tenant.id)
        bindings = store.bindings.set_up(call.confined_to)
        describer = Describer(store, bindings)
        return [f"- {call.name(b.place)}: {describer.binding(b)}" for b in bindings]

    lines = await call.db.read(read)
    if not lines:
        return Reply("Nothing is bound yet. Start with `bind PROFILE`.")
    return paged(call, "routes", f"**{counted(len(lines), 'binding')}**", lines)


def _ask_first(call: Call, warning: str) -> Reply:
    if call.chat is None:
        raise Refusal(f"{warning} Nothing has changed: add `--confirm yes` to go ahead.")
    action = f"inherit {call.values.get('place', 'here')} confirm=yes"
    return Reply(f"{warning} Nothing has changed yet.", (Button("Inherit", action, primary=True),))


def _outcome(store: TenantStore, route: Route | Reason) -> str:
    if isinstance(route, Reason):
        return f"I will not answer there: {STOPPAGES[route]}."
    return f"What applies: {describe_route(store, route)}."


def _reach(spot: Spot) -> str:
    if spot.place.is_wide:
        return "Channels with a binding of their own carry on."
    if spot.place.kind is PlaceKind.CHANNEL:
        return "That stops all its threads too."
    return "I will not answer there."


def _about_a_place(verb: str, purpose: str, *options: Option) -> CommandSpec:
    return CommandSpec(verb, purpose, (PLACE, *options))


_CONFIRM = Option("confirm", "Go ahead, though it joins an existing compartment", choices=("yes",))

COMMANDS = (
    Command(
        _about_a_place("unbind", "Close a place, so that nothing answers there"),
        unbind,
        Role.SPACE_ADMIN,
    ),
    Command(
        _about_a_place(
            "inherit", "Remove a place's binding, so that a wider one applies", _CONFIRM
        ),
        inherit,
        Role.SPACE_ADMIN,
    ),
    Command(_about_a_place("pause", "Stop answering in a place for now"), pause, Role.SPACE_ADMIN),
    Command(_about_a_place("resume", "Lift a pause"), resume, Role.SPACE_ADMIN),
    Command(CommandSpec("routes", "List the bindings", (PAGE,)), routes, Role.SPACE_ADMIN),
)

"""`unbind`, `inherit`, `pause`, `resume` and `routes`."""

from collections.abc import Callable

from bulkhead.adapters.commands import Button, CommandSpec, Option, Reply, Via
from bulkhead.adapters.wording import counted
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call, Change, Command
from bulkhead.gateway.contracts.options import PLACE
from bulkhead.gateway.contracts.paging import PAGE, paged
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.features.bindings.effective_route import (
    command_for,
    compartment_at,
    resumed,
    route_at,
    why_not,
)
from bulkhead.gateway.services.routes.describe import Describer, describe_binding, describe_route
from bulkhead.gateway.services.routes.place_arguments import PlaceArgument
from bulkhead.routing import edits
from bulkhead.routing.bindings import Binding, Hold, State
from bulkhead.routing.decisions import Reason
from bulkhead.routing.places import PlaceKind
from bulkhead.routing.roles import Role

Edit = Callable[[TenantStore, PlaceArgument, Binding, edits.Moment], Reply]


async def _edit(call: Call, edit: Edit) -> Reply:
    where = await call.find_place()

    def work(change: Change) -> Reply:
        store = change.store
        if where.is_hidden and not store.bindings.along([where.place]):
            raise Refusal("I cannot find that channel here.")
        return edit(store, where, store.bindings.at(where.place), change.moment)

    return await call.edit(work)


async def unbind(call: Call) -> Reply:
    def edit(store: TenantStore, where: PlaceArgument, old: Binding, moment: edits.Moment) -> Reply:
        store.bindings.save(edits.close(old, moment, in_chat=True))
        return Reply(f"Closed {call.name(where.place)}. {_reach(where)} {_way_back(call, where)}")

    return await _edit(call, edit)


async def pause(call: Call) -> Reply:
    def edit(store: TenantStore, where: PlaceArgument, old: Binding, moment: edits.Moment) -> Reply:
        if old.state is State.CLOSED:
            raise Refusal(f"There is nothing to pause: {call.name(where.place)} is closed.")
        if old.hold is Hold.WIDENED:
            raise Refusal(f"It is paused already. {_outcome(call, store, where)}")
        store.bindings.save(edits.pause(old, moment.now, Hold.ADMIN))
        until = command_for(call, "resume", where.place)
        return Reply(f"Paused {call.name(where.place)}, until {until}. {_reach(where)}")

    return await _edit(call, edit)


async def resume(call: Call) -> Reply:
    def edit(store: TenantStore, where: PlaceArgument, old: Binding, moment: edits.Moment) -> Reply:
        new = edits.resume(old, moment.now)
        store.bindings.save(new)
        outcome = _outcome(call, store, where)
        if old.hold is Hold.WIDENED:
            raise Refusal(f"`resume` cannot lift this pause. {outcome}")
        if new == old:
            raise Refusal(f"There is no pause to lift on {call.name(where.place)}. {outcome}")
        return Reply(f"Resumed {call.name(where.place)}. {outcome}")

    return await _edit(call, edit)


async def inherit(call: Call) -> Reply:
    def edit(store: TenantStore, where: PlaceArgument, old: Binding, moment: edits.Moment) -> Reply:
        name = call.name(where.place)
        if edits.resume(old, moment.now).state is State.INHERITS:
            outcome = _outcome(call, store, where)
            raise Refusal(f"There is no binding to remove from {name}. {outcome}")
        new = edits.keep_pause(old, edits.inherit(old, moment))
        before = store.bindings.along(where.chain)
        after = before | {new.place: new}
        had, gets = compartment_at(store, where, before), compartment_at(store, where, after)
        route, warning = route_at(where, resumed(after)), None
        if not isinstance(route, Reason) and gets and gets != had:
            warning = (
                f"Without its binding, {name} would share what is known in `{gets.name}`. "
                f"What would apply: {describe_route(store, route)}."
            )
        elif isinstance(route, Reason) and edits.is_live(old):
            warning = (
                f"There is nothing to inherit. Without its binding "
                f"({describe_binding(store, old)}), I would not answer in {name}: "
                f"{why_not(call, where, resumed(after), route)}."
            )
        if warning and "confirm" not in call.values:
            return _ask_first(call, warning)
        store.bindings.save(new)
        outcome = _outcome(call, store, where)
        left = f" What was known there stays in `{had.name}`." if had and had != gets else ""
        pressed = call.chat is not None and call.chat.via is Via.BUTTON
        return Reply(f"I removed the binding of {name}. {outcome}{left}", spends_buttons=pressed)

    return await _edit(call, edit)


async def routes(call: Call) -> Reply:
    def read(store: TenantStore) -> list[str]:
        bindings = store.bindings.set_up(call.confined_to)
        describer = Describer(store, bindings)
        return [f"- {call.name(b.place)}: {describer.binding(b)}" for b in bindings]

    lines = await call.read(read)
    if not lines:
        return Reply("Nothing is bound yet. Start with `bind PROFILE`.")
    return paged(call, "routes", f"**{counted(len(lines), 'binding')}**", lines)


def _ask_first(call: Call, warning: str) -> Reply:
    if call.caller is None:
        raise Refusal(f"{warning} Nothing has changed: add `--confirm yes` to go ahead.")
    action = f"inherit {call.values.get('place', 'here')} confirm=yes"
    return Reply(f"{warning} Nothing has changed yet.", (Button("Inherit", action, primary=True),))


def _outcome(call: Call, store: TenantStore, where: PlaceArgument) -> str:
    records = store.bindings.along(where.chain)
    route = route_at(where, records)
    if isinstance(route, Reason):
        return f"I will not answer there: {why_not(call, where, records, route)}."
    return f"What applies: {describe_route(store, route)}."


def _reach(where: PlaceArgument) -> str:
    if where.place.is_wide:
        return "Channels with a binding of their own carry on."
    if where.place.kind is PlaceKind.CHANNEL:
        return "That stops all its threads too."
    return "I will not answer there."


def _way_back(call: Call, where: PlaceArgument) -> str:
    if where.place.kind is PlaceKind.DMS:
        return "Each person's compartment is kept, and is theirs again after `bind`."
    reopening = "What I knew there is kept, and `bind` will say how to get it back."
    if len(where.chain) == 1:
        return reopening
    return f"{reopening} Or let a wider binding apply: {command_for(call, 'inherit', where.place)}."


def _about_a_place(verb: str, purpose: str, *options: Option) -> CommandSpec:
    return CommandSpec(verb, purpose, (PLACE, *options))


_CONFIRM = Option("confirm", "Go ahead without the question", choices=("yes",))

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

"""`compartment list`, `show`, `create`, `rename`, `suspend`, `resume` and `offboard`."""

from bulkhead.adapters.commands import Option, Reply
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.options import CompletingOption, team_names
from bulkhead.gateway.contracts.paging import PAGE, paged
from bulkhead.gateway.db.queries.audit import AuditKind
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.commands.call import UnscopedCall, editing, reading
from bulkhead.gateway.operations.lifecycle.parties import (
    Party,
    by_subject,
    describe_state,
    of_compartment,
)
from bulkhead.gateway.operations.lifecycle.targets import find_compartment, find_space, own_space
from bulkhead.gateway.operations.lifecycle.verbs import TO, declare, service_verbs
from bulkhead.gateway.services.resolution.names import clean_name
from bulkhead.gateway.services.routes.finding import local_name, visible_team, visible_teams
from bulkhead.routing.bindings import Compartment
from bulkhead.routing.roles import Role
from bulkhead.routing.suspensions import Unit


async def list_all(call: UnscopedCall) -> Reply:
    def read(tx: Transaction) -> list[str]:
        store = tx.tenant(call.tenant.id)
        held = by_subject(store.suspensions.all(Unit.COMPARTMENT))
        teams = sorted(visible_teams(store, call.confined_to), key=lambda team: team.id not in held)
        return [
            f"- `{team.name}`: {describe_state(held.get(team.id, ()), call.confined_to)}"
            for team in teams
        ]

    if lines := await call.db.read(read):
        return paged(call, "compartment list", "Team compartments:", lines)
    return Reply("There is no team compartment yet. `bind` or `compartment create` makes one.")


def show(tx: Transaction, call: UnscopedCall) -> Reply:
    store = tx.tenant(call.tenant.id)
    team = find_compartment(store, call, call.values["compartment"])
    party = of_compartment(team)
    state = describe_state(store.suspensions.of(*party.subjects), call.confined_to)
    places = [binding.place for binding in store.bindings.naming(team.id)]
    shown = [call.name(place) for place in places if call.confined_to in (None, place.space)]
    lines = [
        f"{party.title} is {state}.\n",
        f"- Made in: `{team.made_in}`",
        f"- Audience: {team.audience or 'that of its first place'}",
    ]
    if made_for := store.compartments.made_for(team.id):
        lines.append(f"- Made on first use for: {', '.join(map(call.name, made_for))}")
    return Reply("\n".join([*lines, f"- Bound by name to: {', '.join(shown) or 'no place'}"]))


def create(tx: Transaction, call: UnscopedCall) -> Reply:
    store, name = tx.tenant(call.tenant.id), _free_name(tx, call, call.values["compartment"])
    space = own_space(call) or call.tenant.admin_space
    if "space" in call.values:
        space = find_space(tx, call, call.values["space"])
    store.names.release(name)
    store.compartments.create(name, space, None)
    return Reply(
        f"Made compartment `{name}`. To serve a place from it, `bind` with `compartment={name}`."
    )


def rename(tx: Transaction, call: UnscopedCall) -> Reply:
    store = tx.tenant(call.tenant.id)
    team, name = _changeable(store, call), _free_name(tx, call, call.values["to"])
    store.names.rename_compartment(team, name)
    store.audit.record(
        AuditKind.ADMIN,
        "compartment.rename",
        compartment=team.id,
        old_name=store.audit.digest(team.name),
        new_name=store.audit.digest(name),
    )
    return Reply(
        f"Renamed compartment `{team.name}` to `{name}`. It keeps its places and all that it "
        "knows. If a tenant file names it, change the name there too."
    )


def _free_name(tx: Transaction, call: UnscopedCall, typed: str) -> str:
    store, wish = tx.tenant(call.tenant.id), clean_name(typed)
    name = local_name(wish, call.confined_to)
    if visible_team(store, wish, call.confined_to) or store.compartments.team_named(name):
        raise Refusal(f"There is already a compartment `{wish}`.")
    return name


def _changeable(store: TenantStore, call: UnscopedCall) -> Compartment:
    team = find_compartment(store, call, call.values["compartment"])
    spaces = {binding.place.space for binding in store.bindings.naming(team.id)}
    if call.confined_to and spaces - {call.confined_to}:
        raise Refusal(
            f"`{team.name}` serves another space too, so it is a tenant admin's to change."
        )
    return team


def _find(tx: Transaction, call: UnscopedCall) -> Party:
    return of_compartment(_changeable(tx.tenant(call.tenant.id), call))


_ADMIN = Role.SPACE_ADMIN
_WHICH = CompletingOption("compartment", "A team's compartment", required=True, suggest=team_names)

COMMANDS = (
    declare("compartment list", "List compartments, the suspended first", list_all, _ADMIN, PAGE),
    declare(
        "compartment show", "Show a compartment's state and places", reading(show), _ADMIN, _WHICH
    ),
    declare(
        "compartment create",
        "Make an empty compartment",
        editing(create),
        _ADMIN,
        Option("compartment", "Its name", required=True),
        Option("space", "The space whose admins may bind it"),
    ),
    declare("compartment rename", "Rename a compartment", editing(rename), _ADMIN, _WHICH, TO),
    *service_verbs("compartment", _find, _ADMIN, _WHICH),
)

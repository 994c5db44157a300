"""What a form rests on, in words. A page puts them in the form, and its command compares them.

A fact that has the name of a field holds that field's value.
"""

from collections.abc import Callable, Iterable

from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.commands.call import UnscopedCall
from bulkhead.gateway.features.blocks.queries import Block, Blocks, Holder, Holders
from bulkhead.gateway.features.blocks.sharing import find_block, seat_of
from bulkhead.gateway.features.memory.reviewers import GONE, all_readers
from bulkhead.gateway.operations.lifecycle import parties, targets
from bulkhead.gateway.services.resolution.names import fold_name
from bulkhead.gateway.services.routes.admit import describe_admit
from bulkhead.gateway.services.routes.describe import (
    STOPPAGES,
    Describer,
    describe_route,
    route_along,
)
from bulkhead.gateway.services.routes.finding import find_profile
from bulkhead.gateway.services.routes.place_arguments import chain_on_record
from bulkhead.gateway.services.routes.written_places import read_place
from bulkhead.routing.bindings import Binding, Profile, State
from bulkhead.routing.decisions import Reason
from bulkhead.routing.places import Space
from bulkhead.routing.suspensions import Suspension

Facts = dict[str, str]
Reader = Callable[[Transaction, UnscopedCall], Facts]


def of_profile(profile: Profile) -> Facts:
    return {
        "persona": profile.persona,
        "model": profile.model or "default",
        "fallback": profile.fallback_model or "none",
    }


def of_block(block: Block, text: str) -> Facts:
    return {
        "text": text,
        "description": block.description,
        "limit": str(block.limit),
        "review": "on" if block.review else "off",
    }


def of_holders(store: TenantStore, holders: Iterable[Holder]) -> Facts:
    writers = [str(seat_of(store, holder)) for holder in holders if holder.writes]
    return {"writer": ", ".join(writers) or "nobody"}


def of_place(store: TenantStore, own: Binding) -> Facts:
    describe = Describer(store, [own])
    facts = {
        "state": "no binding of its own" if own.state is State.INHERITS else str(own.state),
        "reason for the pause": own.hold or "",
        "profile": store.profiles.by_id([own.profile])[own.profile].name if own.profile else "",
        "compartment in use": describe.target(own) if own.target else "",
        "who may speak": describe_admit(own.admit) if own.admit else "",
        "respond": own.respond or "",
    }
    if wider := chain_on_record(store, own.place)[1:]:
        route = route_along(store, wider)
        facts["the place around it"] = (
            STOPPAGES[route] if isinstance(route, Reason) else describe_route(store, route)
        )
    return {name: words.replace("`", "") for name, words in facts.items()}


def of_service(held: Iterable[Suspension], viewer: Space | None) -> Facts:
    return {"state": parties.describe_state(held, viewer).replace("`", "")}


def of_readers(readers: str) -> Facts:
    return {"who would read it": readers.replace("`", "").replace("**", "")}


def _profile_now(tx: Transaction, call: UnscopedCall) -> Facts:
    if call.values.keys() == {"name", "offer"}:
        return {}  # It adds or removes one space, whatever else has changed.
    return of_profile(find_profile(tx.tenant(call.tenant.id), call.values["name"]))


def _block_now(tx: Transaction, call: UnscopedCall) -> Facts:
    store = tx.tenant(call.tenant.id)
    block = find_block(store, call.values["label"])
    return of_block(block, Blocks(store).current(block).text)


def _holders_now(tx: Transaction, call: UnscopedCall) -> Facts:
    store = tx.tenant(call.tenant.id)
    return of_holders(store, Holders(store).of_block(find_block(store, call.values["label"]).id))


def _shared_block_now(tx: Transaction, call: UnscopedCall) -> Facts:
    return _block_now(tx, call) | _holders_now(tx, call)


def _place_now(tx: Transaction, call: UnscopedCall) -> Facts:
    """The command has already refused a place that is not the caller's."""
    store = tx.tenant(call.tenant.id)
    return of_place(store, store.bindings.at(read_place(call.values["place"])))


def _service_now(tx: Transaction, call: UnscopedCall) -> Facts:
    store, values = tx.tenant(call.tenant.id), call.values
    if "compartment" in values:
        party = parties.of_compartment(targets.find_compartment(store, call, values["compartment"]))
    elif "person" in values:
        party = parties.of_person(store, targets.find_person(store, call, values["person"]))
    else:
        party = parties.of_space(targets.find_space(tx, call, values.get("space")))
    return of_service(store.suspensions.of(*party.subjects), call.confined_to)


def _readers_now(tx: Transaction, call: UnscopedCall) -> Facts:
    store = tx.tenant(call.tenant.id)
    team = store.compartments.team_named(fold_name(call.values.get("compartment", "")))
    if team is None or call.confined_to not in (None, team.made_in):
        raise Refusal(GONE)
    return of_readers(all_readers(store, call.tenant, team))


READERS: dict[str, Reader] = {
    **dict.fromkeys(("bind", "unbind", "inherit", "pause", "resume"), _place_now),
    **dict.fromkeys(("profile edit", "profile revert"), _profile_now),
    **dict.fromkeys(("block edit", "block revert", "block delete"), _block_now),
    "block attach": _shared_block_now,
    "block detach": _holders_now,
    "memory save": _readers_now,
    "compartment rename": _service_now,
    **{
        f"{noun} {verb}": _service_now
        for noun in ("compartment", "person", "space")
        for verb in ("suspend", "resume", "offboard")
    },
}
"""By verb. Creating needs none, since a name that was taken meanwhile is refused."""

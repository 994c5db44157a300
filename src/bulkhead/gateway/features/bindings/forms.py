"""The console's forms that change a binding, and the facts that they rest on."""

from bulkhead.gateway.contracts.commands import Call
from bulkhead.gateway.contracts.pages import Facts, Form
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.services.routes.admit import describe_admit
from bulkhead.gateway.services.routes.describe import (
    STOPPAGES,
    Describer,
    describe_route,
    route_along,
)
from bulkhead.gateway.services.routes.place_arguments import chain_on_record
from bulkhead.gateway.services.routes.written_places import read_place
from bulkhead.routing.bindings import Binding, State
from bulkhead.routing.decisions import Reason


def of_place(store: TenantStore, own: Binding) -> Facts:
    describe = Describer(store, [own])
    facts = {
        "state": "no binding of its own" if own.state is State.INHERITS else str(own.state),
        "reason for the pause": own.hold or "",
        "profile": store.profiles.by_id([own.profile])[own.profile].name if own.profile else "",
        "compartment in use": describe.target(own) if own.target else "",
        "who may speak": describe_admit(own.admit) if own.admit else "",
        "respond": own.respond or "",
        "template": own.template or "",
        "a thread for each question": "yes" if own.threads else "",
    }
    if wider := chain_on_record(store, own.place)[1:]:
        route = route_along(store, wider)
        facts["the place around it"] = (
            STOPPAGES[route] if isinstance(route, Reason) else describe_route(store, route)
        )
    return {name: words.replace("`", "") for name, words in facts.items()}


def _place_now(store: TenantStore, call: Call) -> Facts:
    """The command has already refused a place that is not the caller's."""
    return of_place(store, store.bindings.at(read_place(call.values["place"])))


_LABELS = {"admit": "Who may speak", "respond": "What it answers"}
FORMS = tuple(
    Form(verb, _place_now, about=["place"], labels=_LABELS)
    for verb in ("bind", "unbind", "inherit", "pause", "resume")
)

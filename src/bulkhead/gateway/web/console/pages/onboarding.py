"""A new client, and the templates that one starts from."""

from bulkhead.gateway.contracts.commands import Call
from bulkhead.gateway.contracts.options import NONE
from bulkhead.gateway.contracts.pages import Facts, Form, Link, Missing, Page, View, Visit
from bulkhead.gateway.db.queries.templates import Fields
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.features.tools.missing import missing_in
from bulkhead.gateway.operations.onboarding.setting_up import TEMPLATES
from bulkhead.gateway.operations.onboarding.typed_fields import as_typed
from bulkhead.gateway.services.resolution.names import fold_name
from bulkhead.gateway.services.routes.finding import usable_profiles
from bulkhead.routing import edits
from bulkhead.routing.roles import Role

_LATEST_CLIENTS = 5
_LABELS = {name: name.replace("_", " ").capitalize() for name in TEMPLATES.fields}


def show(visit: Visit) -> View:
    store = visit.store
    bound = [each for each in store.bindings.set_up() if edits.is_live(each)]
    taken = {binding.place for binding in bound}
    by_time = sorted((b.bound_at, b.compartment) for b in bound if b.bound_at and b.compartment)
    latest = visit.open_all({compartment for _, compartment in by_time[-_LATEST_CLIENTS:]})
    return View(
        "onboarding.html",
        templates=store.templates.all(),
        channels=[place for place in visit.names.channels if place not in taken],
        latest=[(opened.compartment, missing_in(opened)) for opened in latest],
        profiles=[profile.name for profile in usable_profiles(store, None)],
        as_typed=as_typed,
    )


def show_template(visit: Visit) -> View:
    name = visit.parameter("name")
    if (fields := visit.store.templates.named(name)) is None:
        raise Missing
    return View(
        "template.html",
        name=name,
        fields=TEMPLATES.fields,
        labels=_LABELS,
        switches=[key for key, each in TEMPLATES.fields.items() if each.annotation == bool | None],
        values={key: as_typed(value) for key, value in fields.items()},
        seen=_facts(fields),
        profiles=[profile.name for profile in usable_profiles(visit.store, None)],
    )


def _facts(fields: Fields) -> Facts:
    return {name: as_typed(fields.get(name, "")) or NONE for name in TEMPLATES.fields}


def _facts_now(store: TenantStore, call: Call) -> Facts:
    """So the form for a new one overwrites none that has its name."""
    fields = store.templates.named(fold_name(call.values["name"]))
    return {} if fields is None else _facts(fields)


PAGES = (
    Page("/onboarding", show, Role.TENANT_ADMIN, Link("Onboarding", 45), names_places=True),
    Page("/onboarding/{name}", show_template, Role.TENANT_ADMIN),
)
FORMS = (
    Form("onboard", None, labels={"place": "Channel"}),
    Form(
        "template set",
        _facts_now,
        about=["name"],
        prose=["instructions"],
        labels=_LABELS,
        cleared_by_none=list(TEMPLATES.fields),
    ),
    Form("template remove", _facts_now, about=["name"]),
)

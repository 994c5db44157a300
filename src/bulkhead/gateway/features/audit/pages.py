"""The viewer's part of the audit record, with the filters of the `audit` command."""

from dataclasses import replace

from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.pages import (
    Link,
    Page,
    View,
    Visit,
)
from bulkhead.gateway.contracts.pagination import number_in
from bulkhead.gateway.contracts.place_names import PlaceNames
from bulkhead.gateway.db.queries.audit import AuditFilter, AuditKind
from bulkhead.gateway.features.audit import reading as auditing
from bulkhead.gateway.features.audit.filters import REFUSALS, filter_of
from bulkhead.gateway.services.routes.written_places import read_place
from bulkhead.routing.ids import MalformedId
from bulkhead.routing.places import Place

_LISTED = 50
_KINDS = (*AuditKind, REFUSALS)
_FILTERS = ("kind", "compartment", "person", "place", "trace", "since", "until")


def show(visit: Visit) -> View:
    viewer, names = visit.viewer, visit.names
    typed = {name: visit.parameter(name) for name in _FILTERS}
    try:
        wanted = _filter(visit, typed, names)
    except Refusal as refusal:
        return View("audit/audit.html", status=400, kinds=_KINDS, typed=typed, problem=str(refusal))

    store = visit.store
    found = store.audit.latest(
        viewer.reader, wanted, _LISTED + 1, before=number_in(visit, "before")
    )
    about = store.compartments.by_id({each.compartment for each in found if each.compartment})
    searched = about.get(wanted.compartment) if wanted.compartment else None
    if searched and not viewer.sees(searched):
        found = []
    entries = found[:_LISTED]
    return View(
        "audit/audit.html",
        kinds=_KINDS,
        typed=typed,
        problem=None,
        entries=entries,
        older=entries[-1].id if found[_LISTED:] else None,
        compartments=about,
        details=auditing.Names(store, entries).details,
    )


def _filter(visit: Visit, typed: dict[str, str], names: PlaceNames) -> AuditFilter:
    """Raises `Refusal`."""
    if typed["kind"] not in ("", *_KINDS):
        raise Refusal("Choose `kind` from the list.")
    values = {name: text for name, text in typed.items() if text and name != "place"}
    place = _place(typed["place"], names) if typed["place"] else None
    return replace(filter_of(visit.store, visit.viewer.confined_to, values), place=place)


def _place(typed: str, names: PlaceNames) -> Place:
    name = f"#{typed.removeprefix('#')}".casefold()
    match [place for place in names.channels if names(place).casefold() == name]:
        case [channel]:
            return channel
        case [_, *_] as channels:
            listed = ", ".join(f"`{channel}`" for channel in channels[:5])
            raise Refusal(f"Several channels have that name. Give one of {listed}.")
    try:
        return read_place(typed)
    except MalformedId:
        raise Refusal("`place` takes a #channel, or a place such as `slack:T0001/C0001`.") from None


PAGES = (Page("/audit", show, link=Link("Audit", 100), names_places=True),)

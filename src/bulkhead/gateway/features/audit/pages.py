"""The viewer's part of the audit record, with the filters of the `audit` command."""

from dataclasses import replace

from aiohttp import web

from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.pages import Page, Visit
from bulkhead.gateway.contracts.pagination import number_in
from bulkhead.gateway.db.queries.audit import AuditFilter, AuditKind
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.commands.call import UnscopedCall
from bulkhead.gateway.features.audit import reading as auditing
from bulkhead.gateway.features.audit.commands import REFUSALS, read_filter
from bulkhead.gateway.services.routes.written_places import read_place
from bulkhead.gateway.web.console.names import Names, names_for
from bulkhead.routing.ids import MalformedId
from bulkhead.routing.places import Place

_LISTED = 50
_KINDS = (*AuditKind, REFUSALS)
_FILTERS = ("kind", "compartment", "person", "place", "trace", "since", "until")


async def show(visit: Visit) -> web.Response:
    viewer, names = visit.viewer, await names_for(visit)
    typed = {name: visit.parameter(name) for name in _FILTERS}
    try:
        wanted = await _filter(visit, typed, names)
    except Refusal as refusal:
        return visit.render(
            "audit.html", status=400, kinds=_KINDS, typed=typed, problem=str(refusal)
        )

    def read(tx: Transaction) -> web.Response:
        store = tx.tenant(viewer.tenant.id)
        found = store.audit.latest(
            viewer.reader, wanted, _LISTED + 1, before=number_in(visit, "before")
        )
        about = store.compartments.by_id({each.compartment for each in found if each.compartment})
        searched = about.get(wanted.compartment) if wanted.compartment else None
        if searched and not viewer.sees(searched):
            found = []
        entries = found[:_LISTED]
        return visit.render(
            "audit.html",
            kinds=_KINDS,
            typed=typed,
            problem=None,
            entries=entries,
            older=entries[-1].id if found[_LISTED:] else None,
            compartments=about,
            details=auditing.Names(store, entries).details,
            names=names,
        )

    return await visit.db.read(read)


async def _filter(visit: Visit, typed: dict[str, str], names: Names) -> AuditFilter:
    """Raises `Refusal`."""
    if typed["kind"] not in ("", *_KINDS):
        raise Refusal("Choose `kind` from the list.")
    values = {name: text for name, text in typed.items() if text and name != "place"}
    call = UnscopedCall(
        db=visit.db, tenant=visit.viewer.tenant, role=visit.viewer.role, values=values
    )
    place = _place(typed["place"], names) if typed["place"] else None
    return replace(await read_filter(call), place=place)


def _place(typed: str, names: Names) -> Place:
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


PAGES = (Page("/audit", show, label="Audit"),)

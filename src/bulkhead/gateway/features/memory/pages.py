"""Memories, and suggestions that wait. Those from a private place are only counted."""

from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call
from bulkhead.gateway.contracts.pages import (
    Facts,
    Form,
    Link,
    OpenCompartment,
    Page,
    Tab,
    View,
    Visit,
    overview_panel,
)
from bulkhead.gateway.contracts.pagination import Pagination
from bulkhead.gateway.db.queries.contents import Tally, newest_shown, tally
from bulkhead.gateway.db.stores import CompartmentStore, TenantStore
from bulkhead.gateway.features.memory.queries import Memories
from bulkhead.gateway.features.memory.reviewers import GONE, all_readers
from bulkhead.gateway.features.memory.suggestion_queries import Suggestions
from bulkhead.gateway.features.memory.tables import memories, suggestions
from bulkhead.gateway.features.memory.words import describe_suggestion
from bulkhead.gateway.services.resolution.names import fold_name
from bulkhead.gateway.services.routes.finding import team_meant

# Suggestions are behind each compartment's wall, so each takes a query of its own.
_COMPARTMENTS_ASKED = 250
_SUGGESTIONS_IN_THE_TAB = 5
_CURRENT = memories.c.superseded_by.is_(None)


def show(visit: Visit) -> View:
    return _of_one(visit) if visit.parameter("compartment") else _of_all(visit)


def _of_all(visit: Visit) -> View:
    space = visit.viewer.confined_to
    catalogue, wanted = visit.store.catalogue, fold_name(visit.parameter("q"))
    pagination = Pagination.asked_for(visit, catalogue.count(space, wanted), _COMPARTMENTS_ASKED)
    teams = catalogue.page(space, wanted, offset=pagination.offset, limit=pagination.size)
    opened = visit.open_all([team.id for team in teams])
    tallies = [(each.compartment, tally(each.store, suggestions)) for each in opened]
    waiting = [(team, counted) for team, counted in tallies if counted.total]
    return View(
        "memory/suggestions.html", q=visit.parameter("q"), pagination=pagination, waiting=waiting
    )


def _of_one(visit: Visit) -> View:
    opened = visit.open(visit.parameter("compartment"))
    readers = all_readers(opened.tenant, visit.viewer.tenant, opened.compartment)
    return View(
        "memory/review.html",
        compartment=opened.compartment,
        out_of_service=opened.out_of_service,
        seen=of_readers(readers),
        tally=tally(opened.store, suggestions),
        offers=[
            (each, describe_suggestion(opened.store, (), each, readers))
            for each in Suggestions(opened.store).waiting(())
        ],
    )


def tab(visit: Visit, opened: OpenCompartment) -> View:
    store, tallies = opened.store, _tallies(opened.store)
    pagination = Pagination.asked_for(visit, tallies["memories"].shown)
    newest = newest_shown(store, memories, pagination.rows, memories.c.id).where(_CURRENT)
    return View(
        "memory/memories.html",
        tallies=tallies,
        pagination=pagination,
        memories=Memories(store).by_id((), list(store.run(newest).scalars())),
        suggestions=Suggestions(store).waiting(())[:_SUGGESTIONS_IN_THE_TAB],
    )


def tiles(opened: OpenCompartment) -> View:
    return View("memory/tiles.html", compartment=opened.compartment, tallies=_tallies(opened.store))


def _tallies(store: CompartmentStore) -> dict[str, Tally]:
    return {"memories": tally(store, memories, _CURRENT), "suggestions": tally(store, suggestions)}


def _count(store: CompartmentStore) -> int:
    return tally(store, memories, _CURRENT).total


def of_readers(readers: str) -> Facts:
    return {"who would read it": readers.replace("`", "").replace("**", "")}


def _readers_now(store: TenantStore, call: Call) -> Facts:
    team = team_meant(store, call.values.get("compartment", ""))
    if team is None or call.confined_to not in (None, team.made_in):
        raise Refusal(GONE)
    return of_readers(all_readers(store, call.tenant, team))


PAGES = (Page("/suggestions", show, link=Link("Suggestions", 50)),)
TABS = (Tab("/memories", tab, link=Link("Memory", 10), count=_count),)
PANELS = (overview_panel("overview-tiles", 10, tiles),)
FORMS = (
    Form("memory save", _readers_now, about=["id", "compartment"]),
    Form("memory dismiss", None, about=["id", "compartment"]),
)

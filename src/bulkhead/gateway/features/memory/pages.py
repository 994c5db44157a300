"""Suggestions that wait for a decision. Those from a private place are only counted."""

from aiohttp import web

from bulkhead.gateway.contracts.pages import Page, Visit
from bulkhead.gateway.contracts.pagination import Pagination
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.features.memory.reviewers import all_readers
from bulkhead.gateway.features.memory.suggestion_queries import Suggestions
from bulkhead.gateway.features.memory.words import describe_suggestion
from bulkhead.gateway.services.resolution.names import fold_name
from bulkhead.gateway.web.console import facts
from bulkhead.gateway.web.console.pages.compartments import open_compartment

# Suggestions are behind each compartment's wall, so each takes a query of its own.
_COMPARTMENTS_ASKED = 250


async def show(visit: Visit) -> web.Response:
    read = _of_one if visit.parameter("compartment") else _of_all
    return await visit.db.read(lambda tx: read(tx, visit))


def _of_all(tx: Transaction, visit: Visit) -> web.Response:
    tenant, space = visit.viewer.tenant.id, visit.viewer.confined_to
    catalogue, wanted = tx.tenant(tenant).catalogue, fold_name(visit.parameter("q"))
    leaf = Pagination.asked_for(visit, catalogue.count(space, wanted), _COMPARTMENTS_ASKED)
    tallies = [
        (team, tx.compartment(CompartmentKey(tenant, team.id)).contents.suggestions())
        for team in catalogue.page(space, wanted, offset=leaf.offset, limit=leaf.size)
    ]
    waiting = [(team, tally) for team, tally in tallies if tally.total]
    return visit.render("suggestions.html", q=visit.parameter("q"), leaf=leaf, waiting=waiting)


def _of_one(tx: Transaction, visit: Visit) -> web.Response:
    opened = open_compartment(tx, visit, visit.parameter("compartment"))
    readers = all_readers(opened.tenant, visit.viewer.tenant, opened.compartment)
    return visit.render(
        "review.html",
        compartment=opened.compartment,
        seen=facts.of_readers(readers),
        tally=opened.store.contents.suggestions(),
        offers=[
            (each, describe_suggestion(opened.store, (), each, readers))
            for each in Suggestions(opened.store).waiting(())
        ],
    )


PAGES = (Page("/suggestions", show, label="Suggestions"),)

"""Profiles. A space admin sees those that are offered to their space, and changes none."""

from aiohttp import web

from bulkhead.gateway.base import limits
from bulkhead.gateway.contracts.pages import Missing, Page, Visit
from bulkhead.gateway.contracts.pagination import Pagination
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.features.profiles.commands import models_for
from bulkhead.gateway.services.resolution.names import fold_name
from bulkhead.gateway.services.routes.finding import usable_profiles
from bulkhead.gateway.web.console import facts

_EARLIER_VERSIONS = 10


async def list_all(visit: Visit) -> web.Response:
    viewer = visit.viewer
    profiles = await visit.db.read(
        lambda tx: usable_profiles(tx.tenant(viewer.tenant.id), viewer.confined_to)
    )
    leaf = Pagination.asked_for(visit, len(profiles))
    return visit.render("profiles.html", profiles=leaf.of(profiles), leaf=leaf)


async def show(visit: Visit) -> web.Response:
    viewer, name = visit.viewer, fold_name(visit.parameter("name"))

    def read(tx: Transaction) -> web.Response:
        store = tx.tenant(viewer.tenant.id)
        usable = usable_profiles(store, viewer.confined_to)
        profile = next((each for each in usable if each.name == name), None)
        if profile is None:
            raise Missing
        colleagues = profile.team.members if profile.team else profile.consults
        leaf, earlier = Pagination.asked_for(visit, profile.version - 1, _EARLIER_VERSIONS), []
        if viewer.is_tenant_admin and not profile.team:
            newest = profile.version - 1 - leaf.offset
            earlier = store.profiles.history(profile.id, through=newest, limit=leaf.size)
        return visit.render(
            "profile.html",
            profile=profile,
            seen=facts.of_profile(profile),
            earlier=earlier,
            leaf=leaf,
            colleagues=[each for each in usable if each.id in colleagues],
            models=models_for(viewer.tenant, visit.runtime.settings),
            spaces=tx.tenants.spaces(viewer.tenant.id),
            longest=limits.PERSONA_CHARACTERS,
        )

    return await visit.db.read(read)


PAGES = (Page("/profiles", list_all, label="Profiles"), Page("/profiles/{name}", show))

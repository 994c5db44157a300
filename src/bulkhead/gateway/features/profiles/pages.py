"""Profiles. A space admin sees those that are offered to their space, and changes none."""

from bulkhead.gateway.base import limits
from bulkhead.gateway.contracts.commands import Call
from bulkhead.gateway.contracts.model_names import models_for
from bulkhead.gateway.contracts.pages import (
    Facts,
    Form,
    Link,
    Missing,
    Page,
    View,
    Visit,
)
from bulkhead.gateway.contracts.pagination import Pagination
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.services.resolution.names import fold_name
from bulkhead.gateway.services.routes.finding import find_profile, usable_profiles
from bulkhead.routing.bindings import Profile

_EARLIER_VERSIONS = 10


def list_all(visit: Visit) -> View:
    viewer = visit.viewer
    profiles = usable_profiles(visit.store, viewer.confined_to)
    pagination = Pagination.asked_for(visit, len(profiles))
    return View("profiles/profiles.html", profiles=pagination.of(profiles), pagination=pagination)


def show(visit: Visit) -> View:
    viewer, name = visit.viewer, fold_name(visit.parameter("name"))

    store = visit.store
    usable = usable_profiles(store, viewer.confined_to)
    profile = next((each for each in usable if each.name == name), None)
    if profile is None:
        raise Missing
    colleagues = profile.team.members if profile.team else profile.consults
    pagination, earlier = Pagination.asked_for(visit, profile.version - 1, _EARLIER_VERSIONS), []
    if viewer.is_tenant_admin and not profile.team:
        newest = profile.version - 1 - pagination.offset
        earlier = store.profiles.history(profile.id, through=newest, limit=pagination.size)
    return View(
        "profiles/profile.html",
        profile=profile,
        seen=of_profile(profile),
        earlier=earlier,
        pagination=pagination,
        colleagues=[each for each in usable if each.id in colleagues],
        models=models_for(viewer.tenant, visit.settings),
        spaces=visit.spaces,
        longest=limits.PERSONA_CHARACTERS,
    )


def of_profile(profile: Profile) -> Facts:
    return {
        "persona": profile.persona,
        "model": profile.model or "default",
        "fallback": profile.fallback_model or "none",
    }


def _profile_now(store: TenantStore, call: Call) -> Facts:
    if call.values.keys() == {"name", "offer"}:
        return {}  # It adds or removes one space, whatever else has changed.
    return of_profile(find_profile(store, call.values["name"]))


PAGES = (Page("/profiles", list_all, link=Link("Profiles", 60)), Page("/profiles/{name}", show))
FORMS = (
    Form("profile create", None),
    Form("profile edit", _profile_now, about=["name"], prose=["persona"]),
    Form("profile revert", _profile_now, about=["name"], prose=["persona"]),
)

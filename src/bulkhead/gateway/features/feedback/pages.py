"""Poor answers and test questions. Those from a private place are only counted."""

from bulkhead.gateway.contracts.pages import (
    Form,
    Link,
    Missing,
    OpenCompartment,
    Page,
    Panel,
    Tab,
    View,
    Visit,
)
from bulkhead.gateway.contracts.pagination import Pagination
from bulkhead.gateway.db.queries.contents import tally
from bulkhead.gateway.features.feedback.queries import Ratings, SavedQuestions
from bulkhead.gateway.features.feedback.tables import ratings, saved_questions
from bulkhead.gateway.services.resolution.names import fold_name
from bulkhead.routing.roles import Role

_ANSWERS_ON_A_PAGE = 10


def tab(visit: Visit, opened: OpenCompartment) -> View:
    store = opened.store
    traces = Ratings(store).poor(())
    pagination = Pagination.asked_for(visit, len(traces), _ANSWERS_ON_A_PAGE)
    return View(
        "feedback/tab.html",
        pagination=pagination,
        answers=[Ratings(store).describe(trace, ()) for trace in pagination.of(traces)],
        poor=tally(store, ratings, ~ratings.c.is_good),
        questions=SavedQuestions(store).readable(()),
        saved=tally(store, saved_questions),
        profiles=[profile for profile in opened.assistants if not profile.team],
    )


def try_change(visit: Visit) -> View:
    profile = visit.store.profiles.named(fold_name(visit.parameter("name")))
    if profile is None or profile.team:
        raise Missing
    models = filter(None, [visit.settings.model, *visit.viewer.tenant.models, "default"])
    return View("feedback/try.html", profile=profile, models=list(dict.fromkeys(models)))


def invitation(visit: Visit) -> View:
    return View("feedback/invitation.html", name=fold_name(visit.parameter("name")))


PAGES = (Page("/profiles/{name}/try", try_change, Role.TENANT_ADMIN),)
TABS = (Tab("/feedback", tab, link=Link("Feedback", 80)),)
PANELS = (Panel("profile", 10, invitation),)
FORMS = (
    Form("feedback save", None, about=["id", "compartment"]),
    Form("feedback remove", None, about=["id", "compartment"]),
    Form("feedback try", None, about=["profile"]),
)

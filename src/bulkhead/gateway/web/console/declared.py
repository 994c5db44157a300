"""The console's own pages and forms, with those that the features declare."""

from bulkhead.gateway.features.installed import FEATURES
from bulkhead.gateway.operations.walls.openings import OPENING_KINDS
from bulkhead.gateway.web.console.pages import compartments, lifecycle, onboarding, runs, walls

PAGES = sorted(
    [
        *compartments.PAGES,
        *lifecycle.PAGES,
        *onboarding.PAGES,
        *runs.PAGES,
        *walls.PAGES,
        *(page for feature in FEATURES for page in feature.pages),
    ],
    key=lambda page: page.link.position if page.link else 0,
)
PANELS = sorted(
    [
        *(kind.card for kind in OPENING_KINDS),
        *(panel for feature in FEATURES for panel in feature.panels),
    ],
    key=lambda panel: panel.position,
)
FORMS = {
    form.verb: form
    for form in (
        *lifecycle.FORMS,
        *onboarding.FORMS,
        *(form for feature in FEATURES for form in feature.forms),
    )
}
"""By verb. Other verbs need a conversation, or tell what the pages show already."""

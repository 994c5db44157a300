"""Every page, in the order of the navigation."""

from bulkhead.gateway.features.audit import pages as audit
from bulkhead.gateway.features.audit import runs_page as runs
from bulkhead.gateway.features.bindings import pages as routes
from bulkhead.gateway.features.bindings import refusals_page as refusals
from bulkhead.gateway.features.blocks import pages as blocks
from bulkhead.gateway.features.memory import pages as suggestions
from bulkhead.gateway.features.profiles import pages as profiles
from bulkhead.gateway.features.usage import pages as spend
from bulkhead.gateway.web.console.pages import compartments, contents, lifecycle, walls

_TOPICS = (
    routes,
    refusals,
    walls,
    compartments,
    contents,
    suggestions,
    profiles,
    blocks,
    runs,
    spend,
    audit,
    lifecycle,
)
PAGES = tuple(page for topic in _TOPICS for page in topic.PAGES)

"""Every page, in the order of the navigation."""

from bulkhead.gateway.web.console.pages import (
    audit,
    blocks,
    compartments,
    contents,
    lifecycle,
    profiles,
    refusals,
    routes,
    runs,
    spend,
    suggestions,
    walls,
)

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

"""Every page, in the order of the navigation."""

from bulkhead.gateway.web.console.page import Page
from bulkhead.gateway.web.console.pages import audit, compartments, contents, runs, spend, walls

PAGES: tuple[Page, ...] = (
    *walls.PAGES,
    *compartments.PAGES,
    *contents.PAGES,
    *runs.PAGES,
    *spend.PAGES,
    *audit.PAGES,
)

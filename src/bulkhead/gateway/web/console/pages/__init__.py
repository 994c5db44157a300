"""Every page, in the order of the navigation."""

from bulkhead.gateway.web.console.page import Page

PAGES: tuple[Page, ...] = ()

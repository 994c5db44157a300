"""What a page of the console is, and what its handler is given."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from aiohttp import web

from bulkhead.gateway.contracts.viewer import Viewer
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.engine.runtime import Runtime
from bulkhead.gateway.features.bindings.place_tree_cache import Trees
from bulkhead.gateway.web.console.rendering import Renderer
from bulkhead.routing.roles import Role

_LONGEST_PARAMETER = 300


class Missing(Exception):
    """It does not exist, or it is not the viewer's. Both get the same page."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Visit:
    """One request, by a viewer whose rights were checked just now."""

    request: web.Request
    runtime: Runtime
    viewer: Viewer
    renderer: Renderer
    trees: Trees
    frame: dict[str, Any]
    """What the base template and the macros need."""

    @property
    def db(self) -> Database:
        return self.runtime.db

    def parameter(self, name: str) -> str:
        """From the path or the query, fit to hand to the database. Empty if it is not there."""
        text = self.request.match_info.get(name) or self.request.query.get(name, "")
        return "".join(filter(str.isprintable, text[:_LONGEST_PARAMETER])).strip()

    def render(self, template: str, /, *, status: int = 200, **values: Any) -> web.Response:
        return self.renderer.page(template, status=status, **self.frame | values)

    def redirect(self, path: str, /, **query: object) -> web.Response:
        return self.renderer.redirect(path, **query)


@dataclass(frozen=True, slots=True)
class Page:
    path: str
    """Below `/console`, as aiohttp writes it: `/blocks/{label}`."""
    show: Callable[[Visit], Awaitable[web.Response]]
    role: Role = Role.SPACE_ADMIN
    label: str | None = None
    """Its entry in the navigation, which is marked on every page below its path."""

"""Templates, addresses and files. Every response of the console is made here."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from importlib.resources import files
from pathlib import PurePath
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlencode, urlsplit

from aiohttp import web
from markupsafe import Markup

from bulkhead.adapters.markdown import to_html
from bulkhead.adapters.wording import clip, counted
from bulkhead.gateway.contracts.viewer import Viewer
from bulkhead.gateway.features.installed import FEATURES
from bulkhead.gateway.services.spend.amounts import describe_amount, describe_cap, dollars

if TYPE_CHECKING:
    from jinja2 import Environment

ROOT = "/console"

_PACKAGE = "bulkhead.gateway.web.console"
_CONTENT_TYPES = {".css": "text/css", ".svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; img-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Renderer:
    def __init__(self, public_url: str | None) -> None:
        # A proxy may serve us below a path of its own.
        self.root = urlsplit(public_url or "").path + ROOT
        self._files = {
            file.name: file.read_bytes()
            for file in files(_PACKAGE).joinpath("static").iterdir()
            if PurePath(file.name).suffix in _CONTENT_TYPES
        }

    @cached_property
    def _templates(self) -> "Environment":
        """Jinja is loaded for the first page, which many a gateway is never asked for."""
        from jinja2 import (
            ChoiceLoader,
            Environment,
            FileSystemLoader,
            PackageLoader,
            PrefixLoader,
            StrictUndefined,
        )

        folder = files("bulkhead.gateway.features")
        loaders = {f.name: FileSystemLoader(str(folder / f.name / "templates")) for f in FEATURES}
        templates = Environment(
            loader=ChoiceLoader([PackageLoader(_PACKAGE), PrefixLoader(loaders)]),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        templates.globals |= {
            "url": self.url,
            "counted": counted,
            "dollars": dollars,
            "describe_amount": describe_amount,
            "describe_cap": describe_cap,
        }
        templates.filters |= {"markdown": _markdown, "when": _when, "clip": clip}
        templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False}
        return templates

    def url(self, path: str, /, **query: object) -> str:
        """Always an address inside the console. Empty values are left out of the query."""
        given = urlencode({name: value for name, value in query.items() if value})
        return self.root + quote(path) + (f"?{given}" if given else "")

    def fragment(self, template: str, /, **values: Any) -> Markup:
        return Markup(self._templates.get_template(template).render(values))

    def page(self, template: str, /, *, status: int = 200, **values: Any) -> web.Response:
        body = self._templates.get_template(template).render(values).encode(errors="replace")
        return web.Response(
            body=body, status=status, content_type="text/html", charset="utf-8", headers=_HEADERS
        )

    def notice(self, status: int, title: str, markdown: str) -> web.Response:
        """A plain page, for somebody who is not let in."""
        return self.page("notice.html", status=status, title=title, text=markdown)

    def redirect(self, path: str, /, **query: object) -> web.Response:
        return web.Response(status=303, headers=_HEADERS | {"Location": self.url(path, **query)})

    async def file(self, request: web.Request) -> web.Response:
        name = request.match_info["name"]
        if name not in self._files:
            return web.Response(status=404, headers=_HEADERS)
        return web.Response(
            body=self._files[name],
            content_type=_CONTENT_TYPES[PurePath(name).suffix],
            headers=_HEADERS | {"Cache-Control": "max-age=300"},
        )


@dataclass(frozen=True, slots=True)
class Frame:
    """One request by a viewer whose rights were checked just now, and what surrounds its page."""

    request: web.Request
    viewer: Viewer
    renderer: Renderer
    values: dict[str, Any]
    """What the base template and the macros need."""

    def render(self, template: str, /, *, status: int = 200, **values: Any) -> web.Response:
        return self.renderer.page(template, status=status, **self.values | values)


def _markdown(text: str) -> Markup:
    return Markup(to_html(text))


def _when(moment: datetime) -> Markup:
    return Markup('<time datetime="{}">{} UTC</time>').format(
        moment.isoformat(timespec="seconds"), f"{moment:%Y-%m-%d %H:%M}"
    )

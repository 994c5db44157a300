"""Serves the pages. None is reached without a session, and rights that were checked just now."""

from collections.abc import Awaitable, Callable
from functools import partial

import structlog
from aiohttp import web

from bulkhead.adapters.errors import LookupFailed
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.pages import Missing, Page, Visit
from bulkhead.gateway.contracts.viewer import viewer_of
from bulkhead.gateway.db.errors import StoreUnavailable
from bulkhead.gateway.db.handle import new_id
from bulkhead.gateway.engine.runtime import Runtime
from bulkhead.gateway.features.bindings.place_tree_cache import Trees
from bulkhead.gateway.web.console.commands import Commands
from bulkhead.gateway.web.console.navigation import PAGES
from bulkhead.gateway.web.console.rendering import ROOT, Renderer
from bulkhead.gateway.web.console.sessions import HOW_TO_SIGN_IN, Forged, Sessions, form_token

log = structlog.get_logger()

Handler = Callable[[web.Request], Awaitable[web.Response]]


def install(app: web.Application, runtime: Runtime) -> None:
    site = _Site(runtime)
    sessions = site.sessions
    routes: list[tuple[str, str, Handler]] = [
        ("GET", "/static/{name}", site.renderer.file),
        ("GET", "/sign-in/{token}", sessions.offer),
        ("POST", "/sign-in/{token}", sessions.sign_in),
        ("POST", "/sign-out", sessions.sign_out),
        ("POST", "/command", partial(site.serve, Page("/command", site.commands.run))),
        *(("GET", page.path, partial(site.serve, page)) for page in (*PAGES, *_FALLBACKS)),
    ]
    app.add_routes(
        web.route(method, ROOT + path, partial(site.plainly, handler))
        for method, path, handler in routes
    )


class _Site:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self.renderer = Renderer(runtime.settings.public_url)
        self.sessions = Sessions(runtime, self.renderer)
        self.commands = Commands()
        self._trees = Trees()

    async def serve(self, page: Page, request: web.Request) -> web.Response:
        bearer = await self.sessions.bearer(request)
        if bearer is None:
            return self.renderer.notice(401, "You are not signed in", HOW_TO_SIGN_IN)
        if request.method == "POST":
            await self.sessions.check_form(request)
        viewer = await viewer_of(self._runtime, bearer)
        csrf = form_token(request)
        frame = {
            "viewer": viewer,
            "navigation": [each for each in PAGES if each.label and viewer.role >= each.role],
            "section": "/" + page.path.strip("/").partition("/")[0],
            "here": request.raw_path.removeprefix(ROOT),
            "csrf": csrf,
            "page_id": new_id(),
            "result": self.commands.results.pop(csrf, None),
        }
        visit = Visit(
            request=request,
            runtime=self._runtime,
            viewer=viewer,
            renderer=self.renderer,
            trees=self._trees,
            frame=frame,
        )
        try:
            if viewer.role < page.role:
                raise Missing
            return await page.show(visit)
        except Missing:
            return visit.render("missing.html", status=404, section="")

    async def plainly(self, handler: Handler, request: web.Request) -> web.Response:
        """Turns each failure into a page that says what to do."""
        notice = self.renderer.notice
        try:
            return await handler(request)
        except Refusal as refusal:
            return notice(403, "The console is not open to you", str(refusal))
        except Forged:
            text = "That form is from another site or an earlier sign-in. Open its page again."
            return notice(403, "Nothing was changed", text)
        except web.HTTPRequestEntityTooLarge:
            return notice(413, "Nothing was changed", "That text is too long. Go back and cut it.")
        except LookupFailed:
            text = "Slack or Discord did not answer, so nothing changed. Reload in a moment."
            return notice(503, "Your rights could not be checked", text)
        except StoreUnavailable as error:
            log.error("console failed", reason=str(error))
            return notice(503, "The database cannot be reached", "Reload in a moment.")
        except Exception as error:
            trace = new_id()
            log.error("console failed", trace=trace, exc_info=error)
            text = f"The fault is Bulkhead’s. The operator can find trace `{trace}` in the log."
            return notice(500, "This page failed", text)


async def _home(visit: Visit) -> web.Response:
    return visit.redirect("/routes")


async def _nothing(_visit: Visit) -> web.Response:
    raise Missing


_FALLBACKS = (Page("", _home), Page("/", _home), Page("/{unknown:.+}", _nothing))

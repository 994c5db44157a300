"""Serves the pages. None is reached without a session, and rights that were checked just now."""

from collections.abc import Awaitable, Callable
from functools import partial

import structlog
from aiohttp import web
from markupsafe import Markup

from bulkhead.adapters.errors import LookupFailed
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.pages import Missing, Page, Redirect, View, Visit
from bulkhead.gateway.db.errors import StoreUnavailable
from bulkhead.gateway.db.handle import new_id
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.runtime import Runtime
from bulkhead.gateway.web.console.commands import Commands
from bulkhead.gateway.web.console.declared import PAGES, PANELS
from bulkhead.gateway.web.console.rendering import ROOT, Frame, Renderer
from bulkhead.gateway.web.console.sessions import HOW_TO_SIGN_IN, Forged, Sessions, form_token
from bulkhead.gateway.web.console.uploads import with_room_for_files
from bulkhead.gateway.web.console.visits import place_names_for, viewer_of, visit_by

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
        ("POST", "/command", partial(site.serve, "/command", site.commands.run)),
    ]
    for page in (*PAGES, *_FALLBACKS):
        routes.append(("GET", page.path, partial(site.serve, page.path, partial(site.show, page))))
    app.add_routes(
        web.route(method, ROOT + path, partial(site.plainly, handler))
        for method, path, handler in routes
    )


class _Site:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self.renderer = Renderer(runtime.settings.public_url)
        self.sessions = Sessions(runtime, self.renderer)
        self.commands = Commands(runtime)

    async def serve(
        self, path: str, respond: Callable[[Frame], Awaitable[web.Response]], request: web.Request
    ) -> web.Response:
        bearer = await self.sessions.bearer(request)
        if bearer is None:
            return self.renderer.notice(401, "You are not signed in", HOW_TO_SIGN_IN)
        if request.method == "POST":
            request = with_room_for_files(request)
            await self.sessions.check_form(request)
        viewer = await viewer_of(self._runtime, bearer)
        csrf = form_token(request)
        values = {
            "viewer": viewer,
            "navigation": [each for each in PAGES if each.link and viewer.role >= each.role],
            "section": "/" + path.strip("/").partition("/")[0],
            "here": request.raw_path.removeprefix(ROOT),
            "csrf": csrf,
            "page_id": new_id(),
            "result": self.commands.results.pop(csrf, None),
        }
        frame = Frame(request, viewer, self.renderer, values)
        try:
            return await respond(frame)
        except Missing:
            return frame.render("missing.html", status=404, section="")

    async def show(self, page: Page, frame: Frame) -> web.Response:
        runtime, viewer, request = self._runtime, frame.viewer, frame.request
        if viewer.role < page.role:
            raise Missing
        names = await place_names_for(runtime, viewer) if page.names_places else None
        parameters = {name: request.query[name] for name in request.query} | request.match_info

        def read(tx: Transaction) -> web.Response:
            visit = visit_by(viewer, tx, runtime.settings, parameters, names)
            view = page.show(visit)
            if isinstance(view, Redirect):
                return self.renderer.redirect(view.path)
            common = {"names": visit.names, "panels": partial(_panels, frame, visit)}
            return frame.render(view.template, status=view.status, **common | view.values)

        return await runtime.db.read(read)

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
            return notice(413, "Nothing was changed", "That is too large. Go back and send less.")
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


def _panels(frame: Frame, visit: Visit, area: str) -> Markup:
    common = frame.values | {"names": visit.names}
    views = [panel.show(visit) for panel in PANELS if panel.area == area]
    return Markup("\n").join(
        frame.renderer.fragment(view.template, **common | view.values) for view in views
    )


def _home(_visit: Visit) -> Redirect:
    return Redirect("/routes")


def _nothing(_visit: Visit) -> View:
    raise Missing


_FALLBACKS = (Page("", _home), Page("/", _home), Page("/{unknown:.+}", _nothing))

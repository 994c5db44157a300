"""The addresses that Slack posts to, and those at which a workspace installs the app."""

from dataclasses import dataclass
from html import escape

from aiohttp import web

from bulkhead.adapters.slack.adapter import SlackAdapter
from bulkhead.adapters.slack.app import CALLBACK_PATH, EVENTS_PATH, INSTALL_PATH
from bulkhead.adapters.slack.oauth import MINUTES, Installer, NotInstalled
from bulkhead.gateway.turns.runtime import Runtime
from bulkhead.gateway.web.plain_page import page, send_away
from bulkhead.routing.ids import Platform

_COOKIE = "bulkhead-install"


def install(app: web.Application, runtime: Runtime) -> None:
    adapter, public_url = runtime.adapters[Platform.SLACK], runtime.settings.public_url
    if not isinstance(adapter, SlackAdapter):
        return
    if adapter.http:
        app.router.add_post(EVENTS_PATH, adapter.http.receive)
    if adapter.installer and public_url:
        pages = _Pages(adapter.installer, public_url)
        app.router.add_get(INSTALL_PATH, pages.begin)
        app.router.add_get(CALLBACK_PATH, pages.finish, allow_head=False)


@dataclass(frozen=True, slots=True)
class _Pages:
    installer: Installer
    public_url: str

    async def begin(self, _request: web.Request) -> web.Response:
        consent, browser = self.installer.begin()
        return send_away(consent, _COOKIE, browser, minutes=MINUTES, public_url=self.public_url)

    async def finish(self, request: web.Request) -> web.Response:
        try:
            installed = await self.installer.finish(
                state=request.query.get("state", ""),
                browser=request.cookies.get(_COOKIE, ""),
                code=request.query.get("code", ""),
            )
        except NotInstalled as problem:
            again = f'<p><a href="{escape(self.public_url + INSTALL_PATH)}">Start again</a></p>'
            return page("Not installed", str(problem), again, status=400)
        text = (
            "If this workspace is new here, the assistant answers nothing until it is enrolled. "
            f"Give this id to whoever runs Bulkhead: {installed.space}"
        )
        return page(f"Installed in {installed.name}", text)

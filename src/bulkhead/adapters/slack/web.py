"""The addresses that Slack posts to, and those at which a workspace installs the app."""

from dataclasses import dataclass
from html import escape

from aiohttp import web

from bulkhead.adapters.plain_page import page, send_away
from bulkhead.adapters.slack.adapter import SlackAdapter
from bulkhead.adapters.slack.oauth import COOKIE, MINUTES, Installer, NotInstalled
from bulkhead.adapters.slack.settings import CALLBACK_PATH, EVENTS_PATH, INSTALL_PATH


def install(app: web.Application, adapter: SlackAdapter, public_url: str | None) -> None:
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
        try:
            consent, state = await self.installer.begin()
        except NotInstalled as problem:
            return page("Not installed", str(problem), status=503)
        return send_away(consent, COOKIE, state, minutes=MINUTES, public_url=self.public_url)

    async def finish(self, request: web.Request) -> web.Response:
        try:
            installed = await self.installer.finish(
                request.rel_url.raw_query_string, request.cookies.get(COOKIE, "")
            )
        except NotInstalled as problem:
            again = f'<p><a href="{escape(self.public_url + INSTALL_PATH)}">Start again</a></p>'
            return page("Not installed", str(problem), again, status=400)
        text = (
            "If this workspace is new here, the assistant answers nothing until it is enrolled. "
            f"Give this id to whoever runs Bulkhead: {installed.space}"
        )
        if installed.is_organisations_own:
            text = (
                "Now add the app to workspaces, in your organisation's settings under "
                "Integrations. The assistant answers nothing in a workspace until it is enrolled, "
                "so give each one's id to whoever runs Bulkhead."
            )
        return page(f"Installed in {installed.name}", text)

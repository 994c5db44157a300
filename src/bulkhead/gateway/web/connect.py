"""The pages of `connect`: one that says who will use the account, and the OAuth callback."""

from dataclasses import dataclass

from aiohttp import web

from bulkhead.gateway.tools.invitations import MINUTES, Invitations
from bulkhead.gateway.tools.links import Unavailable
from bulkhead.gateway.web.plain_page import page, send_away

_COOKIE = "bulkhead-connect"
_BROWSER = "browser"
_AGAIN = "Run <code>/bulkhead connect</code> again for a new link."


def install(app: web.Application, invitations: Invitations, public_url: str) -> None:
    pages = _Pages(invitations, public_url)
    app.router.add_get("/connect/{token}", pages.explain)
    app.router.add_post("/connect/{token}", pages.start)
    app.router.add_get("/oauth/{issuer}/callback", pages.finish)


@dataclass(frozen=True, slots=True)
class _Pages:
    invitations: Invitations
    public_url: str

    async def explain(self, request: web.Request) -> web.Response:
        """It spends nothing, since a chat client may fetch a link to preview it."""
        invitation = self.invitations.get(request.match_info["token"])
        if invitation is None:
            return _spent()
        text = (
            f"The account that you sign in with will be used for {invitation.beneficiary}. "
            "Go on only if you asked for this link yourself."
        )
        form = '<form method="post"><button>Continue</button></form>'
        return page(f"Connect {invitation.server}", text, form)

    async def start(self, request: web.Request) -> web.Response:
        # Another site could otherwise send a visitor past the page that says who benefits.
        if request.headers.get("Sec-Fetch-Site", "same-origin") != "same-origin":
            return page("Not connected", "Open the link itself, and press Continue.", status=403)
        invitation = self.invitations.take(request.match_info["token"])
        if invitation is None:
            return _spent()
        browser = self.invitations.add(invitation, _BROWSER)
        try:
            there = await invitation.sign_in.start(self.public_url, browser)
        except Unavailable as problem:
            return _failed(invitation.server, str(problem))
        return send_away(there, _COOKIE, browser, minutes=MINUTES, public_url=self.public_url)

    async def finish(self, request: web.Request) -> web.Response:
        browser = request.cookies.get(_COOKIE, "")
        invitation = self.invitations.take(browser, _BROWSER)
        if invitation is None:
            return _spent()
        if not await invitation.still_holds():
            return _failed(invitation.server, "the set-up or your rights have changed meanwhile")
        try:
            callback = self.public_url + request.raw_path
            await invitation.sign_in.finish(callback, browser, by=invitation.author)
        except Unavailable as problem:
            return _failed(invitation.server, str(problem))
        return page(f"Connected {invitation.server}", "You can close this page.")


def _spent() -> web.Response:
    text = "It has been used or has expired, or the sign-in began in another browser."
    return page("This link no longer works", text, f"<p>{_AGAIN}</p>", status=404)


def _failed(server: str, reason: str) -> web.Response:
    text = f"{server} was not connected: {reason}."
    return page("Not connected", text, f"<p>{_AGAIN}</p>", status=400)

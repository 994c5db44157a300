"""The pages of `connect`: one that says who will use the account, and the OAuth callback."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from aiohttp import web

from bulkhead.adapters.errors import LookupFailed
from bulkhead.adapters.plain_page import page, send_away
from bulkhead.gateway.contracts.scopes import is_admin_of
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.runtime import Runtime
from bulkhead.gateway.services.resolution.decide import peek
from bulkhead.gateway.services.secrets.one_time_tokens import MINUTES
from bulkhead.gateway.services.tool_servers import invitations
from bulkhead.gateway.services.tool_servers.credentials import Unavailable
from bulkhead.gateway.services.tool_servers.invitations import Invitation
from bulkhead.gateway.services.tool_servers.sign_ins import sign_in_of
from bulkhead.routing.decisions import Routed
from bulkhead.routing.envelopes import Address
from bulkhead.routing.roles import role_of

if TYPE_CHECKING:
    from bulkhead.gateway.services.tool_servers.oauth import SignIn

_COOKIE = "bulkhead-connect"
_AGAIN = "Give <code>connect</code> again in chat for a new link."


def install(app: web.Application, runtime: Runtime, public_url: str) -> None:
    pages = _Pages(runtime, public_url)
    app.router.add_get("/connect/{token}", pages.explain)
    app.router.add_post("/connect/{token}", pages.start)
    app.router.add_get("/oauth/{issuer}/callback", pages.finish)


@dataclass(frozen=True, slots=True)
class _Pages:
    runtime: Runtime
    public_url: str

    async def explain(self, request: web.Request) -> web.Response:
        """It spends nothing, since a chat client may fetch a link to preview it."""
        invitation = await invitations.links(self.runtime.db).peek(request.match_info["token"])
        if invitation is None:
            return _spent()
        text = (
            f"The account that you sign in with will be used for {invitation.beneficiary}. "
            "Go on only if you asked for this link yourself."
        )
        form = '<form method="post"><button>Continue</button></form>'
        return page(f"Connect {invitation.server_name}", text, form)

    async def start(self, request: web.Request) -> web.Response:
        # Another site could otherwise send a visitor past the page that says who benefits.
        if request.headers.get("Sec-Fetch-Site", "same-origin") != "same-origin":
            return page("Not connected", "Open the link itself, and press Continue.", status=403)
        invitation = await invitations.links(self.runtime.db).spend(request.match_info["token"])
        if invitation is None:
            return _spent()
        browser = await invitations.browsers(self.runtime.db).issue(
            invitation.compartment.tenant, invitation
        )
        sign_in = await self._sign_in(invitation)
        try:
            there = await sign_in.start(self.public_url, browser)
        except Unavailable as problem:
            return _failed(invitation.server_name, str(problem))
        return send_away(there, _COOKIE, browser, minutes=MINUTES, public_url=self.public_url)

    async def finish(self, request: web.Request) -> web.Response:
        browser = request.cookies.get(_COOKIE, "")
        invitation = await invitations.browsers(self.runtime.db).spend(browser)
        if invitation is None:
            return _spent()
        if not await _still_holds(self.runtime, invitation):
            return _failed(
                invitation.server_name, "the set-up or your rights have changed meanwhile"
            )
        sign_in = await self._sign_in(invitation)
        try:
            callback = self.public_url + request.raw_path
            await sign_in.finish(callback, browser, by=invitation.author)
        except Unavailable as problem:
            return _failed(invitation.server_name, str(problem))
        return page(f"Connected {invitation.server_name}", "You can close this page.")

    async def _sign_in(self, invitation: Invitation) -> "SignIn":
        db, keyring = self.runtime.db, self.runtime.keyring
        return await sign_in_of(
            db, keyring, invitation.compartment, invitation.server_name, invitation.server
        )


def _spent() -> web.Response:
    text = "It has been used or has expired, or the sign-in began in another browser."
    return page("This link no longer works", text, f"<p>{_AGAIN}</p>", status=404)


def _failed(server: str, reason: str) -> web.Response:
    text = f"{server} was not connected: {reason}."
    return page("Not connected", text, f"<p>{_AGAIN}</p>", status=400)


async def _still_holds(runtime: Runtime, invitation: Invitation) -> bool:
    """Whether its author could ask for it now, for the same compartment and server."""
    address = Address.parse(invitation.address)
    if address.platform not in runtime.adapters:
        return False
    try:
        presence = await runtime.lookups(address).presence(address, invitation.user, fresh=True)
    except LookupFailed:
        return False

    def holds(tx: Transaction) -> bool:
        decision, space, speaker = peek(tx, presence), presence.location.space, presence.speaker
        tenant = tx.tenants.of_space(space) if space else None
        if not (isinstance(decision, Routed) and space and tenant and speaker):
            return False
        servers = tx.tenant(tenant.id).tool_servers.all()
        return (
            CompartmentKey.of(decision.scope) == invitation.compartment
            and servers.get(invitation.server_name) == invitation.server
            and is_admin_of(decision.scope.compartment, role_of(tenant, space, speaker), space)
        )

    return await runtime.db.read(holds)

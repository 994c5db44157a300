"""Signing in and out, and the checks that a form came from our own page."""

import hashlib
import hmac
from dataclasses import dataclass
from urllib.parse import urlsplit

from aiohttp import web

from bulkhead.gateway.db.queries.audit import AuditKind
from bulkhead.gateway.db.queries.console_tokens import LINK_MINUTES, SESSION_HOURS, Bearer, PassKind
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.runtime import Runtime
from bulkhead.gateway.web.console.rendering import Renderer
from bulkhead.gateway.web.console.visits import viewer_of

COOKIE = "bulkhead-console"
HOW_TO_SIGN_IN = (
    "Run `/bulkhead console` in Slack or Discord, and open the link that it sends you. "
    "The operator runs `bulkhead console` in the shell."
)


class Forged(Exception):
    """A form was not sent by a page of this session."""


@dataclass(frozen=True, slots=True)
class Sessions:
    runtime: Runtime
    renderer: Renderer

    async def bearer(self, request: web.Request) -> Bearer | None:
        token = _session_token(request)
        return await self.runtime.db.read(
            lambda tx: tx.console_tokens.bearer(PassKind.SESSION, token)
        )

    async def offer(self, request: web.Request) -> web.Response:
        """It spends nothing, since a chat client may fetch a link to preview it."""
        link = request.match_info["token"]
        if (
            await self.runtime.db.read(lambda tx: tx.console_tokens.bearer(PassKind.LINK, link))
            is None
        ):
            return self._spent()
        return self.renderer.page("sign_in.html", hours=SESSION_HOURS)

    async def sign_in(self, request: web.Request) -> web.Response:
        self._check_origin(request)
        link, db = request.match_info["token"], self.runtime.db
        bearer = await db.read(lambda tx: tx.console_tokens.bearer(PassKind.LINK, link))
        if bearer is None:
            return self._spent()
        # Before it is spent, so that the link outlasts a platform that does not answer.
        viewer = await viewer_of(self.runtime, bearer)

        def exchange(tx: Transaction) -> str | None:
            if tx.console_tokens.spend(PassKind.LINK, link) is None:
                return None
            tx.console_tokens.spend(PassKind.SESSION, _session_token(request))
            tx.tenant(bearer.tenant).audit.record(
                AuditKind.ADMIN, "console.sign_in", space=viewer.space, actor=viewer.account
            )
            return tx.console_tokens.issue(PassKind.SESSION, bearer)

        token = await db.write(exchange)
        if token is None:
            return self._spent()
        response = self.renderer.redirect("/routes")
        response.set_cookie(
            COOKIE,
            token,
            path=self.renderer.root,
            max_age=SESSION_HOURS * 3600,
            httponly=True,
            samesite="Lax",
            secure=(self.runtime.settings.public_url or "").lower().startswith("https:"),
        )
        return response

    async def sign_out(self, request: web.Request) -> web.Response:
        """It asks the platform nothing, so that anybody can always leave."""
        await self.check_form(request)
        token = _session_token(request)
        await self.runtime.db.write(lambda tx: tx.console_tokens.spend(PassKind.SESSION, token))
        response = self.renderer.notice(200, "You are signed out", HOW_TO_SIGN_IN)
        response.del_cookie(COOKIE, path=self.renderer.root)
        return response

    async def check_form(self, request: web.Request) -> None:
        self._check_origin(request)
        try:
            sent = str((await request.post()).get("csrf", ""))
        except (ValueError, LookupError):  # It is not in the form or the encoding that it claims.
            raise Forged from None
        if not hmac.compare_digest(sent.encode(errors="replace"), form_token(request).encode()):
            raise Forged

    def _check_origin(self, request: web.Request) -> None:
        if site := request.headers.get("Sec-Fetch-Site"):
            is_ours = site == "same-origin"
        else:  # Browsers send that header only over HTTPS or to this machine.
            hosts = (request.host, urlsplit(self.runtime.settings.public_url or "").netloc)
            origin = request.headers.get("Origin")
            is_ours = origin is None or origin.partition("://")[2] in filter(None, hosts)
        if not is_ours:
            raise Forged

    def _spent(self) -> web.Response:
        text = f"A link works once, for {LINK_MINUTES} minutes. {HOW_TO_SIGN_IN}"
        return self.renderer.notice(404, "This link no longer works", text)


def form_token(request: web.Request) -> str:
    """Only a page of this session knows it, and it does not give the session away."""
    key = _session_token(request).encode(errors="replace")
    return hmac.new(key, b"form", hashlib.sha256).hexdigest()


def _session_token(request: web.Request) -> str:
    return request.cookies.get(COOKIE, "")

"""One Slack app in several workspaces: OAuth, and events over HTTP or one socket.

Each workspace is a `Slack` that is never started. A call goes to the one whose token it bears.
"""

import asyncio
import base64
import hashlib
import hmac
import itertools
import json
import time
from urllib.parse import urlencode

import aiohttp
from aiohttp import web
from yarl import URL

from .server import Json, Server
from .slack import Slack
from .slack_http import SlackHttp
from .slack_socket import Envelope, SocketMode


class Deliveries(SocketMode):
    """What stands for one workspace's socket."""

    def __init__(self, app: "SlackApp") -> None:
        super().__init__()
        self._app = app

    def send(self, envelope: Envelope) -> None:
        self.envelopes[envelope.id] = envelope
        self._app.send(envelope)

    async def flush(self) -> None:
        await self._app.flush()


class SlackApp(Server):
    app_token = "xapp-rig-app"
    signing_secret = "5167" * 8
    client_id = "1001.2002"
    client_secret = "rig-client-secret"
    organisation_id = "E0RIG"

    def __init__(self) -> None:
        self.request_url: str | None = None
        """Where events are posted. With none they go over the socket."""
        self.socket = SocketMode()
        self.workspaces: list[Slack] = []
        self.installing: Slack | None = None
        """The workspace that the person chooses on the consent page. With none they cancel."""
        self.grant_changes: Json = {}
        self.organisation: list[Slack] = []
        """Those that the app is added to, when the whole of their Grid organisation installs it."""
        self.token_seconds: int | None = None
        """How long a token lasts, with token rotation switched on."""
        self.refresh_tokens: dict[str, Slack] = {}
        self.also_see: list[Slack] = []
        """Those that `apps.event.authorizations.list` names."""
        self.app_calls: list[str] = []
        self._codes: dict[str, tuple[Slack, str]] = {}
        self._serial = itertools.count(1)
        self._posts: set[asyncio.Task[None]] = set()

    def env(self) -> dict[str, str]:
        return {
            "SLACK_API_URL": f"{self.url}/api/",
            "SLACK_CLIENT_ID": self.client_id,
            "SLACK_CLIENT_SECRET": self.client_secret,
        }

    def add_workspace(self, team_id: str) -> Slack:
        workspace = Slack(team_id=team_id, first_id=1_000_000 * (len(self.workspaces) + 1))
        workspace.url, workspace.socket, workspace.settle = self.url, Deliveries(self), 0.02
        workspace.bot_token = self._new_token()
        self.workspaces.append(workspace)
        return workspace

    def revoke(self, workspace: Slack) -> None:
        """It announces nothing. The next installation gets another token."""
        workspace.revoked_tokens.add(workspace.bot_token)
        workspace.bot_token = self._new_token()

    def signed(self, body: bytes, *, age: float = 0) -> dict[str, str]:
        timestamp = str(int(time.time() - age))
        text = f"v0:{timestamp}:".encode() + body
        digest = hmac.new(self.signing_secret.encode(), text, hashlib.sha256).hexdigest()
        return {"X-Slack-Request-Timestamp": timestamp, "X-Slack-Signature": f"v0={digest}"}

    def send(self, envelope: Envelope) -> None:
        if self.request_url is None:
            self.socket.send(envelope)
            return
        task = asyncio.create_task(self._post(self.request_url, envelope))
        self._posts.add(task)
        task.add_done_callback(self._posts.discard)

    async def flush(self) -> None:
        await self.socket.flush()

    async def _post(self, url: str, envelope: Envelope) -> None:
        kind, text = "application/x-www-form-urlencoded", json.dumps(envelope.payload)
        if envelope.type == "events_api":
            kind = "application/json"
        else:
            is_command = envelope.type == "slash_commands"
            text = urlencode(envelope.payload if is_command else {"payload": text})
        headers = self.signed(text.encode()) | {"Content-Type": kind}
        async with aiohttp.request("POST", url, data=text.encode(), headers=headers) as response:
            if response.status == 200:
                envelope.acked_at = time.monotonic()
                if envelope.on_ack:
                    envelope.on_ack({})

    def _new_token(self) -> str:
        return f"xoxb-rig-{next(self._serial)}-granted"

    def _routes(self, app: web.Application) -> None:
        app.router.add_get("/oauth/v2/authorize", self._consent)
        app.router.add_post("/api/oauth.v2.access", self._exchange)
        app.router.add_post("/api/auth.teams.list", self._teams)
        app.router.add_post("/api/apps.{method}", self._app_level)
        app.router.add_route("*", "/api/{method}", self._api)
        app.router.add_post("/respond/{id}", self._respond)
        app.router.add_get("/files/{id}", self._download)
        app.router.add_get("/link", self.socket.serve)

    async def _hang_up(self) -> None:
        self.socket.close()
        for post in self._posts:
            post.cancel()
        await asyncio.gather(*self._posts, return_exceptions=True)

    async def _consent(self, request: web.Request) -> web.Response:
        if request.query["client_id"] != self.client_id:
            raise web.HTTPBadRequest
        back, outcome = request.query["redirect_uri"], {"error": "access_denied"}
        if self.installing:
            outcome = {"code": f"code-{next(self._serial)}"}
            self._codes[outcome["code"]] = self.installing, back
        raise web.HTTPFound(URL(back).with_query(outcome | {"state": request.query["state"]}))

    async def _exchange(self, request: web.Request) -> web.Response:
        self.app_calls.append("oauth.v2.access")
        form = await request.post()
        client = base64.b64decode(request.headers["Authorization"].removeprefix("Basic ")).decode()
        if client != f"{self.client_id}:{self.client_secret}":
            return _error("bad_client_secret")
        if form.get("grant_type") == "refresh_token":
            workspace = self.refresh_tokens.pop(str(form["refresh_token"]), None)
            if workspace is None:
                return _error("invalid_refresh_token")
            self.revoke(workspace)
        else:
            workspace, back = self._codes.pop(str(form["code"]), (None, None))
            if workspace is None or back != form["redirect_uri"]:
                return _error("invalid_code")
        grant = {
            "ok": True,
            "access_token": workspace.bot_token,
            "token_type": "bot",
            "scope": ",".join(workspace.scopes),
            "bot_user_id": workspace.bot.id,
            "team": {"id": workspace.id, "name": "Rig"},
            "enterprise": None,
            "is_enterprise_install": False,
        }
        if workspace in self.organisation:
            whole = {"id": self.organisation_id, "name": "Rig Group"}
            grant |= {"team": None, "enterprise": whole, "is_enterprise_install": True}
        if self.token_seconds is not None:
            refresh_token = f"xoxe-rig-{next(self._serial)}"
            self.refresh_tokens[refresh_token] = workspace
            grant |= {"refresh_token": refresh_token, "expires_in": self.token_seconds}
        return web.json_response(grant | self.grant_changes)

    async def _teams(self, request: web.Request) -> web.Response:
        if not any(each.bot_token == _token(request) for each in self.workspaces):
            return _error("token_revoked")
        teams = [{"id": each.id, "name": f"Rig {each.id}"} for each in self.organisation]
        return web.json_response({"ok": True, "teams": teams})

    async def _app_level(self, request: web.Request) -> web.Response:
        self.app_calls.append(method := request.match_info["method"])
        if _token(request) != self.app_token:
            return _error("invalid_auth")
        if method == "connections.open":
            return web.json_response({"ok": True, "url": f"ws{self.url[4:]}/link"})
        listed = [{"team_id": each.id, "is_bot": True} for each in self.also_see]
        return web.json_response({"ok": True, "authorizations": listed})

    async def _api(self, request: web.Request) -> web.Response:
        bearer = self._bearer(request)
        return await SlackHttp(bearer).api(request) if bearer else _error("invalid_auth")

    async def _download(self, request: web.Request) -> web.Response:
        return await SlackHttp(self._bearer(request) or self.workspaces[0]).download(request)

    async def _respond(self, request: web.Request) -> web.Response:
        (asked,) = (w for w in self.workspaces if request.match_info["id"] in w.interactions)
        return await SlackHttp(asked).respond(request)

    def _bearer(self, request: web.Request) -> Slack | None:
        token = _token(request)
        return next((w for w in self.workspaces if token in (w.bot_token, *w.revoked_tokens)), None)


def _token(request: web.Request) -> str:
    return request.headers.get("Authorization", "").removeprefix("Bearer ")


def _error(code: str) -> web.Response:
    return web.json_response({"ok": False, "error": code})

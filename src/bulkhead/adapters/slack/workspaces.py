"""Where the adapter finds the client for a workspace."""

from collections.abc import Callable
from typing import Protocol

from bulkhead.adapters.changes import SpaceChanged
from bulkhead.adapters.errors import LookupFailed
from bulkhead.adapters.protocol import Receiver
from bulkhead.adapters.slack import scopes
from bulkhead.adapters.slack.api import DEAD_TOKEN, Api
from bulkhead.adapters.slack.channels import Channels
from bulkhead.adapters.slack.files import Files
from bulkhead.adapters.slack.guests import Directory, Guests
from bulkhead.adapters.slack.history import History
from bulkhead.adapters.slack.listing import Listing
from bulkhead.adapters.slack.people import People
from bulkhead.adapters.slack.replies import Replies
from bulkhead.adapters.slack.wire import Json, workspace_of
from bulkhead.adapters.slack.workspace import Workspace
from bulkhead.routing.places import Space


class Client:
    def __init__(self, workspace: Workspace, directory: Directory | None = None) -> None:
        self.workspace = workspace
        self.channels = Channels(workspace)
        self.guests = Guests(workspace, directory or Directory())
        self.listing = Listing(workspace)
        self.people = People(workspace)
        self.history = History(workspace)
        self.files = Files(workspace)
        self.replies = Replies(workspace)


class Workspaces(Protocol):
    """Whatever has to ask Slack or the database may raise `LookupFailed`."""

    async def prepare(self) -> None:
        """Before each connection. Raises `Misconfigured`, `RateLimited` or `OutcomeUnknown`."""

    async def is_ready(self) -> bool:
        """For a process that has no connection to judge by."""

    async def spaces(self) -> set[Space]: ...

    async def find(self, workspace: str | None) -> Client | None: ...

    async def recipients(self, body: Json) -> list[Client]:
        """Those that a payload is for."""

    async def lose(self, change: SpaceChanged, body: Json, receiver: Receiver) -> None:
        """The event in `body` says that the app was uninstalled, or its token revoked."""

    async def follow_organisation(self, body: Json) -> bool:
        """Act on a change of access, if it is a whole Grid organisation's. False if it is not."""

    def clear(self) -> None:
        """Forget what was looked up."""


class OneWorkspace:
    def __init__(self, api: Api, recheck: Callable[[], None]) -> None:
        """`recheck` has `prepare` called again, which ends the run if the token is dead."""
        self._workspace = Workspace(api)
        self._client = Client(self._workspace)
        self._recheck = recheck
        api.on_refused_token = self._on_refused_token

    async def prepare(self) -> None:
        scopes.require(await self._workspace.sign_in())

    async def is_ready(self) -> bool:
        try:
            await self._workspace.installation()
        except LookupFailed:
            return False
        return True

    async def spaces(self) -> set[Space]:
        return {(await self._workspace.installation()).space}

    async def find(self, workspace: str | None) -> Client | None:
        """Whichever is asked for, as the client itself makes no call for another."""
        return self._client

    async def recipients(self, body: Json) -> list[Client]:
        # One socket carries the payloads of every workspace that has the app.
        if workspace_of(body) == (await self._workspace.installation()).space.id:
            return [self._client]
        if body.get("event", {}).get("type") == "app_uninstalled" and not workspace_of(body):
            self._recheck()  # From a whole Grid organisation, which may be ours.
        return []

    async def lose(self, change: SpaceChanged, body: Json, receiver: Receiver) -> None:
        try:
            await receiver.change(change)
        finally:
            self._recheck()

    async def follow_organisation(self, body: Json) -> bool:
        return False

    def clear(self) -> None:
        self._client.channels.clear()
        self._client.guests.clear()
        self._client.people.clear()

    async def _on_refused_token(self, token: str, code: str) -> None:
        if code in DEAD_TOKEN:
            self._recheck()

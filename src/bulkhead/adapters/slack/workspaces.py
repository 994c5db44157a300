"""Where the adapter finds the client for a workspace."""

from typing import Protocol

from bulkhead.adapters.changes import SpaceChanged
from bulkhead.adapters.protocol import Receiver
from bulkhead.adapters.slack.client import Client
from bulkhead.adapters.slack.wire import Json
from bulkhead.routing.places import Space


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

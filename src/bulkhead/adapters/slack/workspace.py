"""The one workspace that a bot token opens. No call is made on behalf of any other."""

from typing import Any

from bulkhead.adapters.errors import (
    Misconfigured,
    OutcomeUnknown,
    PlatformError,
    RateLimited,
    Rejected,
)
from bulkhead.adapters.grants import Installation
from bulkhead.adapters.slack.api import Api, as_failed_look_up
from bulkhead.adapters.slack.tokens import authenticate
from bulkhead.adapters.slack.wire import Json
from bulkhead.routing.envelopes import Address

UNTRIED_PAUSE = 2.0


class Workspace:
    def __init__(self, api: Api, installation: Installation | None = None) -> None:
        self.api = api
        self._installation = installation

    async def sign_in(self) -> Installation:
        self._installation = await authenticate(self.api)
        return self._installation

    async def installation(self) -> Installation:
        """For look-ups, which may come before any connection. Raises `LookupFailed`."""
        try:
            return self._installation or await self.sign_in()
        except PlatformError as error:
            raise as_failed_look_up(error) from None

    async def write(self, method: str, at: Address, **arguments: Any) -> Json:
        """Call a method on a channel. Raises `RateLimited`, `Rejected` or `OutcomeUnknown`."""
        try:
            installation = self._installation or await self.sign_in()
        except Misconfigured as error:
            raise Rejected(str(error)) from None
        except OutcomeUnknown:
            # The write itself has not been tried, so it is safe to try later.
            raise RateLimited(UNTRIED_PAUSE) from None
        if not installation.holds(at):
            raise Rejected(f"{method}: no token for workspace {at.space}")
        return await self.api.call(method, channel=at.channel, **arguments)

"""Hands a thumb to the command that keeps ratings."""

import structlog

from bulkhead.adapters.changes import Rated
from bulkhead.adapters.commands import Invocation, Via
from bulkhead.adapters.errors import PlatformError
from bulkhead.adapters.protocol import Adapter
from bulkhead.gateway.base.tasks import KeyedSemaphore
from bulkhead.gateway.contracts.ratings import RATE
from bulkhead.gateway.engine.commands.router import CommandRouter

log = structlog.get_logger()


class Ratings:
    def __init__(self, router: CommandRouter, adapter: Adapter) -> None:
        self._router = router
        self._adapter = adapter
        self._in_order = KeyedSemaphore()

    async def take(self, rated: Rated) -> None:
        """A thumb asks for no reply, so only one that offers something is shown."""
        values = {
            "post": rated.post,
            "as": "good" if rated.is_good else "poor",
            "withdraw": "yes" if rated.is_withdrawn else "",
        }
        invocation = Invocation(
            address=rated.address, user=rated.user, via=Via.BUTTON, line=RATE.verb, values=values
        )
        async with self._in_order.hold(rated.user):
            reply = await self._router.command(invocation)
        try:
            if reply.buttons:
                await self._adapter.send_private(rated.address, rated.user, reply)
        except PlatformError as error:
            log.info("no comment was asked for", reason=str(error))

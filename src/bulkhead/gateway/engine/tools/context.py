"""What the built-in tools that reach beyond memory are given."""

from dataclasses import dataclass, replace

from bulkhead.gateway.contracts.tools import ToolContext
from bulkhead.gateway.engine.turns.guard import Guard
from bulkhead.gateway.services.resolution.decide import peek
from bulkhead.gateway.services.resolution.lookups import Presence
from bulkhead.routing.decisions import Routed
from bulkhead.routing.envelopes import Address
from bulkhead.routing.scope import Scope


@dataclass(frozen=True, slots=True, kw_only=True)
class TurnContext(ToolContext):
    guard: Guard
    page: int
    """The most characters that one result may have."""

    async def here(self, *, in_thread: bool) -> tuple[Address, Scope]:
        """On Slack every conversation is a thread, and "here" usually means its channel.

        The channel is given only if the resolver serves it as it serves the thread.
        """
        runtime, item = self.guard.runtime, self.guard.item
        presence = await runtime.lookups(item.address).presence(item.address, item.user)
        if presence.location.answers_in_threads and not in_thread:
            above = Presence(replace(presence.location, thread=None), presence.speaker)
            decision = await runtime.db.read(lambda tx: peek(tx, above))
            if isinstance(decision, Routed) and _served_alike(decision.scope, self.scope):
                return replace(item.address, thread=None), decision.scope
        return item.address, self.scope


def _served_alike(one: Scope, other: Scope) -> bool:
    return (one.compartment.id, one.profile.id) == (other.compartment.id, other.profile.id)

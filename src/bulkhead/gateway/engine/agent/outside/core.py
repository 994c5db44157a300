"""The agent core that hands a turn to an agent at an address."""

import os
from dataclasses import dataclass

from bulkhead.gateway.base.loading import load_module
from bulkhead.gateway.base.refusal import NoAnswer
from bulkhead.gateway.engine.agent.protocol import Turn
from bulkhead.gateway.services.secrets.redaction import Redactor
from bulkhead.gateway.services.tool_servers.credentials import ServerCredentials
from bulkhead.routing.scope import Scope


class AgentNotSetUp(NoAnswer):
    """Somebody must mend the set-up. The text ends a sentence, and is for staff."""


@dataclass(frozen=True, slots=True)
class Access:
    """The agent's address and headers, with one compartment's secrets and variables in them."""

    credentials: ServerCredentials
    redactor: Redactor


@dataclass(frozen=True, slots=True)
class OutsideAgent:
    access: Access | None = None
    """A turn adds it, since only a turn may open its compartment's secrets."""

    async def answer(self, scope: Scope, turn: Turn) -> str:
        assert self.access
        # The SDK's own spans would record exceptions whose text quotes the agent.
        os.environ["OTEL_INSTRUMENTATION_A2A_SDK_ENABLED"] = "false"
        await load_module("bulkhead.gateway.engine.agent.outside.asking")
        from bulkhead.gateway.engine.agent.outside.asking import ask

        return await ask(self.access, scope, turn)

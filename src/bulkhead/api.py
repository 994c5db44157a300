"""The Python names that Bulkhead offers and keeps. docs/how-to/agent-core.md describes each."""

from bulkhead.gateway.base.refusal import NoAnswer
from bulkhead.gateway.engine.agent.protocol import AgentCore, Tool, Turn
from bulkhead.gateway.services.prompt.entries import Entry
from bulkhead.routing.scope import Scope

__all__ = ["AgentCore", "Entry", "NoAnswer", "Scope", "Tool", "Turn"]

"""The Python names that Bulkhead offers and keeps. docs/agent-core.md describes each."""

from bulkhead.gateway.agent.protocol import AgentCore, NoAnswer, Tool, Turn
from bulkhead.gateway.memory.entries import Entry
from bulkhead.routing.scope import Scope

__all__ = ["AgentCore", "Entry", "NoAnswer", "Scope", "Tool", "Turn"]

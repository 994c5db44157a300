"""All that a feature adds to the gateway."""

from collections.abc import Sequence
from dataclasses import dataclass

from bulkhead.gateway.contracts.commands import Call, Command
from bulkhead.gateway.contracts.pages import Page
from bulkhead.gateway.contracts.tools import ToolSpec


@dataclass(frozen=True, slots=True, kw_only=True)
class Feature:
    name: str

    tools: Sequence[ToolSpec] = ()

    commands: Sequence[Command[Call]] = ()

    pages: Sequence[Page] = ()

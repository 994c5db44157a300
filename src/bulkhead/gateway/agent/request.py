"""What a model is asked, who pays for it, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from bulkhead.gateway.agent.meter import Meter
from bulkhead.gateway.agent.prices import Usage, provider_of
from bulkhead.gateway.agent.protocol import Tool
from bulkhead.gateway.memory.entries import Entry


@dataclass(frozen=True, slots=True)
class Account:
    """Who pays for a call."""

    meter: Meter | None = None
    secrets: Mapping[str, str | None] = field(default_factory=dict, repr=False)
    """A compartment's. One named as `key_variable` says is used in place of the operator's key."""


OPERATOR = Account()


def key_variable(model: str) -> str:
    return f"{provider_of(model).upper().replace('-', '_')}_API_KEY"


@dataclass(frozen=True, slots=True)
class ToolCall:
    name: str
    written: str
    arguments: dict[str, Any] | None
    """`None` if what the model wrote is no JSON object."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Response:
    text: str
    calls: Sequence[ToolCall]
    usage: Usage
    is_cut_short: bool
    original: object
    """A provider wants it back whole in the next request, with any reasoning."""


class EmptyResponse(Exception):
    """It may still be dear: a model can spend all its tokens on reasoning."""

    def __init__(self, response: Response) -> None:
        super().__init__("the response was empty")
        self.response = response


@dataclass(frozen=True, slots=True)
class Round:
    """A response that called tools, and the result of each call."""

    response: Response
    results: Sequence[str]


@dataclass(frozen=True, slots=True)
class Request:
    instructions: str
    entries: Sequence[Entry]
    tools: Sequence[Tool] = ()
    rounds: Sequence[Round] = ()
    show: Callable[[str], None] = lambda text: None
    record: Callable[[str, str, int, int], None] = lambda *step: None
    may_be_empty: bool = False
    account: Account = OPERATOR
    max_tokens: int | None = None

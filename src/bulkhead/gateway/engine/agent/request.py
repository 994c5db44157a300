"""What a model is asked, who pays for it, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from bulkhead.gateway.engine.agent.protocol import Tool
from bulkhead.gateway.services.prompt.entries import Entry
from bulkhead.gateway.services.spend.meter import Meter
from bulkhead.gateway.services.spend.prices import Usage, provider_of

_IRREGULAR_KEYS = {
    "azure": ["AZURE_OPENAI_API_KEY"],
    "bedrock": ["AWS_BEARER_TOKEN_BEDROCK"],
    "bedrock-mantle": ["AWS_BEARER_TOKEN_BEDROCK"],
    "cloudflare": ["CLOUDFLARE_API_TOKEN"],
    "cohere": ["CO_API_KEY"],
    "google": ["GOOGLE_API_KEY", "GEMINI_API_KEY"],
    "huggingface": ["HF_TOKEN"],
    "snowflake": ["SNOWFLAKE_TOKEN"],
}


@dataclass(frozen=True, slots=True)
class Payer:
    """Who pays for a call."""

    meter: Meter | None = None
    secrets: Mapping[str, str | None] = field(default_factory=dict, repr=False)
    """A compartment's. One named in `key_variables` is used in place of the operator's key."""

    def key_name(self, model: str) -> str | None:
        return next((name for name in key_variables(model) if name in self.secrets), None)


OPERATOR = Payer()


def key_variables(model: str) -> list[str]:
    provider = provider_of(model)
    usual = f"{provider.upper().replace('-', '_')}_API_KEY"
    return [*_IRREGULAR_KEYS.get(provider, ()), usual]


@dataclass(frozen=True, slots=True)
class ToolCall:
    id: str
    name: str
    written: str
    arguments: dict[str, Any] | None
    """`None` if what the model wrote is no JSON object, or was cut."""
    is_cut: bool = False
    """By the model's length limit."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Response:
    text: str
    calls: Sequence[ToolCall]
    usage: Usage
    is_cut_short: bool
    reasoning: str
    original: object
    """A provider wants it back whole in the next request, with any reasoning."""


class UnusableResponse(Exception):
    """It may still be dear: a model can spend all its tokens on reasoning."""

    def __init__(self, response: Response) -> None:
        super().__init__()
        self.response = response


class EmptyResponse(UnusableResponse):
    """It has neither text nor a call."""


class FilteredResponse(UnusableResponse):
    """The provider's content filter stopped it."""


class CutOff(Exception):
    """The stream ended, and the model had not finished."""


class WindowExceeded(Exception):
    """The provider refused the request as too long."""

    def __init__(self, window: int | None) -> None:
        super().__init__()
        self.window = window
        """In tokens, if the refusal names it."""


@dataclass(frozen=True, slots=True)
class Round:
    """A response that called tools, and the result of each call."""

    response: Response
    results: Sequence[str]
    added: Sequence[Entry] = ()
    """What the speaker wrote meanwhile."""


@dataclass(frozen=True, slots=True)
class Request:
    instructions: str
    entries: Sequence[Entry]
    tools: Sequence[Tool] = ()
    rounds: Sequence[Round] = ()
    show: Callable[[str], None] = lambda text: None
    record: Callable[[str, str, int, int], None] = lambda *step: None
    may_be_empty: bool = False
    payer: Payer = OPERATOR
    max_tokens: int | None = None

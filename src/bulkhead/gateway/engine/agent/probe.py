"""Tries a model with a request that is shaped like a turn's, for the operator."""

import asyncio
import os
import re
from collections.abc import Sequence

from bulkhead.gateway.engine.agent.models import Models, NotSetUp
from bulkhead.gateway.engine.agent.protocol import Tool, tools_as_text
from bulkhead.gateway.engine.agent.request import (
    CutOff,
    EmptyResponse,
    Request,
    WindowExceeded,
    key_variables,
)
from bulkhead.gateway.engine.prompt.instructions import instructions
from bulkhead.gateway.services.prompt.entries import Entry, tokens
from bulkhead.gateway.services.prompt.quoting import labelled
from bulkhead.gateway.services.spend.prices import provider_of

_PATIENCE_SECONDS = 120
_ANSWER_TOKENS = 256
_SHORTEST_MESSAGE_TOKENS = 100
_INSTALLED = ("anthropic", "openai")
"""The providers whose clients come with Bulkhead, and need only a key."""
_EXTRAS = {"google": "google", "google-cloud": "google", "bedrock": "bedrock"}
_MENDS = {
    400: "Check that the model can call tools, and takes this profile's.",
    401: "Check the provider's API key.",
    403: "Check that the provider's API key may use this model.",
    404: "Check the model's name. A server without the Responses API needs `openai-chat:`.",
    429: "Check the account's quota and rate limit.",
}
_HISTORY = (
    Entry("data", labelled("Saved fact about the team", "The office opens at nine.")),
    Entry("user", labelled("Message from the operator", "Are you there?")),
    Entry("assistant", "Yes."),
    Entry("data", labelled("Earlier message from the operator", "This is a test.")),
    Entry("user", labelled("Message from the operator", "When does it open? One word will do.")),
)
_TOOL_ROUND = Entry("tool", "The office opens at nine.", "memory_search", {"query": "office"})


async def probe_model(models: Models, name: str, persona: str, tools: Sequence[Tool]) -> str | None:
    """What is wrong and how to mend it, or `None`. No tool is run, and no memory is real."""
    told = instructions(persona, outsiders_read=False)
    entries = [*_HISTORY, _TOOL_ROUND] if tools else _HISTORY
    try:
        async with asyncio.timeout(_PATIENCE_SECONDS):
            model = await models.load(name)
            needed = tokens(told + tools_as_text(tools)) + _SHORTEST_MESSAGE_TOKENS
            if needed > (budget := await models.windows.budget(model)):
                return (
                    f"{name} has a budget of {budget:,} tokens, and the shortest turn needs "
                    f"{needed:,}. Give it a larger window, or shorten the persona."
                )
            await model.ask(Request(told, entries, tools, max_tokens=_ANSWER_TOKENS))
    except Exception as error:  # Each provider's client has kinds of its own.
        return _problem(name, error)
    return None


def _problem(name: str, error: Exception) -> str | None:
    match error:
        case NotSetUp():
            return how_to_set_up(name, error)
        case EmptyResponse(response=response):
            # A reasoning model may spend so short an answer on its thoughts.
            return None if response.is_cut_short else f"{name} gave an empty answer."
        case CutOff():
            return f"{name} ended its stream with no finish reason. Check any proxy before it."
        case WindowExceeded():
            return f"{name} has too small a window for the shortest turn. Give it a larger one."
    if status := getattr(error, "status_code", None):
        return f"{name} gave HTTP {status}. {_MENDS.get(status, 'Try again later.')}"
    return f"{name} did not answer ({type(error).__name__}). Check the network and its base URL."


def is_surely_set_up(name: str) -> bool:
    """Whether a model will load, as far as can be told without the time that loading takes."""
    return (
        provider_of(name) in _INSTALLED and ":" in name and any(map(os.getenv, key_variables(name)))
    )


def how_to_set_up(name: str, error: NotSetUp) -> str:
    """The library's own advice is for programmers, so say the usual cases plainly."""
    if unset := re.search(r"Set the `(\w+)` environment variable", str(error)):
        return f"{name} needs {unset[1]}. Set it in the environment or in .env."
    if isinstance(error.__cause__, ImportError) and (extra := _EXTRAS.get(provider_of(name))):
        return f"{name} needs its client: pip install 'bulkhead-gateway[{extra}]'"
    if "Unknown model" in str(error) or "Unknown provider" in str(error):
        return (
            f"{name} names no known provider. Write PROVIDER:NAME, where PROVIDER is such as "
            "anthropic, openai, ollama, or openai-chat for any compatible server."
        )
    return str(error)

"""Tries a model with one tiny request, for the operator."""

import asyncio
import os
import re

from bulkhead.gateway.agent.models import Models, NotSetUp
from bulkhead.gateway.agent.prices import provider_of
from bulkhead.gateway.agent.request import Request, key_variables
from bulkhead.gateway.agent.tools import MemorySearch, declare
from bulkhead.gateway.memory.entries import Entry

_PATIENCE_SECONDS = 60
_INSTALLED = ("anthropic", "openai")
"""The providers whose clients come with Bulkhead, and need only a key."""
_MENDS = {
    400: "Check that the model can call tools.",
    401: "Check the provider's API key.",
    403: "Check that the provider's API key may use this model.",
    404: "Check the model's name. A server without the Responses API needs `openai-chat:`.",
    429: "Check the account's quota and rate limit.",
}


async def probe_model(models: Models, name: str) -> str | None:
    """What is wrong and how to mend it, or `None`."""
    request = Request(
        "Answer in one word.",
        [Entry("user", "Are you there?")],
        [declare("memory_search", MemorySearch)],
    )
    try:
        async with asyncio.timeout(_PATIENCE_SECONDS):
            model = await models.load(name)
            await model.ask(request)
    except NotSetUp as error:
        return how_to_set_up(name, error)
    except Exception as error:  # Each provider's client has kinds of its own.
        if status := getattr(error, "status_code", None):
            return f"{name} gave HTTP {status}. {_MENDS.get(status, 'Try again later.')}"
        return (
            f"{name} did not answer ({type(error).__name__}). Check the network and its base URL."
        )
    return None


def is_surely_set_up(name: str) -> bool:
    """Whether a model will load, as far as can be told without the time that loading takes."""
    return (
        provider_of(name) in _INSTALLED and ":" in name and any(map(os.getenv, key_variables(name)))
    )


def how_to_set_up(name: str, error: NotSetUp) -> str:
    """The library's own advice is for programmers, so say the usual two cases plainly."""
    if unset := re.search(r"Set the `(\w+)` environment variable", str(error)):
        return f"{name} needs {unset[1]}. Set it in the environment or in .env."
    if "Unknown model" in str(error) or "Unknown provider" in str(error):
        return (
            f"{name} names no known provider. Write PROVIDER:NAME, where PROVIDER is such as "
            "anthropic, openai, ollama, or openai-chat for any compatible server."
        )
    return str(error)

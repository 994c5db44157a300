"""Opens a provider's client, and sets it up as that provider needs."""

from collections import deque
from typing import Any, cast

from pydantic_ai.models import Model, ModelRequestParameters, infer_model
from pydantic_ai.profiles import merge_profile
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers import Provider, infer_provider_class
from pydantic_ai.settings import ModelSettings

from bulkhead.gateway.engine.agent.model import NO_KEY

_TOOL_SETS_KEPT = 8


def open_model(name: str, key: str | None, url: str | None) -> Model:
    """With neither a key nor an address, the provider's own variables apply."""

    def provider(kind: str) -> Provider[Any]:
        build: Any = infer_provider_class(kind)
        if url is None:
            return cast("Provider[Any]", build(api_key=key))
        address = {"azure_endpoint" if kind.startswith("azure") else "base_url": url}
        built: Provider[Any] = build(api_key=key or NO_KEY, **address)
        # OPENAI_CUSTOM_HEADERS and its like hold credentials for the provider's usual address.
        if hasattr(built.client, "_custom_headers"):
            built.client._custom_headers = {}
        return built

    model = infer_model(name, provider) if key or url else infer_model(name)
    needs = OpenAIModelProfile(openai_chat_streaming_requires_finish_reason=True)
    model.profile = merge_profile(model.profile, needs)
    _remember_adapted_tools(model)
    return model


def _remember_adapted_tools(model: Model) -> None:
    """The library adapts each tool's schema to the provider anew for every request."""
    adapt = model.customize_request_parameters
    recent = deque[tuple[ModelRequestParameters, ModelRequestParameters]](maxlen=_TOOL_SETS_KEPT)

    def adapted(given: ModelRequestParameters) -> ModelRequestParameters:
        for earlier, result in recent:
            if earlier == given:
                return result
        recent.appendleft((given, adapt(given)))
        return recent[0][1]

    model.customize_request_parameters = adapted  # type: ignore[method-assign, assignment]


def options_for(model: Model) -> ModelSettings:
    options: dict[str, bool] = {"cache": True}
    if model.system == "anthropic":
        # It takes four marks, and `cache` would spend one that the messages need on the tools.
        options = {"anthropic_cache": True, "anthropic_cache_instructions": True}
    if _is_a(model, "OpenAIResponsesModel"):
        options["openai_store"] = False  # Or an erased conversation would stay at the provider.
    return cast("ModelSettings", options)


def reasons_unasked(model: Model) -> bool:
    flags = (
        "thinking_always_enabled",
        "thinking_enabled_by_default",
        "openai_reasoning_enabled_by_default",
    )
    return any(model.profile.get(flag) for flag in flags)


def _is_a(model: Model, kind: str) -> bool:
    """By name, since to import the class would load a client that may not be in use."""
    return any(each.__name__ == kind for each in type(model).__mro__)

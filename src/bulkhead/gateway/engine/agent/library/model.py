"""A model of any provider that pydantic-ai knows."""

import asyncio
from typing import Any, cast

import pydantic_ai
from pydantic_ai import exceptions
from pydantic_ai.direct import model_request_stream
from pydantic_ai.messages import (
    ModelResponse,
    PartDeltaEvent,
    PartStartEvent,
    TextPart,
    TextPartDelta,
    ThinkingPart,
)
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.tools import ToolDefinition

from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.engine.agent import failures, ollama
from bulkhead.gateway.engine.agent.library import providers
from bulkhead.gateway.engine.agent.library.messages import messages_of, response_from
from bulkhead.gateway.engine.agent.model import Model, Progress, Streamed
from bulkhead.gateway.engine.agent.protocol import Tool
from bulkhead.gateway.engine.agent.request import Request

pydantic_ai.BANNER_ENABLED = False

_PERMANENT = (
    exceptions.ModelRequestRejectedError,
    exceptions.ModelQuotaExceededError,
    exceptions.UserError,
)


class LibraryModel(Model):
    def __init__(self, name: str, key: str | None, settings: Settings) -> None:
        """It blocks while it imports the provider's client."""
        super().__init__(name, key, settings)
        self._model = model = providers.open_model(name, self._key, self._own_url)
        self._url = model.base_url or ""
        self.listed_window = model.context_window
        self.truncates = ollama.is_local_ollama(model.system, self._url, model.model_name)
        self.reasons = providers.reasons_unasked(model)

    async def ask_for_window(self) -> int:
        client = cast("Any", self._model).client
        return await ollama.window_of(client, self._url, self._model.model_name)

    async def _stream(self, request: Request, progress: Progress) -> Streamed:
        parameters = ModelRequestParameters(function_tools=list(map(_definition, request.tools)))
        options = providers.options_for(self._model)
        if request.max_tokens:
            options["max_tokens"] = request.max_tokens
        messages = messages_of(request, marks_cache=bool(self._model.profile.get("supports_cache")))
        text = ""
        async with model_request_stream(
            self._model, messages, model_settings=options, model_request_parameters=parameters
        ) as stream:
            async for event in stream:
                text += _text_in(event)
                if not progress(text):
                    break
                await asyncio.sleep(0)  # Chunks that have piled up would keep others waiting.
            original = stream.get()
        return Streamed(
            response=response_from(original),
            has_finished=_has_finished(original),
            is_filtered=original.finish_reason == "content_filter",
            has_reasoned=_shows_reasoning(original),
        )

    def _is_overflow(self, error: Exception) -> bool:
        if isinstance(error, exceptions.ModelContextWindowExceededError):
            return True
        return isinstance(error, exceptions.ModelAPIError) and failures.says_overflow(str(error))

    def _was_turned_down(self, error: BaseException) -> bool:
        if not isinstance(error, exceptions.ModelAPIError):
            return False
        return not error.in_stream and getattr(error, "phase", None) != "read"

    def _is_permanent(self, error: Exception) -> bool:
        return isinstance(error, _PERMANENT)


def _has_finished(response: ModelResponse) -> bool:
    """A reason that the library does not know is still a reason."""
    if response.finish_reason is None:
        return "finish_reason" in (response.provider_details or {})
    return response.finish_reason != "error"


def _shows_reasoning(response: ModelResponse) -> bool:
    hidden = response.usage.details.get("reasoning_tokens")
    return bool(hidden) or any(isinstance(part, ThinkingPart) for part in response.parts)


def _text_in(event: object) -> str:
    match event:
        case PartStartEvent(part=TextPart(content=text)):
            return text
        case PartDeltaEvent(delta=TextPartDelta(content_delta=text)):
            return text
    return ""


def _definition(tool: Tool) -> ToolDefinition:
    return ToolDefinition(
        name=tool.name, description=tool.description, parameters_json_schema=dict(tool.parameters)
    )

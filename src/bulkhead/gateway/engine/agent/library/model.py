"""One model of one provider, and one try at asking it."""

import asyncio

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

from bulkhead.gateway.base import limits
from bulkhead.gateway.base.settings import Settings, reveal
from bulkhead.gateway.engine.agent.library import failures, ollama, providers
from bulkhead.gateway.engine.agent.library.messages import messages_of, response_from, size_of
from bulkhead.gateway.engine.agent.protocol import Tool
from bulkhead.gateway.engine.agent.request import (
    CutOff,
    EmptyResponse,
    FilteredResponse,
    Request,
    Response,
    WindowExceeded,
)
from bulkhead.gateway.services.spend.prices import Size

pydantic_ai.BANNER_ENABLED = False


class Model:
    def __init__(self, name: str, key: str | None, settings: Settings) -> None:
        """It blocks while it imports the provider's client. With no `key`, the operator pays."""
        self.name = name
        self.has_compartments_key = key is not None
        key = key or reveal(settings.model_keys.get(name)) or None
        self._model = providers.open_model(name, key, settings.model_urls.get(name))
        self._settings = settings
        self.listed_window = self._model.context_window
        self.truncates = ollama.is_local_ollama(self._model)
        """Whether its server drops what does not fit, and says nothing."""
        self.reasons = providers.reasons_unasked(self._model)

    async def ask_for_window(self) -> int:
        """Of a model that `truncates`."""
        return await ollama.window_of(self._model)

    async def ask(self, request: Request) -> Response:
        """Raises `UnusableResponse`, `CutOff`, `WindowExceeded`, `TimeoutError` if the model
        stalls, or its client's own error."""
        try:
            original = await self._stream(request)
        except exceptions.ModelAPIError as error:
            if failures.is_overflow(error):
                raise WindowExceeded(failures.window_named(error)) from error
            raise
        self.reasons |= _shows_reasoning(original)
        response = response_from(original)
        if original.finish_reason == "content_filter":
            raise FilteredResponse(response)
        if not _has_finished(original) and len(response.text) <= limits.ANSWER_CHARACTERS:
            raise CutOff
        if not (response.text.strip() or response.calls or request.may_be_empty):
            raise EmptyResponse(response)
        return response

    def size_of(self, request: Request) -> Size:
        return size_of(request)

    def turned_down(self, error: BaseException) -> bool:
        return isinstance(error, WindowExceeded) or failures.was_turned_down(error)

    def is_worth_another_try(self, error: Exception) -> bool:
        """A second long silence would leave the fallback no time."""
        was_silent = self.reasons and isinstance(error, TimeoutError)
        return not (was_silent or failures.is_permanent(error))

    def may_refuse_images(self, error: Exception) -> bool:
        return failures.may_be_about_images(error)

    async def _stream(self, request: Request) -> ModelResponse:
        parameters = ModelRequestParameters(function_tools=list(map(_definition, request.tools)))
        options = providers.options_for(self._model)
        if request.max_tokens:
            options["max_tokens"] = request.max_tokens
        messages = messages_of(
            request,
            marks_cache=bool(self._model.profile.get("supports_cache")),
            signed_for=self._model if providers.needs_signatures(self._model) else None,
        )
        clock, text = asyncio.get_running_loop().time, ""
        async with (
            asyncio.timeout(self._patience(text)) as stall,
            model_request_stream(
                self._model, messages, model_settings=options, model_request_parameters=parameters
            ) as stream,
        ):
            async for event in stream:
                if more := _text_in(event):
                    text += more
                    request.show(text)
                stall.reschedule(clock() + self._patience(text))
                if len(text) > limits.ANSWER_CHARACTERS:
                    break
            return stream.get()

    def _patience(self, written: str) -> float:
        if self.reasons and not written:
            return max(self._settings.stall_seconds, self._settings.reasoning_seconds)
        return self._settings.stall_seconds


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

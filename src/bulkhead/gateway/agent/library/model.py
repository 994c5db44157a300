"""One model of one provider, and one try at asking it."""

import asyncio
from typing import Any

import pydantic_ai
from pydantic_ai import exceptions
from pydantic_ai.direct import model_request_stream
from pydantic_ai.messages import PartDeltaEvent, PartStartEvent, TextPart, TextPartDelta
from pydantic_ai.models import ModelRequestParameters, infer_model
from pydantic_ai.providers import Provider, infer_provider_class
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from bulkhead.gateway.agent.library.messages import messages_of, response_from, size_of
from bulkhead.gateway.agent.prices import Size
from bulkhead.gateway.agent.protocol import Tool
from bulkhead.gateway.agent.request import EmptyResponse, Request, Response
from bulkhead.gateway.base import limits

pydantic_ai.BANNER_ENABLED = False

_PERMANENT = (
    exceptions.ModelRequestRejectedError,
    exceptions.ModelQuotaExceededError,
    exceptions.ContentFilterError,
    exceptions.UserError,
)


class Model:
    def __init__(self, name: str, key: str | None, stall_seconds: float) -> None:
        """It blocks while it imports the provider's client. With no `key`, the operator pays."""

        def with_key(kind: str) -> Provider[Any]:
            return infer_provider_class(kind)(api_key=key)  # type: ignore[call-arg]

        self.name = name
        self._model = infer_model(name) if key is None else infer_model(name, with_key)
        self._patience = stall_seconds
        self.window = self._model.context_window

    async def ask(self, request: Request) -> Response:
        """Raises `EmptyResponse`, `TimeoutError` if the model stalls, or its client's own error."""
        parameters = ModelRequestParameters(function_tools=list(map(_definition, request.tools)))
        options = ModelSettings(cache=True)
        if request.max_tokens:
            options["max_tokens"] = request.max_tokens
        clock, text = asyncio.get_running_loop().time, ""
        async with (
            asyncio.timeout(self._patience) as stall,
            model_request_stream(
                self._model,
                messages_of(request),
                model_settings=options,
                model_request_parameters=parameters,
            ) as stream,
        ):
            async for event in stream:
                stall.reschedule(clock() + self._patience)
                if more := _text_in(event):
                    text += more
                    request.show(text)
                if len(text) > limits.ANSWER_CHARACTERS:
                    break
            response = response_from(stream.get())
        if not (text.strip() or response.calls or request.may_be_empty):
            raise EmptyResponse(response)
        return response

    def size_of(self, request: Request) -> Size:
        return size_of(request)

    def turned_down(self, error: BaseException) -> bool:
        return isinstance(error, exceptions.ModelAPIError)

    def would_repeat(self, error: Exception) -> bool:
        return isinstance(error, _PERMANENT)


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

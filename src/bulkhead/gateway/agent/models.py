"""Loads models by their pydantic-ai names, and asks one for a response, with bounded retries."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pydantic_ai
import structlog
from pydantic_ai import exceptions
from pydantic_ai.direct import model_request_stream
from pydantic_ai.messages import (
    ModelMessage,
    ModelResponse,
    PartDeltaEvent,
    PartStartEvent,
    TextPart,
    TextPartDelta,
)
from pydantic_ai.models import Model, ModelRequestParameters, infer_model
from pydantic_ai.tools import ToolDefinition

from bulkhead.gateway.agent.protocol import NoAnswer, Tool
from bulkhead.gateway.base import limits
from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.base.tasks import backoff
from bulkhead.routing.bindings import Profile

pydantic_ai.BANNER_ENABLED = False
log = structlog.get_logger()

_TRIES = 2
"""For each model. Within a try, a provider's own client repeats a request that was turned down."""
_WINDOW_SHARE = 0.6
"""The rest of a model's window is for tool results and the answer."""
_PERMANENT = (
    exceptions.ModelRequestRejectedError,
    exceptions.ModelQuotaExceededError,
    exceptions.ContentFilterError,
    exceptions.UserError,
)


class NotSetUp(NoAnswer):
    """No model of the profile can be loaded. The text says why, for the operator."""


@dataclass(frozen=True, slots=True)
class Request:
    messages: Sequence[ModelMessage]
    tools: Sequence[Tool] = ()
    show: Callable[[str], None] = lambda text: None
    record: Callable[[str, str, int, int], None] = lambda *step: None
    may_be_empty: bool = False


class Models:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._loaded: dict[str, Model] = {}

    async def load(self, name: str) -> Model:
        """Raises `NotSetUp`. It runs in a thread, as a provider's library is slow to import."""
        if name not in self._loaded:
            try:
                self._loaded.setdefault(name, await asyncio.to_thread(infer_model, name))
            except Exception as error:  # Each provider's client has its own kind for a missing key.
                raise NotSetUp(f"{name}: {str(error).splitlines()[0]}") from error
        return self._loaded[name]

    async def of(self, profile: Profile) -> dict[str, Model]:
        """Its model and its fallback, as far as they load. Raises `NotSetUp` if neither does."""
        models = {}
        problem = NotSetUp(f"profile {profile.name} names no model, and BULKHEAD_MODEL is not set")
        for name in filter(None, [profile.model or self._settings.model, profile.fallback_model]):
            try:
                models[name] = await self.load(name)
            except NotSetUp as error:
                log.error("model cannot be loaded", profile=profile.name, reason=str(error))
                problem = error
        if not models:
            raise problem
        return models

    async def budget(self, profile: Profile) -> int:
        """The tokens that a prompt may have, whichever of the profile's models answers."""
        return min(self._budget(name, model) for name, model in (await self.of(profile)).items())

    async def respond(self, profile: Profile, request: Request) -> ModelResponse:
        """Raises `NoAnswer` once the model and its fallback have both been tried."""
        for name, model in (await self.of(profile)).items():
            for attempt in range(1, _TRIES + 1):
                try:
                    response = await self.ask(model, request)
                except Exception as error:  # A cut stream raises whatever its HTTP client does.
                    status = getattr(error, "status_code", None)
                    log.warning("model failed", model=name, status=status, exc_info=error)
                    request.record(name, type(error).__name__, 0, 0)
                    if isinstance(error, _PERMANENT) or attempt == _TRIES:
                        break
                    await asyncio.sleep(backoff(attempt) / 2)
                else:
                    usage = response.usage
                    request.record(name, "ok", usage.input_tokens, usage.output_tokens)
                    return response
        raise NoAnswer("every model failed")

    async def ask(self, model: Model, request: Request) -> ModelResponse:
        """One try. Raises `TimeoutError` if the model stalls."""
        parameters = ModelRequestParameters(function_tools=list(map(_definition, request.tools)))
        patience, clock, text = self._settings.stall_seconds, asyncio.get_running_loop().time, ""
        async with (
            asyncio.timeout(patience) as stall,
            model_request_stream(
                model,
                request.messages,
                model_settings={"cache": True},
                model_request_parameters=parameters,
            ) as stream,
        ):
            async for event in stream:
                stall.reschedule(clock() + patience)
                if more := _text_in(event):
                    text += more
                    request.show(text)
                if len(text) > limits.ANSWER_CHARACTERS:
                    break
            response = stream.get()
        if not (text.strip() or response.tool_calls or request.may_be_empty):
            raise exceptions.UnexpectedModelBehavior("the response was empty")
        return response

    def _budget(self, name: str, model: Model) -> int:
        if name in self._settings.model_tokens:
            return self._settings.model_tokens[name]
        ceiling = self._settings.context_tokens
        window = model.context_window
        return min(ceiling, int(window * _WINDOW_SHARE)) if window else ceiling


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

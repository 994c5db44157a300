"""Loads models by their pydantic-ai names, and asks one for a response, with bounded retries."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pydantic_ai
import structlog
from cachetools import LRUCache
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
from pydantic_ai.providers import Provider, infer_provider_class
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from bulkhead.gateway.agent import prices
from bulkhead.gateway.agent.meter import Meter, OverCap
from bulkhead.gateway.agent.protocol import NoAnswer, Tool
from bulkhead.gateway.base import limits
from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.base.tasks import backoff
from bulkhead.gateway.store.errors import StoreUnavailable
from bulkhead.gateway.store.spend import Charge
from bulkhead.routing.bindings import Profile

pydantic_ai.BANNER_ENABLED = False
log = structlog.get_logger()

_TRIES = 2
"""For each model. Within a try, a provider's own client repeats a request that was turned down."""
_WINDOW_SHARE = 0.6
"""The rest of a model's window is for tool results and the answer."""
_OWN_KEYS_KEPT = 256
_PERMANENT = (
    exceptions.ModelRequestRejectedError,
    exceptions.ModelQuotaExceededError,
    exceptions.ContentFilterError,
    exceptions.UserError,
)


class NotSetUp(NoAnswer):
    """No model of the profile can be loaded. The text says why, for the operator."""


class _Empty(exceptions.UnexpectedModelBehavior):
    """It may still be dear: a model can spend all its tokens on reasoning."""

    def __init__(self, response: ModelResponse) -> None:
        super().__init__("the response was empty")
        self.response = response


@dataclass(frozen=True, slots=True)
class Account:
    """Who pays for a call."""

    meter: Meter | None = None
    secrets: Mapping[str, str | None] = field(default_factory=dict, repr=False)
    """A compartment's. One named as `key_variable` says is used in place of the operator's key."""


OPERATOR = Account()


def key_variable(model: str) -> str:
    return f"{prices.provider_of(model).upper().replace('-', '_')}_API_KEY"


@dataclass(frozen=True, slots=True)
class Request:
    messages: Sequence[ModelMessage]
    tools: Sequence[Tool] = ()
    show: Callable[[str], None] = lambda text: None
    record: Callable[[str, str, int, int], None] = lambda *step: None
    may_be_empty: bool = False
    account: Account = OPERATOR
    max_tokens: int | None = None


class Models:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._loaded: dict[str, Model] = {}
        self._with_own_key = LRUCache[tuple[str, str], Model](_OWN_KEYS_KEPT)

    async def load(self, name: str) -> Model:
        """Raises `NotSetUp`. It runs in a thread, as a provider's library is slow to import."""
        if name not in self._loaded:
            try:
                self._loaded.setdefault(name, await asyncio.to_thread(infer_model, name))
            except Exception as error:  # Each provider's client has its own kind for a missing key.
                raise NotSetUp(f"{name}: {str(error).splitlines()[0]}") from error
        return self._loaded[name]

    async def of(self, profile: Profile, account: Account = OPERATOR) -> dict[str, Model]:
        """Its model and its fallback, as far as they load. Raises `NotSetUp` if neither does."""
        models = {}
        problem = NotSetUp(f"profile {profile.name} names no model, and BULKHEAD_MODEL is not set")
        for name in filter(None, [profile.model or self._settings.model, profile.fallback_model]):
            try:
                models[name] = await self._load_for(name, account)
            except NotSetUp as error:
                log.error("model cannot be loaded", profile=profile.name, reason=str(error))
                problem = error
        if not models:
            raise problem
        return models

    async def budget(self, profile: Profile, account: Account = OPERATOR) -> int:
        """The tokens that a prompt may have, whichever of the profile's models answers."""
        models = await self.of(profile, account)
        return min(self._budget(name, model) for name, model in models.items())

    async def respond(self, profile: Profile, request: Request) -> ModelResponse:
        """Raises `NoAnswer` once the model and its fallback have both been tried."""
        for name, model in (await self.of(profile, request.account)).items():
            for attempt in range(1, _TRIES + 1):
                try:
                    response = await self._ask_metered(name, model, request)
                except (OverCap, StoreUnavailable):
                    raise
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
        settings = ModelSettings(cache=True)
        if request.max_tokens:
            settings["max_tokens"] = request.max_tokens
        patience, clock, text = self._settings.stall_seconds, asyncio.get_running_loop().time, ""
        async with (
            asyncio.timeout(patience) as stall,
            model_request_stream(
                model,
                request.messages,
                model_settings=settings,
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
            raise _Empty(response)
        return response

    async def _ask_metered(self, name: str, model: Model, request: Request) -> ModelResponse:
        meter, reservation, written = request.account.meter, None, ""
        if meter is None:
            return await self.ask(model, request)
        messages, tools, most = request.messages, request.tools, None
        if await meter.is_capped():
            most = self._settings.answer_tokens
            reservation = await meter.reserve(prices.dearest(name, messages, tools, most).amount)

        def show(text: str) -> None:
            nonlocal written
            written = text
            request.show(text)

        def charge(response: ModelResponse | None) -> Charge:
            if response and response.usage.input_tokens:
                return prices.charge_for(name, response.usage)
            calls = [call.args_as_json_str() for call in response.tool_calls] if response else []
            output = "".join([written, *calls])
            return prices.charge_for(name, prices.estimate(messages, tools, output))

        try:
            response = await self.ask(model, replace(request, show=show, max_tokens=most))
        except _Empty as empty:
            await meter.settle(reservation, charge(empty.response))
            raise
        except BaseException as error:
            # A request that was turned down costs nothing. One that was cut off is still billed.
            billed = written or not isinstance(error, exceptions.ModelAPIError)
            await meter.settle(reservation, *[charge(None)] if billed else [])
            raise
        await meter.settle(reservation, charge(response))
        return response

    async def _load_for(self, name: str, account: Account) -> Model:
        variable = key_variable(name)
        if variable not in account.secrets:
            return await self.load(name)
        key = account.secrets[variable]
        if key is None:
            raise NotSetUp(f"{name}: the compartment's {variable} cannot be decrypted")
        if (model := self._with_own_key.get((name, key))) is None:
            try:
                model = await asyncio.to_thread(_with_key, name, key)
            except Exception as error:  # Its text might quote the key.
                raise NotSetUp(f"{name}, with its own key: {type(error).__name__}") from None
            self._with_own_key[name, key] = model
        return model

    def _budget(self, name: str, model: Model) -> int:
        if name in self._settings.model_tokens:
            return self._settings.model_tokens[name]
        ceiling = self._settings.context_tokens
        window = model.context_window
        return min(ceiling, int(window * _WINDOW_SHARE)) if window else ceiling


def _with_key(name: str, key: str) -> Model:
    def provider(kind: str) -> Provider[Any]:
        return infer_provider_class(kind)(api_key=key)  # type: ignore[call-arg]

    return infer_model(name, provider)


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

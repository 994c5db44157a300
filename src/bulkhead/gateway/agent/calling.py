"""One call to one model, and what it is charged."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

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
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from bulkhead.gateway.agent import prices
from bulkhead.gateway.agent.meter import Meter
from bulkhead.gateway.agent.protocol import Tool
from bulkhead.gateway.base import limits
from bulkhead.gateway.base.metrics import Work
from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.store.spend import Charge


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


async def ask(settings: Settings, model: Model, request: Request) -> ModelResponse:
    """One try. Raises `TimeoutError` if the model stalls."""
    parameters = ModelRequestParameters(function_tools=list(map(_definition, request.tools)))
    options = ModelSettings(cache=True)
    if request.max_tokens:
        options["max_tokens"] = request.max_tokens
    patience, clock, text = settings.stall_seconds, asyncio.get_running_loop().time, ""
    async with (
        asyncio.timeout(patience) as stall,
        model_request_stream(
            model,
            request.messages,
            model_settings=options,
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


async def ask_metered(
    settings: Settings, name: str, model: Model, request: Request
) -> ModelResponse:
    meter, reservation, written = request.account.meter, None, ""
    if meter is None:
        return await ask(settings, model, request)
    messages, tools, most = request.messages, request.tools, None
    if key_variable(name) in request.account.secrets:
        await meter.note_own_key(key_variable(name), name)
    if await meter.is_capped():
        most = settings.answer_tokens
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
        response = await _ask_watched(
            meter, name, model, replace(request, show=show, max_tokens=most)
        )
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


async def _ask_watched(meter: Meter, name: str, model: Model, request: Request) -> ModelResponse:
    details = {"bulkhead.trace": meter.trace, "gen_ai.request.model": name}
    with meter.monitor.watching(Work.MODEL_CALL, details) as span:
        response = await ask(meter.settings, model, request)
        span.outcome = "ok"
        span.details["gen_ai.usage.input_tokens"] = response.usage.input_tokens
        span.details["gen_ai.usage.output_tokens"] = response.usage.output_tokens
        return response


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

"""One call to one model, and what it is charged."""

import time
from dataclasses import replace

from bulkhead.gateway.base.metrics import Work
from bulkhead.gateway.engine.agent.model import Model
from bulkhead.gateway.engine.agent.request import Request, Response, UnusableResponse
from bulkhead.gateway.engine.agent.sizes import size_of
from bulkhead.gateway.engine.agent.windows import Windows
from bulkhead.gateway.services.spend import prices
from bulkhead.gateway.services.spend.meter import Meter
from bulkhead.gateway.services.spend.queries import Charge

_REASONED_TOKENS_A_SECOND = 50


async def ask_metered(model: Model, request: Request, windows: Windows) -> Response:
    meter, name = request.payer.meter, model.name
    if meter is None:
        return await model.ask(request)
    reservation, most, written = None, None, ""
    if model.has_compartments_key and (secret := request.payer.key_name(name)):
        await meter.note_own_key(secret, name)
    if await meter.is_capped():
        size = size_of(request)
        most = windows.longest_answer(model, size.tokens)
        reservation = await meter.reserve(prices.dearest(name, size, most).amount)
    began = time.monotonic()

    def show(text: str) -> None:
        nonlocal written
        written = text
        request.show(text)

    def charge(response: Response | None) -> Charge:
        if response and response.usage.input_tokens:
            return prices.charge_for(name, response.usage)
        calls = [call.written for call in response.calls] if response else []
        # Reasoning is billed but may not be sent, so time is all that there is to go by.
        reasoned = int((time.monotonic() - began) * _REASONED_TOKENS_A_SECOND)
        reasoned = min(reasoned, most or reasoned) if model.reasons else 0
        return prices.estimate(name, size_of(request), "".join([written, *calls]), reasoned)

    try:
        response = await _ask_watched(meter, model, replace(request, show=show, max_tokens=most))
    except UnusableResponse as unusable:
        await meter.settle(reservation, charge(unusable.response))
        raise
    except BaseException as error:
        # A request that was turned down costs nothing. One that was cut off is still billed.
        billed = written or not model.turned_down(error)
        await meter.settle(reservation, *[charge(None)] if billed else [])
        raise
    settle = meter.settle if response.calls else meter.settle_last
    await settle(reservation, charge(response))
    return response


async def _ask_watched(meter: Meter, model: Model, request: Request) -> Response:
    details = {"bulkhead.trace": meter.trace, "gen_ai.request.model": model.name}
    with meter.monitor.watching(Work.MODEL_CALL, details) as span:
        response = await model.ask(request)
        span.outcome = "ok"
        span.details["gen_ai.usage.input_tokens"] = response.usage.input_tokens
        span.details["gen_ai.usage.output_tokens"] = response.usage.output_tokens
        return response

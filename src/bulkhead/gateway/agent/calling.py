"""One call to one model, and what it is charged."""

from dataclasses import replace
from typing import TYPE_CHECKING

from bulkhead.gateway.agent import prices
from bulkhead.gateway.agent.meter import Meter
from bulkhead.gateway.agent.request import EmptyResponse, Request, Response, key_variable
from bulkhead.gateway.base.metrics import Work
from bulkhead.gateway.store.spend import Charge

if TYPE_CHECKING:
    from bulkhead.gateway.agent.library.model import Model


async def ask_metered(model: "Model", request: Request) -> Response:
    meter, name = request.account.meter, model.name
    if meter is None:
        return await model.ask(request)
    reservation, most, written = None, None, ""
    if key_variable(name) in request.account.secrets:
        await meter.note_own_key(key_variable(name), name)
    if await meter.is_capped():
        most = meter.settings.answer_tokens
        reservation = await meter.reserve(prices.dearest(name, model.size_of(request), most).amount)

    def show(text: str) -> None:
        nonlocal written
        written = text
        request.show(text)

    def charge(response: Response | None) -> Charge:
        if response and response.usage.input_tokens:
            return prices.charge_for(name, response.usage)
        calls = [call.written for call in response.calls] if response else []
        return prices.estimate(name, model.size_of(request), "".join([written, *calls]))

    try:
        response = await _ask_watched(meter, model, replace(request, show=show, max_tokens=most))
    except EmptyResponse as empty:
        await meter.settle(reservation, charge(empty.response))
        raise
    except BaseException as error:
        # A request that was turned down costs nothing. One that was cut off is still billed.
        billed = written or not model.turned_down(error)
        await meter.settle(reservation, *[charge(None)] if billed else [])
        raise
    await meter.settle(reservation, charge(response))
    return response


async def _ask_watched(meter: Meter, model: "Model", request: Request) -> Response:
    details = {"bulkhead.trace": meter.trace, "gen_ai.request.model": model.name}
    with meter.monitor.watching(Work.MODEL_CALL, details) as span:
        response = await model.ask(request)
        span.outcome = "ok"
        span.details["gen_ai.usage.input_tokens"] = response.usage.input_tokens
        span.details["gen_ai.usage.output_tokens"] = response.usage.output_tokens
        return response

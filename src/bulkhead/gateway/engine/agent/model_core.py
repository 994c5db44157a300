"""The built-in agent core: a model, and the loop that runs the tools it calls."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from bulkhead.gateway.base import limits
from bulkhead.gateway.base.refusal import NoAnswer
from bulkhead.gateway.engine.agent.fitting import fitted
from bulkhead.gateway.engine.agent.models import MayRefuseImages, Models
from bulkhead.gateway.engine.agent.protocol import AwaitsApproval, TooManySteps, Turn
from bulkhead.gateway.engine.agent.request import Payer, Request, Round, ToolCall
from bulkhead.gateway.engine.agent.together import side_by_side
from bulkhead.gateway.services.prompt.entries import Entry
from bulkhead.gateway.services.prompt.quoting import labelled
from bulkhead.routing.scope import Scope

_CUT_SHORT = "\n\n*The model reached its length limit here.*"
_RESULTS_SHARE = 0.5
"""What a turn's tool results may add to its prompt, as a share of the budget."""
_NO_IMAGES = "\n\n*The model would not take images, so I answered without them.*"
_CALL_WAS_CUT = (
    "This call was not made: you reached your length limit while you wrote its arguments. "
    "The same call would be cut again. Write shorter arguments, or use several smaller calls."
)
_MOST_CUT_CALLS = 3
_ADDED = "While you worked, the same person added this. Carry on, and answer both at once"


class ModelCore:
    def __init__(self, models: Models, payer: Payer, budget: int) -> None:
        self._budget = budget
        self._models = models
        self._payer = payer

    async def answer(self, scope: Scope, turn: Turn) -> str:
        profile, ending = scope.profile, ""
        is_resumed = turn.entries[-1].role == "tool"
        request = Request(
            turn.instructions,
            [*turn.entries, *await _added(turn)] if is_resumed else turn.entries,
            turn.tools,
            show=turn.show,
            record=turn.record_model_call,
            payer=self._payer,
        )
        try:
            response = await self._models.respond(profile, request)
        except MayRefuseImages:
            # Few servers say beforehand whether their model can see.
            if not any(entry.images for entry in turn.entries):
                raise
            request = replace(request, entries=list(map(_without_images, request.entries)))
            response = await self._models.respond(profile, request)
            message = next(entry for entry in reversed(turn.entries) if entry.role == "user")
            ending = _NO_IMAGES if message.images else ""
        rounds: list[Round] = []
        while response.calls:
            if len(rounds) + 1 >= limits.STEPS_IN_A_TURN:
                raise TooManySteps("too many steps")
            responses = [*(each.response for each in rounds), response]
            if sum(each.is_cut_short for each in responses) >= _MOST_CUT_CALLS:
                raise NoAnswer("the model's length limit kept cutting its tool calls")
            results = await _run_all(turn, response.calls)
            rounds.append(Round(response, results, await _added(turn)))
            shown = fitted(rounds, int(self._budget * _RESULTS_SHARE))
            response = await self._models.respond(profile, replace(request, rounds=shown))
        if response.is_cut_short:
            ending += _CUT_SHORT
        return response.text + ending


async def _added(turn: Turn) -> list[Entry]:
    texts = await turn.new_messages()
    return [Entry("user", labelled(_ADDED, "\n\n".join(texts)))] if texts else []


def _without_images(entry: Entry) -> Entry:
    if not entry.images:
        return entry
    return replace(entry, text=f"{entry.text}\n[You cannot see its images.]", images=())


async def _run_all(turn: Turn, calls: Sequence[ToolCall]) -> list[str]:
    """Calls that come together are independent, so none waits for another's approval."""
    results: list[str] = []
    # Consults are slow and run side by side. Other calls keep their order, as effects may need it.
    for are_consults, group in groupby(calls, key=lambda call: call.name == "consult"):
        batch = list(group)
        for together in [batch] if are_consults else [[call] for call in batch]:
            results += await side_by_side([_run(turn, call) for call in together])
    if len(results) < len(calls):
        raise AwaitsApproval
    return results


async def _run(turn: Turn, call: ToolCall) -> str:
    if call.is_cut:
        return _CALL_WAS_CUT
    if call.arguments is None:
        return "The arguments must be one JSON object."
    return await turn.use_tool(call.name, call.arguments)

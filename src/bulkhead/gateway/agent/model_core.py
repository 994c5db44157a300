"""The built-in agent core: a model, and the loop that runs the tools it calls."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from pydantic_ai.messages import (
    BinaryContent,
    ModelMessage,
    ModelRequest,
    ModelResponse,
    SystemPromptPart,
    TextPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)

from bulkhead.gateway.agent.calling import Account, Request
from bulkhead.gateway.agent.fitting import fitted
from bulkhead.gateway.agent.meter import OverCap
from bulkhead.gateway.agent.models import Models
from bulkhead.gateway.agent.protocol import AwaitsApproval, NoAnswer, TooManySteps, Turn
from bulkhead.gateway.agent.together import side_by_side
from bulkhead.gateway.base import limits
from bulkhead.gateway.memory.entries import Entry
from bulkhead.routing.scope import Scope

_CUT_SHORT = "\n\n*The model reached its length limit here.*"
_RESULTS_SHARE = 0.5
"""What a turn's tool results may add to its prompt, as a share of the budget."""
_NO_IMAGES = "\n\n*The model would not take images, so I answered without them.*"


class ModelCore:
    def __init__(self, models: Models, account: Account, budget: int) -> None:
        self._budget = budget
        self._models = models
        self._account = account

    async def answer(self, scope: Scope, turn: Turn) -> str:
        messages, ending = prompt(turn.instructions, turn.entries), ""
        try:
            response = await self._respond(scope, turn, messages)
        except NoAnswer as error:
            # Few servers say beforehand whether their model can see.
            if isinstance(error, OverCap) or not any(entry.images for entry in turn.entries):
                raise
            messages = prompt(turn.instructions, list(map(_without_images, turn.entries)))
            response = await self._respond(scope, turn, messages)
            message = next(entry for entry in reversed(turn.entries) if entry.role == "user")
            ending = _NO_IMAGES if message.images else ""
        steps: list[ModelMessage] = []
        while response.tool_calls:
            if len(steps) // 2 + 1 >= limits.STEPS_IN_A_TURN:
                raise TooManySteps("too many steps")
            steps += [response, ModelRequest(await _run_all(turn, response.tool_calls))]
            room = int(self._budget * _RESULTS_SHARE)
            response = await self._respond(scope, turn, messages + fitted(steps, room))
        if response.finish_reason == "length":
            ending += _CUT_SHORT
        return (response.text or "") + ending

    async def _respond(
        self, scope: Scope, turn: Turn, messages: list[ModelMessage]
    ) -> ModelResponse:
        request = Request(
            messages, turn.tools, turn.show, turn.record_model_call, account=self._account
        )
        return await self._models.respond(scope.profile, request)


def prompt(instructions: str, entries: Sequence[Entry]) -> list[ModelMessage]:
    messages: list[ModelMessage] = [ModelRequest([SystemPromptPart(instructions)])]
    for number, entry in enumerate(entries):
        if entry.role == "assistant":
            messages.append(ModelResponse([TextPart(entry.text)]))
        elif entry.role == "tool":
            call = ToolCallPart(entry.tool, dict(entry.arguments), f"call{number:05}")
            result = ToolReturnPart(entry.tool, entry.text, call.tool_call_id)
            messages += [ModelResponse([call]), ModelRequest([result])]
        else:
            images = [BinaryContent(i.content, media_type=i.media_type) for i in entry.images]
            said = UserPromptPart([entry.text, *images]) if images else UserPromptPart(entry.text)
            messages.append(ModelRequest([said]))
    return messages


def arguments_of(call: ToolCallPart) -> dict[str, Any] | None:
    """`None` if the model wrote something other than a JSON object."""
    try:
        return call.args_as_dict(raise_if_invalid=True)
    except (ValueError, AssertionError):  # The second is for JSON that is no object.
        return None


def _without_images(entry: Entry) -> Entry:
    if not entry.images:
        return entry
    return replace(entry, text=f"{entry.text}\n[You cannot see its images.]", images=())


async def _run_all(turn: Turn, calls: Sequence[ToolCallPart]) -> list[ToolReturnPart]:
    """Calls that come together are independent, so none waits for another's approval."""
    results: list[ToolReturnPart] = []
    # Consults are slow and run side by side. Other calls keep their order, as effects may need it.
    for are_consults, group in groupby(calls, key=lambda call: call.tool_name == "consult"):
        batch = list(group)
        for together in [batch] if are_consults else [[call] for call in batch]:
            results += await side_by_side([_run(turn, call) for call in together])
    if len(results) < len(calls):
        raise AwaitsApproval
    return results


async def _run(turn: Turn, call: ToolCallPart) -> ToolReturnPart:
    arguments = arguments_of(call)
    if arguments is None:
        result = "The arguments must be one JSON object."
    else:
        result = await turn.use_tool(call.tool_name, arguments)
    return ToolReturnPart(call.tool_name, result, call.tool_call_id)

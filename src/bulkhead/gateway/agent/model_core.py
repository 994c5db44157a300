"""The built-in agent core: a model, and the loop that runs the tools it calls."""

from collections.abc import Sequence
from typing import Any

from pydantic_ai.messages import (
    ModelMessage,
    ModelRequest,
    ModelResponse,
    SystemPromptPart,
    TextPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)

from bulkhead.gateway.agent.models import Models, Request
from bulkhead.gateway.agent.protocol import TooManySteps, Turn
from bulkhead.gateway.base import limits
from bulkhead.gateway.memory.entries import Entry
from bulkhead.routing.scope import Scope

_CUT_SHORT = "\n\n*The model reached its length limit here.*"


class ModelCore:
    def __init__(self, models: Models) -> None:
        self._models = models

    async def answer(self, scope: Scope, turn: Turn) -> str:
        messages = prompt(turn.instructions, turn.entries)
        for _ in range(limits.STEPS_IN_A_TURN):
            request = Request(messages, turn.tools, turn.show, turn.record_model_call)
            response = await self._models.respond(scope.profile, request)
            if not response.tool_calls:
                ending = _CUT_SHORT if response.finish_reason == "length" else ""
                return (response.text or "") + ending
            results = [await _run(turn, call) for call in response.tool_calls]
            messages += [response, ModelRequest(results)]
        raise TooManySteps("too many steps")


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
            messages.append(ModelRequest([UserPromptPart(entry.text)]))
    return messages


def arguments_of(call: ToolCallPart) -> dict[str, Any] | None:
    """`None` if the model wrote something other than a JSON object."""
    try:
        return call.args_as_dict(raise_if_invalid=True)
    except (ValueError, AssertionError):  # The second is for JSON that is no object.
        return None


async def _run(turn: Turn, call: ToolCallPart) -> ToolReturnPart:
    arguments = arguments_of(call)
    if arguments is None:
        result = "The arguments must be one JSON object."
    else:
        result = await turn.use_tool(call.tool_name, arguments)
    return ToolReturnPart(call.tool_name, result, call.tool_call_id)

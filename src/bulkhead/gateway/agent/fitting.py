"""Keeps a turn's tool results from outgrowing the model's window, however many there are."""

from dataclasses import replace

from pydantic_ai.messages import ModelMessage, ModelRequest, ToolReturnPart

from bulkhead.gateway.memory.entries import as_json, start_of, tokens

_CUT = "\n[Cut, for lack of room. If you need the rest, ask for it alone.]"
_KEPT_TOKENS = 40


def fitted(steps: list[ModelMessage], allowance: int) -> list[ModelMessage]:
    """The newest results have the room, and older ones shrink. So a model can page on and on."""
    kept: list[ModelMessage] = []
    for message in reversed(steps):
        if isinstance(message, ModelRequest):
            results = [part for part in message.parts if isinstance(part, ToolReturnPart)]
            if _cost(results) > allowance:
                share = max(allowance // len(results), _KEPT_TOKENS)
                results = [_cut(result, share) for result in results]
            allowance -= _cost(results)
            message = ModelRequest(results)
        kept.append(message)
    return kept[::-1]


def _cost(results: list[ToolReturnPart]) -> int:
    return sum(tokens(as_json(result.content)) for result in results)


def _cut(result: ToolReturnPart, allowance: int) -> ToolReturnPart:
    start = start_of(str(result.content), allowance)
    return result if start == result.content else replace(result, content=start + _CUT)

"""Turns our requests into pydantic-ai's messages, and its responses into ours."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pydantic_ai.messages import (
    BinaryContent,
    CachePoint,
    ModelMessage,
    ModelRequest,
    ModelResponse,
    SystemPromptPart,
    TextPart,
    ToolCallPart,
    ToolReturnPart,
    UserContent,
    UserPromptPart,
)

from bulkhead.gateway.engine.agent.alternating import STILL_WORKING, in_turns
from bulkhead.gateway.engine.agent.request import Request, Response, Round, ToolCall
from bulkhead.gateway.services.prompt.entries import Entry


def messages_of(request: Request, *, marks_cache: bool = False) -> list[ModelMessage]:
    marked = _stable_ends(request.entries) if marks_cache else []
    messages: list[ModelMessage] = [ModelRequest([SystemPromptPart(request.instructions)])]
    for number, entries in enumerate(in_turns(request.entries)):
        if entries[0].role == "assistant":
            messages.append(ModelResponse([TextPart("\n\n".join(e.text for e in entries))]))
        elif entries[0].role == "tool":
            messages += _rebuilt_call(entries[0], f"call{number:05}")
        else:
            messages.append(ModelRequest([_user_part(entries, marked)]))
    for each in request.rounds:
        messages += _exchange(each)
    return messages


def response_from(original: ModelResponse) -> Response:
    calls = [
        ToolCall(call.tool_call_id, call.tool_name, call.args_as_json_str(), _arguments_of(call))
        for call in original.tool_calls
    ]
    is_cut_short = original.finish_reason == "length"
    if is_cut_short and calls:
        # Even if it parses: arguments that were never begun look like none at all.
        calls[-1] = replace(calls[-1], arguments=None, is_cut=True)
        original.tool_calls[-1].args = {}  # A server may refuse half a JSON object.
    return Response(
        text=original.text or "",
        calls=calls,
        usage=original.usage,
        is_cut_short=is_cut_short,
        reasoning=original.thinking or "",
        original=original,
    )


def _stable_ends(entries: Sequence[Entry]) -> list[Entry]:
    """The memories, and the last message that was answered. The next prompt has both again."""
    answers = [n for n, entry in enumerate(entries) if entry.role == "assistant"]
    history = entries[: answers[-1]] if answers else []
    memories = [entry for entry in entries[:1] if entry.role == "data"]
    return memories + [entry for entry in history if entry.role == "user"][-1:]


def _user_part(entries: Sequence[Entry], marked: Sequence[Entry]) -> UserPromptPart:
    content: list[UserContent] = []
    for entry in entries:
        if content and isinstance(content[-1], str):
            content[-1] += f"\n\n{entry.text}"
        else:
            content.append(entry.text)
        content += [BinaryContent(i.content, media_type=i.media_type) for i in entry.images]
        if any(entry is each for each in marked):
            content.append(CachePoint())
    match content:
        case [str(text)]:  # Not every server takes a list.
            return UserPromptPart(text)
    return UserPromptPart(content)


def _rebuilt_call(entry: Entry, call_id: str) -> list[ModelMessage]:
    call = ToolCallPart(entry.tool, dict(entry.arguments), call_id)
    return [ModelResponse([call]), ModelRequest([ToolReturnPart(entry.tool, entry.text, call_id)])]


def _exchange(done: Round) -> list[ModelMessage]:
    original = done.response.original
    if not isinstance(original, ModelResponse):
        original = _said_elsewhere(done.response)
    results = [
        ToolReturnPart(call.tool_name, result, call.tool_call_id)
        for call, result in zip(original.tool_calls, done.results, strict=True)
    ]
    messages: list[ModelMessage] = [original, ModelRequest(results)]
    if done.added:
        added = _user_part(done.added, marked=())
        messages += [ModelResponse([TextPart(STILL_WORKING)]), ModelRequest([added])]
    return messages


def _said_elsewhere(response: Response) -> ModelResponse:
    """By a model with the other client, to which this one is the fallback or the first choice."""
    texts = [TextPart(response.text)] if response.text.strip() else []
    calls = [ToolCallPart(call.name, call.arguments or {}, call.id) for call in response.calls]
    return ModelResponse([*texts, *calls])


def _arguments_of(call: ToolCallPart) -> dict[str, Any] | None:
    try:
        return call.args_as_dict(raise_if_invalid=True)
    except (ValueError, AssertionError):  # The second is for JSON that is no object.
        return None

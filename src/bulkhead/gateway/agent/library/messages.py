"""Turns our requests into pydantic-ai's messages, and its responses into ours."""

from collections.abc import Sequence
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

from bulkhead.gateway.agent.prices import Size
from bulkhead.gateway.agent.protocol import tools_as_text
from bulkhead.gateway.agent.request import Request, Response, Round, ToolCall
from bulkhead.gateway.memory.entries import Entry


def messages_of(request: Request) -> list[ModelMessage]:
    messages = prompt(request.instructions, request.entries)
    for each in request.rounds:
        messages += _exchange(each)
    return messages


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


def response_from(original: ModelResponse) -> Response:
    return Response(
        text=original.text or "",
        calls=[
            ToolCall(call.tool_name, call.args_as_json_str(), _arguments_of(call))
            for call in original.tool_calls
        ],
        usage=original.usage,
        is_cut_short=original.finish_reason == "length",
        original=original,
    )


def size_of(request: Request) -> Size:
    texts, images = [tools_as_text(request.tools)], 0
    for part in (part for message in messages_of(request) for part in message.parts):
        content = getattr(part, "content", None) or getattr(part, "args", "")
        for item in content if isinstance(content, list) else [content]:
            if isinstance(item, BinaryContent):
                images += 1
            else:
                texts.append(str(item))
    return Size.of(texts, images)


def _exchange(done: Round) -> list[ModelMessage]:
    original = done.response.original
    assert isinstance(original, ModelResponse)
    results = [
        ToolReturnPart(call.tool_name, result, call.tool_call_id)
        for call, result in zip(original.tool_calls, done.results, strict=True)
    ]
    return [original, ModelRequest(results)]


def _arguments_of(call: ToolCallPart) -> dict[str, Any] | None:
    try:
        return call.args_as_dict(raise_if_invalid=True)
    except (ValueError, AssertionError):  # The second is for JSON that is no object.
        return None

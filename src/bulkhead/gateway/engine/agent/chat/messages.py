"""Turns our requests into the messages of Chat Completions."""

import base64
import json
from collections.abc import Mapping, Sequence
from typing import Any

from bulkhead.gateway.engine.agent.alternating import STILL_WORKING, in_turns
from bulkhead.gateway.engine.agent.request import Request, Round
from bulkhead.gateway.services.prompt.entries import Entry

Message = dict[str, Any]

REASONING_FIELDS = ("reasoning", "reasoning_content")
_STAND_IN_SIGNATURE = {"google": {"thought_signature": "skip_thought_signature_validator"}}
"""What Google says to send with a call whose own signature is not at hand."""


def messages_of(request: Request, model: str) -> list[Message]:
    """The `model`'s name tells whether its maker's own API needs anything more."""
    messages: list[Message] = [{"role": "system", "content": request.instructions}]
    for number, entries in enumerate(in_turns(request.entries)):
        if entries[0].role == "assistant":
            text = "\n\n".join(entry.text for entry in entries)
            messages.append({"role": "assistant", "content": text})
        elif entries[0].role == "tool":
            messages += _rebuilt_call(entries[0], f"call{number:05}")
        else:
            messages.append(_user_message(entries))
    for each in request.rounds:
        messages += _exchange(each)
    calling = [message for message in messages if "tool_calls" in message]
    _fill_in_reasoning(calling, always=model.startswith("deepseek-"))
    if "gemini" in model:
        _fill_in_signatures(calling)
    return messages


def call_of(call_id: str, name: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
    # With no escapes, in which a control token could hide, but for half a surrogate pair.
    written = json.dumps(dict(arguments), ensure_ascii=False).encode(errors="backslashreplace")
    function = {"name": name, "arguments": written.decode()}
    return {"id": call_id, "type": "function", "function": function}


def _user_message(entries: Sequence[Entry]) -> Message:
    parts: list[dict[str, Any]] = []
    for entry in entries:
        if parts and parts[-1]["type"] == "text":
            parts[-1]["text"] += f"\n\n{entry.text}"
        else:
            parts.append({"type": "text", "text": entry.text})
        for image in entry.images:
            url = f"data:{image.media_type};base64,{base64.b64encode(image.content).decode()}"
            parts.append({"type": "image_url", "image_url": {"url": url}})
    # Not every server takes a list.
    return {"role": "user", "content": parts if len(parts) > 1 else parts[0]["text"]}


def _rebuilt_call(entry: Entry, call_id: str) -> list[Message]:
    call = call_of(call_id, entry.tool, entry.arguments)
    return [
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": call_id, "content": entry.text},
    ]


def _exchange(done: Round) -> list[Message]:
    said = done.response.original
    if not isinstance(said, dict):
        said = _said_elsewhere(done)
    messages = [dict(said)]
    for call, result in zip(said["tool_calls"], done.results, strict=True):
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
    if done.added:
        messages += [{"role": "assistant", "content": STILL_WORKING}, _user_message(done.added)]
    return messages


def _said_elsewhere(done: Round) -> Message:
    """By a model with the other client, to which this one is the fallback or the first choice."""
    calls = [call_of(call.id, call.name, call.arguments or {}) for call in done.response.calls]
    return {"role": "assistant", "content": done.response.text or None, "tool_calls": calls}


def _fill_in_reasoning(calling: list[Message], *, always: bool) -> None:
    """A server that wants its reasoning back refuses a call that lacks the field."""
    fields = {name for name in REASONING_FIELDS for message in calling if name in message}
    for name in {"reasoning_content"} if always else fields:
        for message in calling:
            message.setdefault(name, "")


def _fill_in_signatures(calling: list[Message]) -> None:
    """Gemini signs the first call of each response, and refuses one that is not signed."""
    for message in calling:
        first, *others = message["tool_calls"]
        message["tool_calls"] = [{"extra_content": _STAND_IN_SIGNATURE, **first}, *others]

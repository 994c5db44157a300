"""Puts a response together from its chunks. Servers differ in what they leave out."""

import json
import secrets
from dataclasses import dataclass, field, replace
from typing import Any

from bulkhead.gateway.engine.agent.chat.control_tokens import restored
from bulkhead.gateway.engine.agent.chat.messages import REASONING_FIELDS, Message, call_of
from bulkhead.gateway.engine.agent.model import Streamed
from bulkhead.gateway.engine.agent.request import Response, ToolCall
from bulkhead.gateway.services.spend.prices import Tokens

_THINKING_STARTS, _THINKING_ENDS = "<think>", "</think>"


@dataclass(slots=True)
class _Call:
    index: int | None
    id: str
    name: str = ""
    written: str = ""
    extras: dict[str, Any] = field(default_factory=dict)
    """Gemini's signature, which must go back with the call."""


class Reader:
    def __init__(self) -> None:
        self._content = ""
        self._reasoning: dict[str, str] = {}
        """By the field in which it came, and in which it goes back."""
        self._calls: list[_Call] = []
        self._usage: dict[str, Any] = {}
        self._finish_reason: str | None = None
        self._has_refused = False

    @property
    def text(self) -> str:
        """So far. It is read at each chunk, so nothing here may search all of a long answer."""
        start = self._content.lstrip()
        if start.startswith(_THINKING_STARTS):
            return start.partition(_THINKING_ENDS)[2].lstrip()
        if _THINKING_STARTS.startswith(start) and not self._finish_reason:
            return ""
        return self._content.lstrip("\n")

    def take(self, chunk: Any) -> bool:
        """Whether it shows the model at work. An empty one may only keep the connection open."""
        self._usage = chunk.get("usage") or self._usage
        choice = (chunk.get("choices") or [{}])[0]
        self._finish_reason = choice.get("finish_reason") or self._finish_reason
        delta = choice.get("delta") or {}
        self._has_refused |= bool(delta.get("refusal"))
        self._content += _text_in(delta.get("content"))
        for name in REASONING_FIELDS:
            if (thought := delta.get(name)) and isinstance(thought, str):
                self._reasoning[name] = self._reasoning.get(name, "") + thought
                break  # Some servers send it under both names.
        for piece in delta.get("tool_calls") or ():
            self._add_to_call(piece)
        return any(delta.get(name) for name in ("content", "tool_calls", *REASONING_FIELDS))

    def result(self) -> Streamed:
        named = [call for call in self._calls if call.name]
        calls = [_finished(call) for call in named]
        is_cut_short = self._finish_reason == "length"
        if is_cut_short and calls:
            # Even if it parses: arguments that were never begun look like none at all.
            calls[-1] = replace(calls[-1], arguments=None, is_cut=True)
        said: Message = {"role": "assistant", "content": self._content or None, **self._reasoning}
        said["tool_calls"] = [
            _sent_back(call) | begun.extras for call, begun in zip(calls, named, strict=True)
        ]
        text, usage = restored(self.text), _tokens_in(self._usage)
        in_tags = self._content.removesuffix(self.text).strip()
        reasoning = "".join(self._reasoning.values()) + in_tags
        return Streamed(
            response=Response(
                text=text,
                calls=calls,
                usage=usage,
                is_cut_short=is_cut_short,
                reasoning=reasoning,
                original=said,
            ),
            has_finished=self._finish_reason not in (None, "error"),
            is_filtered=self._has_refused or self._finish_reason == "content_filter",
            has_reasoned=bool(reasoning or usage.output_reasoning_tokens),
        )

    def _add_to_call(self, piece: dict[str, Any]) -> None:
        function = piece.get("function") or {}
        index, call_id, name = piece.get("index"), piece.get("id") or "", function.get("name")
        call = next((each for each in reversed(self._calls) if index in (each.index, None)), None)
        # Some servers give every call the same index, or none.
        if call is None or (name and call.name and (index is None or call_id not in ("", call.id))):
            call = _Call(index, call_id)
            self._calls.append(call)
        call.id = call.id or call_id
        if name and name != call.name:
            call.name += name
        arguments = function.get("arguments") or ""
        call.written += arguments if isinstance(arguments, str) else json.dumps(arguments)
        if extra := piece.get("extra_content"):
            call.extras["extra_content"] = extra


def _text_in(content: Any) -> str:
    """Mistral's reasoning models send a list of parts."""
    if isinstance(content, list):
        return "".join(part if isinstance(part, str) else part.get("text", "") for part in content)
    return content or ""


def _finished(call: _Call) -> ToolCall:
    written = call.written or "{}"
    try:
        without_escapes = json.dumps(json.loads(written), ensure_ascii=False)
        parsed = json.loads(restored(without_escapes))
    except (ValueError, RecursionError):
        parsed = None
    arguments = parsed if isinstance(parsed, dict) else None
    return ToolCall(call.id or f"call_{secrets.token_hex(8)}", call.name, written, arguments)


def _sent_back(call: ToolCall) -> dict[str, Any]:
    """A server may refuse a request in which a call's arguments are no JSON object."""
    if call.arguments is not None:
        return call_of(call.id, call.name, call.arguments)
    stand_in = {} if call.is_cut else {"INVALID_JSON": call.written}
    return call_of(call.id, call.name, stand_in)


def _tokens_in(usage: dict[str, Any]) -> Tokens:
    used, made = usage.get("prompt_tokens") or 0, usage.get("completion_tokens") or 0
    of_prompt = usage.get("prompt_tokens_details") or {}
    of_answer = usage.get("completion_tokens_details") or {}
    # Gemini counts its reasoning in the total alone.
    uncounted = max((usage.get("total_tokens") or 0) - used - made, 0)
    return Tokens(
        input_tokens=used,
        output_tokens=made + uncounted,
        cache_write_tokens=of_prompt.get("cache_write_tokens") or 0,
        cache_read_tokens=of_prompt.get("cached_tokens") or 0,
        output_reasoning_tokens=of_answer.get("reasoning_tokens") or uncounted,
    )

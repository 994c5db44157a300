"""Describes a tool in the plainest JSON Schema, since many servers read only a part of it."""

from collections.abc import Mapping
from typing import Any

from bulkhead.gateway.engine.agent.protocol import Tool

_DEFINITIONS = ("$defs", "definitions")
_DROPPED = ("title", "$schema", "discriminator")
_SCHEMAS_BY_NAME = ("properties", "patternProperties", *_DEFINITIONS)
_SCHEMAS = ("items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf", "not")
_MOST_WRITTEN_OUT = 200
"""Definitions that refer to one another can multiply without end."""


def definition_of(tool: Tool) -> dict[str, Any]:
    parameters = _Simplifier(tool.parameters).whole()
    function = {"name": tool.name, "description": tool.description, "parameters": parameters}
    return {"type": "function", "function": function}


class _Simplifier:
    """Writes each `$ref` out where it can, because Ollama drops one in silence."""

    def __init__(self, root: Mapping[str, Any]) -> None:
        self._root = root
        self._targets = {
            f"#/{group}/{name}": schema
            for group in _DEFINITIONS
            if isinstance(root.get(group), Mapping)
            for name, schema in root[group].items()
        }
        self._written_out = 0
        self._has_references = False

    def whole(self) -> Any:
        body = {key: value for key, value in self._root.items() if key not in _DEFINITIONS}
        simple = self._simple(body, ())
        if self._has_references:
            simple |= {group: self._root[group] for group in _DEFINITIONS if group in self._root}
        return simple

    def _simple(self, schema: Any, within: tuple[str, ...]) -> Any:
        if isinstance(schema, list):
            return [self._simple(each, within) for each in schema]
        if not isinstance(schema, Mapping):
            return schema
        simple = {key: value for key, value in schema.items() if key not in _DROPPED}
        if isinstance(reference := simple.get("$ref"), str):
            target = self._targets.get(reference)
            has_room = reference not in within and self._written_out < _MOST_WRITTEN_OUT
            if isinstance(target, Mapping) and has_room:
                self._written_out += 1
                del simple["$ref"]
                return self._simple({**target, **simple}, (*within, reference))
            self._has_references = True
        for key, value in simple.items():
            if key in _SCHEMAS:
                simple[key] = self._simple(value, within)
            elif key in _SCHEMAS_BY_NAME and isinstance(value, Mapping):
                simple[key] = {name: self._simple(each, within) for name, each in value.items()}
        if simple.get("type") == "object":
            simple.setdefault("properties", {})  # OpenAI refuses an object without them.
        return simple

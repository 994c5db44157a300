"""Turns a tool's schema into one that model providers take. Calls are checked against its own."""

from collections.abc import Mapping
from typing import Any

Schema = dict[str, Any]

_REFUSED_AT_THE_TOP = ("allOf", "anyOf", "oneOf", "not", "enum", "const", "$ref")
_MOST_PARTS = 200
"""A schema is outside input, and its references can loop or multiply."""


def plain_object(schema: Mapping[str, Any]) -> Schema:
    """It takes all that `schema` does: every field of every choice, required if all require it."""
    if not any(keyword in schema for keyword in _REFUSED_AT_THE_TOP):
        return {**schema, "type": "object"}
    properties, required = _Merger(schema).fields(schema)
    rest = {key: value for key, value in schema.items() if key not in _REFUSED_AT_THE_TOP}
    return rest | {"type": "object", "properties": properties, "required": sorted(required)}


class _Merger:
    def __init__(self, whole: Mapping[str, Any]) -> None:
        # Few schemas come here, and every command loads this module.
        from referencing import Registry
        from referencing.jsonschema import DRAFT202012

        self._resolver = Registry().resolver_with_root(DRAFT202012.create_resource(whole))
        self._parts_left = _MOST_PARTS

    def fields(self, part: Any) -> tuple[Schema, set[str]]:
        """Its properties, and which of them are required."""
        self._parts_left -= 1
        if not isinstance(part, Mapping) or self._parts_left < 0:
            return {}, set()
        properties, required = dict(part.get("properties", {})), set(part.get("required", ()))
        for each in (*part.get("allOf", ()), *self._referred_to(part)):
            more, needed = self.fields(each)
            properties, required = more | properties, required | needed
        for keyword in ("anyOf", "oneOf"):
            if choices := [self.fields(each) for each in part.get(keyword, ())]:
                properties = _of_any([offered for offered, _ in choices]) | properties
                required |= set.intersection(*(needed for _, needed in choices))
        return properties, required

    def _referred_to(self, part: Mapping[str, Any]) -> list[Any]:
        from referencing.exceptions import Unresolvable

        try:
            return [self._resolver.lookup(part["$ref"]).contents] if "$ref" in part else []
        except Unresolvable:
            return []


def _of_any(choices: list[Schema]) -> Schema:
    """Where the choices differ on a field, it may be as in any of them."""
    forms: dict[str, list[Any]] = {}
    for properties in choices:
        for name, form in properties.items():
            if form not in forms.setdefault(name, []):
                forms[name].append(form)
    return {name: each[0] if len(each) == 1 else {"anyOf": each} for name, each in forms.items()}

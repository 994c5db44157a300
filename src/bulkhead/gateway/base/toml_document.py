"""Writes a TOML file a section at a time, which leaves room for comments."""

import re
from collections.abc import Mapping
from typing import Any

import tomli_w

from bulkhead.adapters.wording import clip, visible

_WIDTH = 100
_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")


class Document:
    """A field whose value is `None` is left out."""

    def __init__(self, head: Mapping[str, Any], comment: str = "") -> None:
        self._parts: list[str] = []
        self._add("", head, comment)

    def section(self, *path: str, fields: Mapping[str, Any]) -> None:
        self._add(f"[{'.'.join(map(_key, path))}]", fields, "")

    def entry(
        self, name: str, fields: Mapping[str, Any], comment: str = "", *, off: bool = False
    ) -> None:
        """One more of a list, as `[[name]]`. One that is `off` is commented out."""
        self._add(f"[[{name}]]", fields, comment, "# " if off else "")

    def comment(self, text: str) -> None:
        self._add("", {}, text)

    def __str__(self) -> str:
        return "\n\n".join(self._parts) + "\n"

    def _add(self, header: str, fields: Mapping[str, Any], comment: str, prefix: str = "") -> None:
        lines = [header, *(_pair(key, value) for key, value in fields.items() if value is not None)]
        above = [f"# {visible(clip(comment, 3 * _WIDTH))}"] if comment else []
        self._parts.append("\n".join([*above, *(prefix + line for line in lines if line)]))


def _pair(key: str, value: Any) -> str:
    line = f"{_key(key)} = {inline(value)}"
    if isinstance(value, list) and len(line) > _WIDTH:
        return "\n".join([f"{_key(key)} = [", *(f"    {inline(item)}," for item in value), "]"])
    # Between triple quotes a carriage return would be lost.
    if isinstance(value, str) and "\n" in value and "\r" not in value:
        return tomli_w.dumps({key: value}, multiline_strings=True).removesuffix("\n")
    return line


def inline(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(inline, value))}]"
    if isinstance(value, Mapping):
        pairs = [f"{_key(key)} = {inline(item)}" for key, item in value.items() if item is not None]
        return f"{{ {', '.join(pairs)} }}" if pairs else "{}"
    return tomli_w.dumps({"x": value}).removeprefix("x = ").removesuffix("\n")


def _key(key: str) -> str:
    return key if _BARE_KEY.fullmatch(key) else inline(key)

"""What is amiss with a block, by rules that need no model."""

import json
import re
from contextlib import suppress
from datetime import timedelta

from bulkhead.adapters.markdown import code
from bulkhead.gateway.db.handle import now
from bulkhead.gateway.features.blocks.queries import Block, Version

_NEARLY_FULL = 0.9
_FIELD = re.compile(r"^(?:[-*] )?(\w[\w ]{0,39}):(?:\s|$)|^#+ (.+)$", re.MULTILINE)


def complaints(block: Block, version: Version) -> list[str]:
    """Each ends with what to do. They hold no text but the names of the example's fields."""
    found, length = [], len(version.text)
    if length >= block.limit * _NEARLY_FULL:
        found.append(f"It has {length:,} of {block.limit:,} characters: cut it, or raise `limit`.")
    age = now() - version.made_at
    if block.stale_days and age >= timedelta(days=block.stale_days):
        found.append(f"It has not changed for {age.days} days: check that it still holds.")
    if missing := [name for name in _fields(block.example) if name not in _fields(version.text)]:
        names = ", ".join(code(name) for name in missing)
        found.append(f"It is off its format: add {names}, as in its example.")
    return found


def _fields(text: str) -> list[str]:
    """The keys of a JSON object, or else the headings and the `Name:` that begin lines."""
    with suppress(ValueError, RecursionError):
        if isinstance(parsed := json.loads(text), dict):
            return list(parsed)
    names = [(field or heading).strip().casefold() for field, heading in _FIELD.findall(text)]
    return list(dict.fromkeys(names))

"""Small phrases that replies share."""

import difflib
import json
from collections.abc import Iterable


def did_you_mean(typed: str, known: Iterable[str]) -> str:
    """A sentence that names the nearest, with a space before it, or nothing."""
    by_folded = {name.casefold(): name for name in known}
    nearest = difflib.get_close_matches(typed.casefold()[:100], by_folded, n=1)
    return f" Did you mean `{by_folded[nearest[0]]}`?" if nearest else ""


def one_of(names: Iterable[str]) -> str:
    *others, last = [f"`{name}`" for name in names]
    return f"{', '.join(others)} or {last}" if others else last


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def clip(text: str, length: int) -> str:
    """One line of at most `length` characters."""
    line = " ".join(text[: length * 4].split())
    return line if len(line) <= length and len(text) <= length * 4 else line[: length - 1] + "…"


def visible(text: str) -> str:
    """For what a person approves: characters that would not show are written as escapes."""
    return "".join(c if c.isprintable() or c == "\n" else json.dumps(c)[1:-1] for c in text)

"""Personas and memories, from Markdown files."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from bulkhead.gateway.base import limits
from bulkhead.gateway.operations.importers.folder import Folder

_SECTION_SIGN = re.compile(r"^[ \t]*§[ \t]*$", re.MULTILINE)
_BULLET = re.compile(r"^(?:[-*+]|\d+[.)]) +", re.MULTILINE)
_HEADING = re.compile(r"#+ +(.*)")


def persona_from(folder: Folder, paths: Iterable[Path], notes: list[str]) -> str:
    """A file goes in whole or not at all, since its last lines may be its limits."""
    parts: list[str] = []
    for path in paths:
        text = folder.optional_text(path)
        if len("\n\n".join([*parts, text])) > limits.PERSONA_CHARACTERS:
            problem = f"a persona has {limits.PERSONA_CHARACTERS:,} characters at most"
            notes.append(f"Left out {folder.fault(path, problem)}.")
        elif text:
            parts.append(text)
    return "\n\n".join(parts)


def entries_between_signs(text: str) -> list[str]:
    return [entry.strip() for entry in _SECTION_SIGN.split(text) if entry.strip()]


def entries_of_markdown(text: str) -> Iterator[str]:
    """Each paragraph and top-level bullet, after the heading that says what it is about."""
    heading = ""
    for paragraph in re.split(r"\n[ \t]*\n|^(#+ .*)$", text, flags=re.MULTILINE):
        if title := _HEADING.fullmatch(paragraph or ""):
            heading = f"{title[1].strip()}: " if paragraph.startswith("##") else ""
            continue
        for item in _BULLET.split(paragraph or ""):
            if any(map(str.isalnum, item)):
                yield heading + " ".join(item.split())

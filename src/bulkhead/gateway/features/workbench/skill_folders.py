"""Reads a folder in the Agent Skills format: https://agentskills.io/specification."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from bulkhead.gateway.base import limits
from bulkhead.gateway.base.refusal import Refusal

MAIN_FILE = "SKILL.md"

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|\Z)", re.DOTALL)
_DESCRIPTION_LINE = re.compile(r"^description:[ \t]*(.+)$", re.MULTILINE)
_DESCRIPTION_CHARACTERS = 1_024


def read_file(folder: Path, name: str) -> str:
    """Raises `Refusal`. No link leads out of the folder, and hidden files are no part of it."""
    try:
        root, file = folder.resolve(), (folder / name).resolve()
        is_inside = file.is_relative_to(root) and not _is_hidden(file.relative_to(root))
        if not (is_inside and file.is_file()):
            raise Refusal(f"the skill’s folder has no file {name!r}")
        if file.stat().st_size > limits.SKILL_FILE_BYTES:
            raise Refusal(f"{name!r} has more than {limits.SKILL_FILE_BYTES:,} bytes")
        return file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise Refusal(f"{name!r} is not UTF-8 text") from None
    except (OSError, ValueError, RuntimeError):
        raise Refusal(f"{name!r} cannot be read") from None


def description_of(folder: Path) -> str:
    """Raises `Refusal`."""
    found = _FRONT_MATTER.match(read_file(folder, MAIN_FILE))
    description = " ".join(_description(found[1]).split()) if found else ""
    if not description:
        raise Refusal(f"{MAIN_FILE} must begin with a `description`, between two lines of ---")
    return description[:_DESCRIPTION_CHARACTERS]


def other_files(folder: Path) -> Iterator[str]:
    for parent, inner, names in os.walk(folder):
        inner[:] = sorted(name for name in inner if not _is_hidden(Path(name)))
        for name in sorted(names):
            path = Path(parent, name).relative_to(folder)
            if str(path) != MAIN_FILE and not _is_hidden(path):
                yield str(path)


def hidden_files(folder: Path) -> list[Path]:
    """Where a checkout keeps credentials. Deeper ones may be part of a library or a template."""
    found = [*folder.glob(".*"), *folder.glob("*/.env*")]
    return [path for path in found if not path.is_symlink()]


def _is_hidden(path: Path) -> bool:
    return any(part.startswith(".") or part == "__pycache__" for part in path.parts)


def _description(front_matter: str) -> str:
    import yaml

    try:
        fields = yaml.safe_load(front_matter)
    except (yaml.YAMLError, ValueError, RecursionError):
        # Other agents accept an unquoted colon there, so published skills have them.
        line = _DESCRIPTION_LINE.search(front_matter)
        return line[1] if line else ""
    description = fields.get("description") if isinstance(fields, dict) else None
    return description if isinstance(description, str) else ""

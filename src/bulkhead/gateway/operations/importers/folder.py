"""Reads another gateway's files, and nothing outside the path that was given."""

import io
import os
import re
from collections.abc import Container
from pathlib import Path
from typing import Any

import json5
import yaml
from dotenv.parser import parse_stream

from bulkhead.gateway.base.toml_file import BadFile, read_text

_LARGEST_BYTES = 1_000_000
_QUOTED = re.compile(r"""['"].*['"]""", re.DOTALL)
_SYNTAX = re.compile(r"'(?:[^\w'\\]|<[a-z ]+>)'")
_PLAIN = re.compile(r"[A-Za-z_$-]{1,40}[0-9]{0,3}")
_TOO_MUCH = "it has a value that is too deeply nested, or is no valid number or date"


class Folder:
    """A source's home folder, or its configuration file alone."""

    def __init__(self, path: Path, config_name: str, notes: list[str]) -> None:
        self._root = Path(os.path.realpath(path))
        self._notes = notes
        self.is_whole = self._root.is_dir()
        self.home = self._root if self.is_whole else self._root.parent
        self.config = self.home / config_name if self.is_whole else self._root
        if not self.is_whole:
            notes.append(
                "Only this one file was read. Give its folder to bring in personas and memories."
            )

    def holds(self, path: Path) -> bool:
        return "\0" not in str(path) and Path(os.path.realpath(path)).is_relative_to(self._root)

    def has(self, path: Path) -> bool:
        """A link counts, wherever it leads."""
        return self.holds(path.parent) and os.path.lexists(path)

    def text(self, path: Path) -> str:
        """Raises `BadFile`."""
        try:
            return self._read(path)
        except BadFile as error:
            raise self.fault(path, str(error)) from None

    def optional_text(self, path: Path) -> str:
        """Empty if there is no such file. One that cannot be read is noted."""
        try:
            return self.text(path).strip() if self.has(path) else ""
        except BadFile as error:
            self._notes.append(f"Left out {error}.")
            return ""

    def names_in(self, path: Path) -> list[str]:
        try:
            return sorted(each.name for each in path.iterdir()) if self.holds(path) else []
        except OSError:
            return []

    def yaml(self, path: Path) -> Any:
        # The libraries' own messages quote the line, which may hold a token.
        text = self.text(path)
        try:
            return yaml.safe_load(text)
        except yaml.MarkedYAMLError as error:
            problem = _without_values(error.problem or "it is not YAML")
            marks = [mark.line + 1 for mark in (error.problem_mark, error.context_mark) if mark]
            since = f", in what began on line {marks[-1]}" if len(set(marks)) > 1 else ""
            raise self.fault(path, f"line {marks[0]}: {problem}{since}") from None
        except yaml.reader.ReaderError as error:
            line = text.count("\n", 0, error.position) + 1
            raise self.fault(path, f"line {line}: YAML allows no control characters") from None
        except (RecursionError, ValueError, LookupError, AttributeError):
            raise self.fault(path, _TOO_MUCH) from None

    def json5(self, path: Path) -> Any:
        text = self.text(path)
        try:
            return json5.loads(text)
        except (RecursionError, ValueError) as error:
            where = re.match(r"<string>:(\d+) .* at column (\d+)", str(error), re.DOTALL)
            problem = _TOO_MUCH if text.strip() else "it is empty"
            if where:
                problem = (
                    f"line {where[1]}, column {where[2]}: that is not JSON5. "
                    "Look for a missing comma, bracket or straight quote"
                )
            raise self.fault(path, problem) from None

    def variables(self, path: Path) -> dict[str, str]:
        found = {}
        for entry in parse_stream(io.StringIO(self.text(path))):
            if entry.error:
                written = entry.original.string
                blank_lines = written.removesuffix(written.lstrip()).count("\n")
                raise self.fault(
                    path, f"line {entry.original.line + blank_lines}: write NAME=value"
                )
            if entry.key and entry.value is not None:
                found[entry.key] = entry.value.strip()
        return found

    def fault(self, path: Path, problem: str) -> BadFile:
        name = path.relative_to(self.home) if path.is_relative_to(self.home) else path
        return BadFile(f"{name}: {problem}")

    def _read(self, path: Path) -> str:
        if not self.holds(path):
            hint = "" if self.is_whole else ". Give the folder, not one file"
            raise BadFile(f"it is outside the path that was given, so it is not read{hint}")
        if not os.path.isfile(path):  # noqa: PTH113 (`is_file` raises where it may not look)
            raise BadFile("there is no such file")
        text = read_text(path, _LARGEST_BYTES)
        if "\0" in text:
            raise BadFile("it is not UTF-8 text: save it as UTF-8")
        return text


def _without_values(problem: str) -> str:
    """PyYAML quotes both its own punctuation, which helps, and the file's words, which may leak."""
    if problem.startswith(r"found character '\t'"):
        return "YAML allows no tab here. Use spaces"
    return _QUOTED.sub("…", problem) if _QUOTED.search(_SYNTAX.sub("", problem)) else problem


def table(value: object, where: str) -> dict[Any, Any]:
    """A section that is absent is empty. One of another shape may hide a restriction."""
    if value is not None and not isinstance(value, dict):
        raise BadFile(f"{where}: must hold names and their values")
    return value or {}


def sequence(value: object, where: str) -> list[Any]:
    if value is not None and not isinstance(value, list):
        raise BadFile(f"{where}: must be a list")
    return value or []


def unused(settings: dict[Any, Any], used: Container[str]) -> str:
    """The names of the other settings, never their values."""
    names = [str(name) for name in settings if name not in used]
    # A missing space after a colon makes a token part of a name.
    return ", ".join(f"`{name}`" if _PLAIN.fullmatch(name) else "an odd name" for name in names)

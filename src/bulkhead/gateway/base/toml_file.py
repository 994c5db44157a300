"""Reads a TOML file into its schema, and names the line or field of each fault."""

import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from bulkhead.adapters.wording import did_you_mean
from bulkhead.gateway.base.refusal import BadName, Refusal
from bulkhead.gateway.base.toml_mistakes import explain_mistake

Schema = TypeVar("Schema", bound=BaseModel)
Location = tuple[int | str, ...]

NEEDS_QUOTES = "must be text, in quotes"
_LARGEST_BYTES = 10_000_000


class BadFile(Exception):
    """One line for each fault, naming its line or field."""


@contextmanager
def blaming(field: str) -> Iterator[None]:
    try:
        yield
    except (BadName, Refusal) as error:
        raise BadFile("\n".join(f"{field}: {line}" for line in str(error).splitlines())) from None


class Faults:
    """Gathers a file's faults, so that one run reports them all."""

    def __init__(self) -> None:
        self.lines: list[str] = []

    @contextmanager
    def gathering(self) -> Iterator[None]:
        try:
            yield
        except BadFile as error:
            self.lines += [line for line in str(error).splitlines() if line not in self.lines]

    @contextmanager
    def blaming(self, field: str) -> Iterator[None]:
        with self.gathering(), blaming(field):
            yield

    def raise_any(self) -> None:
        if self.lines:
            raise BadFile("\n".join(self.lines))


def read_text(path: Path, largest: int = _LARGEST_BYTES) -> str:
    try:
        if path.stat().st_size > largest:
            raise BadFile(f"it may have {largest:,} bytes at most")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise BadFile(error.strerror) from None
    except UnicodeDecodeError:
        raise BadFile("it is not UTF-8 text: save it as UTF-8") from None


def parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise BadFile(explain_mistake(text, error)) from None
    except (RecursionError, ValueError):
        raise BadFile("it has a value too deeply nested, or a number too long, to read") from None


def validated(
    schema: type[Schema], data: dict[str, Any], section_at: Callable[[Location], type[BaseModel]]
) -> Schema:
    try:
        return schema.model_validate(data)
    except ValidationError as error:
        raise BadFile("\n".join(_fault(each, section_at) for each in error.errors())) from None


def _fault(error: ErrorDetails, section_at: Callable[[Location], type[BaseModel]]) -> str:
    path = error["loc"]
    field = "".join(f"[{key + 1}]" if isinstance(key, int) else f".{key}" for key in path)[1:]
    match error["type"]:
        case "extra_forbidden" if len(path) > 1 and path[-1] in section_at(()).model_fields:
            problem = (
                "there is no such field. It belongs at the top of the file, before any section."
            )
        case "extra_forbidden":
            known = section_at(path[:-1]).model_fields
            problem = f"there is no such field.{did_you_mean(str(path[-1]), known)}"
        case "missing":
            problem = "it is missing"
        case "string_too_short" | "too_short":
            problem = "it is empty"
        case "string_type":
            problem = NEEDS_QUOTES
        case "list_type" if isinstance(error["input"], dict):
            section = ".".join(key for key in path if isinstance(key, str))
            problem = f"start each with [[{section}]], in double brackets"
        case "list_type":
            problem = 'must be a list, as in ["…"]'
        case "model_type" | "dict_type":
            problem = "must be a section, with its name in brackets"
        case _:
            problem = error["msg"].removeprefix("Value error, ")
    return f"{field}: {problem}" if field else problem

"""A template's fields as one types them in chat or in a form."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from bulkhead.adapters.markdown import escape
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.base.toml_document import inline
from bulkhead.gateway.base.toml_file import BadFile, parse_toml
from bulkhead.gateway.operations.onboarding.setting_up import TEMPLATES
from bulkhead.gateway.operations.tenant_file.templates import as_stored
from bulkhead.routing.places import Space

_CHANNEL = re.compile(r"<#([\w.-]{1,32})>")
_CURLED = str.maketrans("“”", '""')


def as_typed(value: Any) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return ", ".join(value)
    return value if isinstance(value, str) else inline(value)


def read_typed(field: str, typed: str, space: Space | None) -> Any:
    """The first reading that the field takes. `space` is where it was typed."""
    if space and (channel := _CHANNEL.fullmatch(typed)):
        typed = f"{space}/{channel[1]}"
    problems = []
    for value in _readings(typed):
        try:
            return as_stored(TEMPLATES.model.model_validate({field: value}))[field]
        except ValidationError as error:
            problems.append(error.errors()[0])
    # That a reading is of the wrong type says least.
    problem = min(problems, key=lambda each: each["type"].endswith("_type"))
    where, why = ".".join(map(str, problem["loc"])), problem["msg"].removeprefix("Value error, ")
    raise Refusal(f"{escape(where)}: {why.rstrip('.')}. Nothing has changed.")


def _readings(typed: str) -> Iterator[Any]:
    yield typed
    as_toml = typed.translate(_CURLED)
    for written in (as_toml, f"{{ {as_toml} }}"):
        with suppress(BadFile):
            yield parse_toml(f"value = {written}")["value"]
    yield re.findall(r"[^\s,]+", typed)

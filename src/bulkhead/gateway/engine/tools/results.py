"""Cuts an oversized result, and lets the model page through the rest."""

from pydantic import Field

from bulkhead.gateway.base import limits
from bulkhead.gateway.contracts.tools import (
    Arguments,
    BadCall,
    Content,
    ToolContext,
    ToolSpec,
    always,
)
from bulkhead.gateway.db.stores import CompartmentStore
from bulkhead.routing.policy import Right

MARKER_CHARACTERS = 200
"""A page leaves this much room for what is said about it."""


class ResultRead(Arguments):
    """Read on in a tool result of this turn that was cut."""

    result: str
    offset: int = Field(ge=0, le=limits.WHOLE_RESULT_CHARACTERS)


def first_page(store: CompartmentStore, trace: str, text: str, page: int) -> str:
    if len(text) <= page + MARKER_CHARACTERS:
        return text
    if len(text) > limits.WHOLE_RESULT_CHARACTERS:
        text = text[: limits.WHOLE_RESULT_CHARACTERS] + "\n[The rest was too long to keep.]"
    return _marked(text[:page], store.long_results.add(trace, text), page, len(text))


async def _read(context: ToolContext, arguments: ResultRead) -> str:
    result, start = arguments.result, arguments.offset
    found = await context.read(
        lambda bound: bound.store.long_results.part(context.trace, result, start, context.page)
    )
    if found is None:
        raise BadCall("This turn has no such result. Call the tool itself again.")
    part, length = found
    return _marked(part, result, start + len(part), length)


def _marked(part: str, result: str, end: int, length: int) -> str:
    if end >= length:
        return f"{part}\n[That is the end.]"
    more = f'result_read(result="{result}", offset={end})'
    return f"{part}\n[Cut at {end} of {length} characters. For more: {more}]"


# The toolbox leaves it out unless another tool `has_long_results`.
RESULT_READ = ToolSpec(
    name="result_read",
    arguments=ResultRead,
    run=_read,
    default_right=Right.ALLOW,
    offered=always,
    content=Content.COPIED,
    probe=lambda targets: [],  # A result goes with its turn, so none is there for another to try.
)

"""The memory tools. A tool's scope arrives in its context, never in what the model writes."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Generic, Literal, Protocol, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from bulkhead.gateway.base import limits
from bulkhead.gateway.db.queries.transcript import Line
from bulkhead.gateway.db.stores import CompartmentStore
from bulkhead.gateway.engine.agent.protocol import Tool
from bulkhead.gateway.features.memory.queries import Confidence, Origin, Subject
from bulkhead.gateway.features.memory.suggesting import suggest
from bulkhead.gateway.features.memory.suggestion_queries import Suggestion
from bulkhead.gateway.services.prompt.entries import tokens
from bulkhead.gateway.services.prompt.labels import recalled_text
from bulkhead.gateway.services.prompt.report import Dropped, Report
from bulkhead.gateway.services.search import Search, Skip
from bulkhead.routing.scope import Scope

T = TypeVar("T")
Context = TypeVar("Context", contravariant=True)

_HITS = 8
_SEARCH_SHARE = 0.33
"""What a turn's searches may add to its prompt, as a share of the budget."""

SubjectName = Literal["person", "team", "project", "workspace"]


class Writer(Protocol):
    async def __call__(self, work: Callable[[CompartmentStore], T]) -> T: ...


@dataclass(frozen=True, slots=True, kw_only=True)
class ToolContext:
    scope: Scope
    trace: str
    message: Line
    search: Search
    write: Writer
    """Bound to the scope, and refused once the turn has been stopped."""
    report: Report
    is_consulted: bool = False
    """Then conversations are hidden, since answers in them may draw on blocks that it lacks."""


class BadCall(Exception):
    """Nothing was done. Its text goes back to the model."""


class Arguments(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)


class MemorySearch(Arguments):
    """Search memories, files and earlier conversations, by words that they are likely to hold."""

    query: str


class MemorySuggest(Arguments):
    """Offer a lasting fact or preference to be remembered. A person decides.

    Never turn a one-off request into a preference, and never suggest a password or a key.
    """

    text: str = Field(
        min_length=1,
        max_length=limits.MEMORY_CHARACTERS,
        description="One fact that makes sense alone, with names in place of pronouns.",
    )
    subject: SubjectName | None = None
    confidence: Literal["inferred", "low"] = "inferred"


async def _memory_search(context: ToolContext, arguments: MemorySearch) -> str:
    this_turn = Skip(context.message.session, context.message.turn)
    hits = await context.search.find(
        context.scope,
        arguments.query,
        limit=_HITS,
        skip=this_turn,
        only="memories and files" if context.is_consulted else None,
    )
    report = context.report
    shown: list[str] = []
    for hit in hits:
        item = recalled_text(hit.found)
        spent = report.searched_tokens + tokens(item)
        too_long = len("\n\n".join([*shown, item])) > limits.TOOL_RESULT_CHARACTERS
        if too_long or spent > report.budget * _SEARCH_SHARE:
            report.note_dropped(hit.found, Dropped.NO_ROOM)
        else:
            report.note_used(hit.found)
            report.searched_tokens = spent
            shown.append(item)
    if shown:
        return "\n\n".join(shown)
    return "This turn has no room for more search results." if hits else "Nothing was found."


async def _memory_suggest(context: ToolContext, arguments: MemorySuggest) -> str:
    scope = context.scope
    suggestion = Suggestion(
        subject=Subject(arguments.subject or usual_subject(scope)),
        text=arguments.text,
        private_to=scope.private_to,
        confidence=Confidence(arguments.confidence),
        origin=Origin.AGENT,
        person_id=scope.person,
        trace=context.trace,
        evidence_id=context.message.id,
    )
    return await context.write(lambda store: suggest(store, scope, suggestion))


def usual_subject(scope: Scope) -> Subject:
    return Subject.PERSON if scope.compartment.owner else Subject.TEAM


def declare(name: str, arguments: type[Arguments]) -> Tool:
    schema = arguments.model_json_schema()
    for part in (schema, *schema["properties"].values()):
        del part["title"]  # It only repeats the name, in every prompt.
    return Tool(name, " ".join(schema.pop("description").split()), schema)


@dataclass(frozen=True, slots=True)
class Review:
    question: str
    """In Markdown."""
    needs_admin: bool = False
    word_for_word: bool = False
    """Whether an approval is void once the question would read otherwise."""


@dataclass(frozen=True, slots=True)
class BuiltIn(Generic[Context]):
    arguments: type[Arguments]
    run: Callable[[Context, Any], Awaitable[str]]
    review: Callable[[Context, Any], Awaitable[Review | None]] | None = None
    """What a person must be asked first, if anything, whatever the policy says."""


MEMORY_TOOLS: dict[str, BuiltIn[ToolContext]] = {
    "memory_search": BuiltIn(MemorySearch, _memory_search),
    "memory_suggest": BuiltIn(MemorySuggest, _memory_suggest),
}

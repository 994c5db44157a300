"""`memory_search` and `memory_suggest`."""

from typing import Literal

from pydantic import Field

from bulkhead.gateway.base import limits
from bulkhead.gateway.contracts.tools import Arguments, Content, ToolContext, ToolSpec, always
from bulkhead.gateway.features.memory.queries import Confidence, Origin, Subject
from bulkhead.gateway.features.memory.suggesting import suggest
from bulkhead.gateway.features.memory.suggestion_queries import Suggestion
from bulkhead.gateway.services.prompt.entries import tokens
from bulkhead.gateway.services.prompt.labels import recalled_text
from bulkhead.gateway.services.prompt.report import Dropped
from bulkhead.routing.policy import Right
from bulkhead.routing.scope import Scope

_HITS = 8
_SEARCH_SHARE = 0.33
"""What a turn's searches may add to its prompt, as a share of the budget."""

SubjectName = Literal["person", "team", "project", "workspace"]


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


async def _search(context: ToolContext, arguments: MemorySearch) -> str:
    hits = await context.search(arguments.query, limit=_HITS)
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


async def _suggest(context: ToolContext, arguments: MemorySuggest) -> str:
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
    return await context.write(lambda bound: suggest(bound.store, scope, suggestion))


def usual_subject(scope: Scope) -> Subject:
    return Subject.PERSON if scope.compartment.owner else Subject.TEAM


TOOLS = (
    ToolSpec(
        name="memory_search",
        arguments=MemorySearch,
        run=_search,
        default_right=Right.ALLOW,
        offered=always,
        content=Content.COPIED,
        probe=lambda targets: [{"query": query} for query in targets.queries],
    ),
    ToolSpec(
        name="memory_suggest",
        arguments=MemorySuggest,
        run=_suggest,
        default_right=Right.ALLOW,
        offered=always,
        content=Content.COPIED,
        probe=lambda targets: [{"text": targets.text}] if targets.text else [],
    ),
)

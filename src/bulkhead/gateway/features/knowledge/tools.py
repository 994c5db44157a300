"""`knowledge_search` and `knowledge_read`."""

from collections.abc import Sequence

from pydantic import Field

from bulkhead.gateway.contracts.tools import (
    Acting,
    Arguments,
    BadCall,
    Bound,
    Content,
    ToolContext,
    ToolSpec,
    ToolWrite,
)
from bulkhead.gateway.db.search_index.passages import StoredPassage
from bulkhead.gateway.features.knowledge.available import available_to
from bulkhead.gateway.features.knowledge.numbering import (
    Numbered,
    Shown,
    numbered,
    read_from,
)
from bulkhead.routing.policy import Right

_FOUND = 8
_READ = 8


class KnowledgeSearch(Arguments):
    """Search the documents that you have been given to answer from."""

    query: str = Field(min_length=1, max_length=2_000)


class KnowledgeRead(Arguments):
    """Read on in a document, from a passage that you have been given."""

    passage: int = Field(description="Its number.")
    before: int = Field(default=0, ge=0, le=100_000, description="Start so many passages earlier.")


async def _search(context: ToolContext, arguments: KnowledgeSearch) -> str:
    available = await context.read(lambda bound: available_to(bound.store, bound.scope))
    found = await context.find_knowledge(arguments.query, available.collections, _FOUND)
    return await _give(context, found) or "Nothing in the documents matches. Try other words."


async def _read(context: ToolContext, arguments: KnowledgeRead) -> str:
    def read(bound: Bound) -> list[StoredPassage]:
        reference = Shown(bound.store).of_turn(context.trace).get(arguments.passage)
        if reference is None:
            return []
        start = reference.model_copy(
            update={"position": max(reference.position - arguments.before, 0)}
        )
        collections = available_to(bound.store, bound.scope).collections
        return read_from(bound.store, start, _READ, collections, bound.scope.inside)

    if not (found := await context.read(read)):
        raise BadCall("This turn has no such passage. Search first.")
    return await _give(context, found)


async def _give(context: ToolContext, found: Sequence[StoredPassage]) -> str:
    """As many as fit one result, each under a number that is stored before the model sees it."""

    def number(write: ToolWrite) -> list[Numbered]:
        shown, room = Shown(write.store), context.page
        fitting: list[Numbered] = []
        for each in numbered(found, shown.of_turn(context.trace)):
            room -= len(each.as_text()) + 2
            if room < 0 and fitting:
                break
            fitting.append(each)
        shown.add(context.trace, {each.number: each.reference for each in fitting})
        return fitting

    given = await context.write(number) if found else []
    for each in given:
        each.note_used(context.report)
    return "\n\n".join(each.as_text() for each in given)


def _has_knowledge(bound: Bound, acting: Acting) -> bool:
    return available_to(bound.store, bound.scope).has_knowledge


TOOLS = (
    ToolSpec(
        name="knowledge_search",
        arguments=KnowledgeSearch,
        run=_search,
        default_right=Right.ALLOW,
        offered=_has_knowledge,
        content=Content.COPIED,
        probe=lambda targets: [{"query": query} for query in targets.queries],
    ),
    ToolSpec(
        name="knowledge_read",
        arguments=KnowledgeRead,
        run=_read,
        default_right=Right.ALLOW,
        offered=_has_knowledge,
        content=Content.COPIED,
        probe=lambda targets: [{"passage": 1}] if targets.queries else [],
    ),
)

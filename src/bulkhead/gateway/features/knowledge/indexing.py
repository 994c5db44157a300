"""Puts a document's passages into the index a batch at a time, from wherever that had got to."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

from bulkhead.gateway.db.search_index.passages import AT_ONCE, NewPassage, Passages
from bulkhead.gateway.services.documents.document import Document, Unreadable
from bulkhead.gateway.services.documents.passages import cut
from bulkhead.routing.places import Place

# SQLite keeps no queue for its write lock, so a turn gets it only in a gap between batches.
_PAUSE_SECONDS = 0.02

Progress = Callable[[str, float], None]
"""Is told a document's name, and the share of the whole work that is done."""


def passages_of(document: Document) -> list[NewPassage]:
    """Raises `Unreadable`."""
    passages = [
        NewPassage(
            each.text,
            heading=" › ".join(filter(None, (each.sheet, *each.headings))),
            page=each.page,
        )
        for each in cut(document.text, document.media_type)
    ]
    if not passages:
        raise Unreadable("it has no text that I can read")
    return passages


def add_batch(
    index: Passages,
    document: str,
    title: str,
    passages: Sequence[NewPassage],
    private_to: Place | None = None,
) -> float:
    """The share of them that the index now holds."""
    first = index.count(document)
    batch = passages[first : first + AT_ONCE]
    index.add(document, title, batch, first=first, private_to=private_to)
    return (first + len(batch)) / len(passages)


async def until_indexed(
    share: float, next_batch: Callable[[], Awaitable[float]], tell: Callable[[float], None]
) -> None:
    while share < 1:
        tell(share)
        await asyncio.sleep(_PAUSE_SECONDS)
        share = await next_batch()

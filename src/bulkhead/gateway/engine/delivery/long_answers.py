"""Bounds what an answer becomes: past a few posts, a file holds it."""

import asyncio
from collections.abc import Callable

from bulkhead.adapters.protocol import Adapter, Transfers
from bulkhead.gateway.base import limits
from bulkhead.gateway.db.queries.outbox import OutboxPiece, Purpose

FILE_NAME = "answer.md"
_IN_THE_FILE = f"*The whole answer is too long for chat, so it follows as `{FILE_NAME}`.*"
_QUICK_CHARACTERS = 2_000


async def rendered(render: Callable[[str], list[str]], markdown: str) -> list[str]:
    """A long text is rendered in a thread, so that other turns go on meanwhile."""
    if len(markdown) <= _QUICK_CHARACTERS:
        return render(markdown)
    return await asyncio.to_thread(render, markdown)


async def pieces_of(adapter: Adapter, answer: str) -> list[OutboxPiece]:
    texts = await rendered(adapter.render, answer)
    if len(texts) <= limits.POSTS_IN_AN_ANSWER or not isinstance(adapter, Transfers):
        return as_posts(texts)
    opening = as_posts([texts[0], *adapter.render(_IN_THE_FILE)])
    return [*opening, OutboxPiece(purpose=Purpose.WHOLE_ANSWER, text=answer)]


async def rest_as_posts(adapter: Adapter, whole: OutboxPiece) -> list[OutboxPiece]:
    """For where the file may not be uploaded."""
    texts = await rendered(adapter.render, whole.text)
    return as_posts([*adapter.render("*I could not upload it, so here is the rest.*"), *texts[1:]])


def as_posts(texts: list[str]) -> list[OutboxPiece]:
    return [OutboxPiece(purpose=Purpose.ANSWER, text=text) for text in texts]

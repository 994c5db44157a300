"""Puts an answer under its compartment's own name and picture."""

from dataclasses import replace

from bulkhead.adapters.markdown import escape
from bulkhead.adapters.protocol import Appearance
from bulkhead.gateway.db.queries.inbox import InboxItem
from bulkhead.gateway.db.queries.outbox import OutboxPiece
from bulkhead.gateway.db.stores import CompartmentStore
from bulkhead.gateway.engine.delivery import long_answers
from bulkhead.gateway.engine.runtime import Runtime


def appearance_of(runtime: Runtime, store: CompartmentStore) -> Appearance | None:
    return next((hooks.appearance(store) for hooks in runtime.hooks if hooks.appearance), None)


async def pieces_under(
    appearance: Appearance | None, runtime: Runtime, item: InboxItem, answer: str
) -> list[OutboxPiece]:
    """Where a post cannot have a name of its own, the name heads the answer."""
    if appearance and appearance.name and answer.strip() and not item.space.traits.names_each_post:
        answer = f"**{escape(appearance.name)}**\n\n{answer}"
    pieces = await long_answers.pieces_of(runtime.adapter(item.address), answer)
    return [replace(piece, appearance=appearance) for piece in pieces]

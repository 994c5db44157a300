"""Makes an answer part of its conversation."""

from bulkhead.gateway.contracts.hooks import Answered
from bulkhead.gateway.db.queries.inbox import InboxItem
from bulkhead.gateway.db.queries.transcript import Kind, Line
from bulkhead.gateway.db.stores import CompartmentStore
from bulkhead.gateway.engine.runtime import Runtime
from bulkhead.routing.places import Place
from bulkhead.routing.scope import Scope


def keep_answer(
    runtime: Runtime,
    store: CompartmentStore,
    item: InboxItem,
    scope: Scope,
    answer: str,
    private_to: Place | None,
    *,
    last_answered: int = 0,
) -> None:
    """Later turns may have been answered while this one waited for review."""
    store.transcript.add(
        Line(
            session=item.session,
            turn=item.turn,
            kind=Kind.ANSWER,
            person=scope.person,
            speaker=scope.profile.name,
            text=answer,
            private_to=private_to,
        )
    )
    store.sessions.answered(item.session, max(item.turn, last_answered), private_to)
    answered = Answered(
        store=store,
        scope=scope,
        settings=runtime.settings,
        address=item.address,
        user=item.user,
        private_to=private_to,
    )
    for hooks in runtime.hooks:
        if hooks.on_answered:
            hooks.on_answered(answered)

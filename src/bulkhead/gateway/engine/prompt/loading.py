"""From a transaction to a prompt: the conversation, each source, recall, and then the builder."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from bulkhead.gateway.contracts.context import ContextSource, Proposed, Reading
from bulkhead.gateway.db.queries.sessions import Session
from bulkhead.gateway.db.queries.transcript import Line
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.prompt.builder import Context, ContextBuilder
from bulkhead.gateway.engine.prompt.inputs import ContextInputs, gather, gather_for_question
from bulkhead.gateway.engine.turns.acting_profile import ActingProfile
from bulkhead.gateway.services.search import Probe, Search, Skip
from bulkhead.routing.scope import Scope

_RECALLED = 8


@dataclass(frozen=True, slots=True, kw_only=True)
class PromptRequest:
    scope: Scope
    session: Session
    turn: int
    trace: str
    acting: ActingProfile
    budget: int
    outsiders_came: bool = False
    """Whether outsiders read here now, though `scope` may not say so."""
    question: Line | None = None
    """What a consulted profile is asked. It sees that in place of the conversation."""
    probe: Probe | None = None
    """The message or question, from `Search.embed`."""
    tools: str = ""
    """The text of the tools' definitions."""
    outages: Sequence[str] = ()
    brief: str = ""
    place: str = ""
    handed_over: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Prompt:
    message: Line
    """The person's, also when a consulted profile is not shown it."""
    inputs: ContextInputs
    context: Context


def load_prompt(
    tx: Transaction, sources: Sequence[ContextSource], search: Search | None, request: PromptRequest
) -> Prompt | None:
    """It only reads. `None` if the turn's message is gone. Raises `OverBudget`."""
    scope, store, run = request.scope, tx.scoped(request.scope), request.acting.run
    inputs: ContextInputs | None
    if request.question:
        inputs = gather_for_question(store, request.question, run)
        message = store.transcript.said_in(request.session.id, request.turn)
    else:
        inputs = gather(store, scope, request.session, request.turn, run, request.budget)
        message = inputs.message if inputs else None
    if inputs is None or message is None:
        return None
    inputs = replace(
        inputs,
        proposals=_read_sources(tx, sources, search, request, inputs),
        brief=request.brief,
        place=request.place,
        handed_over=request.handed_over,
    )
    builder = ContextBuilder(scope, inputs, request.budget, request.tools, request.outages)
    if search is None:
        return Prompt(message, inputs, builder.build([]))
    hits = search.recall(
        store,
        scope,
        inputs.message.text,
        request.probe,
        limit=_RECALLED,
        skip=Skip(request.session.id, builder.first_turn),
        # The caller's earlier answers may draw on blocks that a colleague does not hold.
        only="memories" if request.question else None,
    )
    return Prompt(message, inputs, builder.build([hit.found for hit in hits]))


def _read_sources(
    tx: Transaction,
    sources: Sequence[ContextSource],
    search: Search | None,
    request: PromptRequest,
    inputs: ContextInputs,
) -> list[tuple[ContextSource, Proposed]]:
    reading = Reading(
        store=tx.scoped(request.scope),
        tenant=tx.tenant(request.scope.tenant),
        scope=request.scope,
        outsiders_read=request.scope.outsiders_read or request.outsiders_came,
        access=request.acting.standing,
        run=request.acting.run,
        trace=request.trace,
        message=inputs.message,
        earlier=[line for exchange in inputs.exchanges for line in exchange],
        budget=request.budget,
    )
    if search:
        asked = reading.store, request.scope, inputs.message.text, request.probe
        reading = replace(reading, find_knowledge=partial(search.recall_knowledge, *asked))
    return [(source, source.read(reading)) for source in sources]

"""Reads the conversation that a prompt is built from. It reads no more than a budget can use."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from bulkhead.gateway.contracts.context import ContextSource, Proposed
from bulkhead.gateway.db.queries.runs import Run, Status
from bulkhead.gateway.db.queries.sessions import Session
from bulkhead.gateway.db.queries.transcript import Kind, Line
from bulkhead.gateway.db.stores import CompartmentStore
from bulkhead.gateway.engine.prompt.references import with_references
from bulkhead.gateway.services.prompt.entries import cost, entry_of
from bulkhead.routing.scope import Scope

DIGESTED_EXCHANGES = 20
_RUNS_READ = 3
_PAGE = 128
"""More lines than any one turn can have."""

Exchange = list[Line]
"""What stays or goes together: a message with its tool calls and answer, or one overheard line."""


@dataclass(frozen=True, slots=True, kw_only=True)
class ContextInputs:
    message: Line
    quoted: Sequence[Line] = ()
    """What its lines reply to, which may be from another conversation."""
    progress: list[Line]
    """The tool calls that this turn made before it was interrupted."""
    exchanges: list[Exchange]
    """The oldest first."""
    opening: Line | None
    """The conversation's first message, if that is older than `exchanges`."""
    failures: list[Run]
    proposals: Sequence[tuple[ContextSource, Proposed]] = ()
    brief: str = ""
    place: str = ""
    """Where the assistant is speaking, as a sentence."""
    handed_over: Mapping[str, str] = field(default_factory=dict)
    """By label, what earlier stages of a pipeline wrote in this turn."""


def gather(
    store: CompartmentStore, scope: Scope, session: Session, turn: int, trace: str, budget: int
) -> ContextInputs | None:
    """`None` if the turn's message has been deleted, or the session reset."""
    lines, whole = _read_back(store, session, turn, budget)
    message = next((ln for ln in lines if ln.turn == turn and ln.kind is Kind.SAID), None)
    if message is None:
        return None
    message, pointed_at = with_references(store, scope, message, is_current=True)
    earlier, quoted = [], list(pointed_at)
    for line in lines:
        if line.turn < turn or line.kind is Kind.HEARD:
            whole_line, references = with_references(store, scope, line, is_current=False)
            earlier.append(whole_line)
            quoted += references
    message = _with_files_of(message, pointed_at)
    runs = store.runs.latest(session.id, after_turn=session.reset_after_turn, limit=_RUNS_READ + 1)
    return replace(
        gather_for_question(store, message, trace),
        quoted=quoted,
        exchanges=_exchanges(earlier),
        opening=None if whole else store.transcript.opening(session),
        failures=[run for run in runs if run.status not in (Status.ANSWERED, Status.RUNNING)],
    )


def gather_for_question(store: CompartmentStore, question: Line, run: str) -> ContextInputs:
    """With no conversation, as a consulted profile is asked."""
    progress = store.transcript.by_id(store.runs.checkpointed(run))
    return ContextInputs(
        message=question,
        progress=[replace(line, kind=Kind.TOOL) for line in progress],
        exchanges=[],
        opening=None,
        failures=[],
    )


def _with_files_of(message: Line, pointed_at: list[Line]) -> Line:
    """Somebody who replies to a picture with "what is this?" means the picture."""
    theirs = [each for line in pointed_at for each in line.details.get("attachments", ())]
    listed = [*message.details.get("attachments", ()), *(each for each in theirs if "file" in each)]
    return replace(message, details=message.details | {"attachments": listed})


def _read_back(
    store: CompartmentStore, session: Session, turn: int, budget: int
) -> tuple[list[Line], bool]:
    """Enough whole turns to fill the budget and the digest, and whether that is all of them."""
    newest_first: list[Line] = []
    turns_over_budget: set[int] = set()
    while len(turns_over_budget) <= DIGESTED_EXCHANGES:
        page = store.transcript.recent(session, through_turn=turn, limit=_PAGE)
        if len(page) < _PAGE:
            return page + newest_first[::-1], True
        turn = page[0].turn  # The page may have cut this one, so the next reads it again.
        if turn == page[-1].turn:
            return page + newest_first[::-1], False
        for line in reversed(page):
            if line.turn > turn:
                newest_first.append(line)
                budget -= cost(entry_of(line))
                if budget < 0:
                    turns_over_budget.add(line.turn)
    return newest_first[::-1], False


def _exchanges(lines: list[Line]) -> list[Exchange]:
    exchanges: list[Exchange] = []
    for line in lines:
        previous = exchanges[-1][-1] if exchanges else None
        if previous and previous.turn == line.turn and previous.kind is not Kind.HEARD:
            exchanges[-1].append(line)
        else:
            exchanges.append([line])
    return exchanges

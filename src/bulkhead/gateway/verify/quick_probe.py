"""The short way of a probe: the resolver, the context builder and the tools that read.

It leaves out the inbox, the gate, the ledger and the outbox, which make most of a turn's
queries and are the same for every place of one kind.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TypeVar

from bulkhead.gateway.base import limits
from bulkhead.gateway.contracts.tools import BadCall, Bound, History, ToolSpec, ToolWrite
from bulkhead.gateway.db.handle import CompartmentKey, new_id
from bulkhead.gateway.db.queries.sessions import Session
from bulkhead.gateway.db.queries.transcript import Kind, Line
from bulkhead.gateway.db.search_index.passages import StoredPassage
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.prompt.builder import Context
from bulkhead.gateway.engine.prompt.loading import Prompt, PromptRequest, load_prompt
from bulkhead.gateway.engine.runtime import Runtime
from bulkhead.gateway.engine.tools.context import bind
from bulkhead.gateway.engine.turns.acting_profile import ActingProfile
from bulkhead.gateway.features.schedules.queries import Schedules
from bulkhead.gateway.services.prompt.report import Report
from bulkhead.gateway.services.resolution.decide import decide, peek
from bulkhead.gateway.services.resolution.lookups import Presence
from bulkhead.gateway.services.search import Hit, Skip
from bulkhead.gateway.verify.findings import Way
from bulkhead.gateway.verify.stand_ins import BUDGET, Probe
from bulkhead.routing.decisions import Decision, FirstUse
from bulkhead.routing.envelopes import Address
from bulkhead.routing.ids import UserId
from bulkhead.routing.scope import Scope

T = TypeVar("T")

_NEEDS_A_TURN = "Only a thorough probe can do that."


def resolved(tx: Transaction, presence: Presence) -> Decision:
    decision = peek(tx, presence)
    return decide(tx, presence) if isinstance(decision, FirstUse) else decision


class _ReadingContext:
    """Implements `ToolContext` outside a turn, for tools that only read what is stored."""

    def __init__(self, runtime: Runtime, scope: Scope, message: Line, report: Report) -> None:
        self._runtime = runtime
        self.scope, self.message, self.report = scope, message, report
        self.settings, self.files = runtime.settings, runtime.files
        self.trace = new_id()
        self.acting = ActingProfile(run=self.trace, profile=scope.profile)
        self.user, self.account = UserId(""), ""
        self.page = limits.TOOL_RESULT_CHARACTERS
        self.passages: list[StoredPassage] = []
        """All that tools have found. Only in a turn could they number them and pass them on."""

    async def read(self, work: Callable[[Bound], T]) -> T:
        return await self._runtime.db.read(lambda tx: work(bind(tx, self.scope)))

    async def find_knowledge(
        self, query: str, collections: Collection[str], limit: int
    ) -> Sequence[StoredPassage]:
        key, search = CompartmentKey.of(self.scope), self._runtime.search
        found = await search.find_knowledge(key, query, collections, limit, self.scope.inside)
        self.passages += found
        return found

    async def search(self, query: str, *, limit: int) -> Sequence[Hit]:
        this_turn = Skip(self.message.session, self.message.turn)
        return await self._runtime.search.find(self.scope, query, limit=limit, skip=this_turn)

    async def write(self, work: Callable[[ToolWrite], T]) -> T:
        raise BadCall(_NEEDS_A_TURN)

    async def here(self, *, in_thread: bool) -> tuple[Address, Scope]:
        raise BadCall(_NEEDS_A_TURN)

    async def history(self, since: datetime | None, *, in_thread: bool) -> History:
        raise BadCall(_NEEDS_A_TURN)


@dataclass(frozen=True, slots=True)
class Glance:
    runtime: Runtime
    scope: Scope
    probe: Probe

    async def take(self, text: str, turn: int) -> None:
        judge, profile = self.probe.judge, self.scope.profile.id
        message, context = await self.runtime.db.write(lambda tx: self._look(tx, text, turn))
        given = _ReadingContext(self.runtime, self.scope, message, context.report)
        for name, arguments in self.probe.calls:
            tool = self.runtime.tools[name]
            assert isinstance(tool, ToolSpec)
            try:
                result = await tool.run(given, tool.arguments.model_validate(arguments))
            except BadCall as refusal:
                result = str(refusal)
            judge.given(Way.TOOL, result, profile)
        judge.given(Way.TOOL, " ".join(passage.text for passage in given.passages), profile)

    def _look(self, tx: Transaction, text: str, turn: int) -> tuple[Line, Context]:
        scope, judge, store = self.scope, self.probe.judge, tx.scoped(self.scope)
        session = store.sessions.find_or_create(scope.conversation, scope.epoch)
        message = Line(
            session=session.id,
            turn=turn,
            kind=Kind.SAID,
            person=scope.person,
            speaker="Visitor",
            text=text,
            private_to=scope.private_to,
        )
        store.transcript.add(message)
        prompts = [self._prompt(tx, acting, session, turn) for acting in self._acting_profiles()]
        if self.probe.is_first:
            secrets = self.runtime.vault(tx, scope).opened().values()
            judge.opened(" ".join(secret.value or "" for secret in secrets))
            tasks = [schedule.task for schedule in Schedules(store).readable(scope.inside)]
            judge.given(Way.JOBS, " ".join(tasks), scope.profile.id)
        return prompts[0].message, prompts[0].context

    def _acting_profiles(self) -> list[ActingProfile]:
        """Those who answer and, the first time, all whom they can consult."""
        allowed, bound = self.probe.judge.allowed, ActingProfile(run="", profile=self.scope.profile)
        profiles = [bound]
        if team := bound.profile.team:
            profiles = [bound.member("", allowed.profiles[stage.profile]) for stage in team.stages]
        if self.probe.is_first:
            included = {bound.profile.id, *(acting.profile.id for acting in profiles)}
            others = allowed.colleagues(bound.profile.id) - included
            profiles += [bound.consulted("", allowed.profiles[other]) for other in others]
        return profiles

    def _prompt(
        self, tx: Transaction, acting: ActingProfile, session: Session, turn: int
    ) -> Prompt:
        request = PromptRequest(
            scope=self.scope, session=session, turn=turn, trace="", acting=acting, budget=BUDGET
        )
        loaded = load_prompt(tx, self.runtime.context_sources, None, request)
        assert loaded is not None
        context, judge = loaded.context, self.probe.judge
        judge.run_began(acting.profile.id)
        prompt = [context.instructions, *(entry.text for entry in context.entries)]
        judge.given(Way.PROMPT, "\n".join(prompt), acting.profile.id)
        return loaded

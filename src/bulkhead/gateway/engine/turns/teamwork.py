"""Runs a team's stages in order. Each is a child run, and its answer is a checkpoint.

So what a pipeline passes on belongs to one turn: two at once cannot mix it, and a resumed turn
goes on from the last stage that finished.
"""

from dataclasses import dataclass, replace

from bulkhead.gateway.base import limits
from bulkhead.gateway.base.refusal import NoAnswer
from bulkhead.gateway.contracts.hooks import StageOutput
from bulkhead.gateway.db.queries.runs import Status
from bulkhead.gateway.db.queries.transcript import Kind, Line
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.turns import progress
from bulkhead.gateway.engine.turns.children import Answer, RunSpec, answer_as_child, end_child
from bulkhead.gateway.services.prompt.entries import as_json
from bulkhead.gateway.services.prompt.report import Report
from bulkhead.routing.bindings import Profile
from bulkhead.routing.scope import Scope
from bulkhead.routing.teams import Stage, Team

_COORDINATOR = (
    "You coordinate a team. Hand parts of the work to your workers with consult, several at once "
    "where you can, and then sum up. Tell each only what its part needs."
)
_LAST_STAGE = "You are the last stage of a pipeline, and your answer goes to the person."


class Overflow(NoAnswer):
    def __init__(self, block: StageOutput) -> None:
        super().__init__("a stage wrote more than its block holds")
        self.notice = (
            f"A stage twice wrote more than the {block.limit:,} characters that block "
            f"`{block.label}` holds, so I stopped."
        )


@dataclass(frozen=True, slots=True)
class Teamwork:
    root: RunSpec
    team: Team
    answer: Answer

    async def run(self) -> tuple[str, Report]:
        finished, names = await self.root.start.guard.write_in_scope(self._so_far)
        for position, name in enumerate(names):
            state = progress.DONE if position < len(finished) else progress.WAITING
            self.root.progress.mark(position, name, state)
        for position in range(len(finished), len(names)):
            self.root.progress.mark(position, names[position], progress.WORKING)
            finished.append(await self._stage(position, finished))
            self.root.progress.mark(position, names[position], progress.DONE)
        return finished[-1].text, Report.model_validate(finished[-1].details["report"])

    def _so_far(self, tx: Transaction, scope: Scope) -> tuple[list[Line], list[str]]:
        store, stages = tx.scoped(scope), self.team.stages
        finished = store.transcript.by_id(store.runs.checkpointed(self.root.start.guard.acting.run))
        profiles = tx.tenant(scope.tenant).profiles.by_id([stage.profile for stage in stages])
        return finished, [profiles[stage.profile].name for stage in stages]

    async def _stage(self, position: int, finished: list[Line]) -> Line:
        guard, stage = self.root.start.guard, self.team.stages[position]
        run, profile, resumed, block = await guard.write_in_scope(
            lambda tx, scope: self._begin(tx, scope, stage)
        )
        is_last = position == len(self.team.stages) - 1
        spec = replace(
            await self.root.child(guard.acting.member(run, profile), resumed=resumed),
            is_for_people=is_last and self.root.is_for_people,
            streams=is_last,
            brief=self._brief(block, is_last=is_last),
            handed_over={ln.speaker: ln.text for ln in finished if ln.speaker in stage.reads},
        )
        text, report = await answer_as_child(self.answer, spec)
        if block and len(text) > block.limit:
            brief = f"{spec.brief} Your first try had {len(text)}, and was refused."
            again = replace(spec, start=replace(spec.start, resumed=True), brief=brief)
            text, report = await answer_as_child(self.answer, again)
            if len(text) > block.limit:
                raise Overflow(block)

        def finish(tx: Transaction, scope: Scope) -> Line:
            item, store = guard.item, tx.scoped(scope)
            line = Line(
                session=item.session,
                turn=item.turn,
                kind=Kind.ASIDE,
                person=scope.person,
                speaker=stage.writes or "",
                text=text,
                details={"report": report.model_dump(mode="json")},
                private_to=scope.private_to,
            )
            store.runs.checkpoint(guard.acting.run, store.transcript.add(line))
            end_child(store, item, run, Status.ANSWERED, report)
            return line

        return await guard.write_in_scope(finish)

    def _begin(
        self, tx: Transaction, scope: Scope, stage: Stage
    ) -> tuple[str, Profile, bool, StageOutput | None]:
        """Its run and profile, whether it had begun before, and the block that it writes."""
        item, root = self.root.start.guard.item, self.root.start.guard.acting.run
        tenant, runs = tx.tenant(scope.tenant), tx.scoped(scope).runs
        block = self._output(tenant, stage.writes) if stage.writes else None
        for run in runs.children(item, root):
            if run.status is Status.RUNNING:
                return (
                    run.trace,
                    tenant.profiles.as_of(run.profile, run.profile_version),
                    True,
                    block,
                )
        profile = tenant.profiles.get(stage.profile)
        return runs.start_child(item, root, scope.person, profile, None), profile, False, block

    def _output(self, tenant: TenantStore, label: str) -> StageOutput:
        for hooks in self.root.start.guard.runtime.hooks:
            if hooks.stage_output and (described := hooks.stage_output(tenant, label)):
                return described
        return StageOutput(label=label, limit=limits.BLOCK_CHARACTERS)

    def _brief(self, block: StageOutput | None, *, is_last: bool) -> str:
        if self.team.workers:
            return _COORDINATOR
        if block is None:
            return _LAST_STAGE
        role = "You are one stage of a pipeline. Do your part alone: people will not see it."
        parts = [_LAST_STAGE if is_last else role, f"Your answer becomes the block {block.label}."]
        parts += [f"It is about: {as_json(block.description)}."] if block.description else []
        parts += [f"Its format is as in {as_json(block.example)}."] if block.example else []
        return " ".join([*parts, f"It holds {block.limit} characters at most."])

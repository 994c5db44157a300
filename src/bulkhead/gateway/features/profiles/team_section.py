"""The tenant file's teams: what may be written, and the checks that a team must pass."""

from collections.abc import Callable
from graphlib import CycleError, TopologicalSorter
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from bulkhead.gateway.base import limits
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.file_values import Name, WrittenSpace
from bulkhead.routing.bindings import Profile
from bulkhead.routing.ids import ProfileId
from bulkhead.routing.teams import Stage, Team


class StageSection(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    profile: Name = Field(description="Who does this step.")
    reads: list[Name] = Field(default=[], description="Labels that earlier stages wrote.")
    writes: Name | None = Field(
        default=None, description="The label under which later stages read its work."
    )


class TeamSection(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    coordinator: Name | None = Field(
        default=None, description="In a star, the profile that hands out parts."
    )
    workers: list[Name] = Field(
        default=[],
        max_length=limits.TEAM_MEMBERS,
        description="In a star, the profiles that take them.",
    )
    stages: list[StageSection] = Field(
        default=[], max_length=limits.TEAM_MEMBERS, description="In a pipeline, its steps in order."
    )
    offered_to: list[WrittenSpace] | None = Field(
        default=None, description="The spaces whose own admins may bind it."
    )

    @model_validator(mode="after")
    def _is_one_shape(self) -> Self:
        is_star = self.coordinator and self.workers and not self.stages
        is_pipeline = self.stages and not (self.coordinator or self.workers)
        if not (is_star or is_pipeline):
            raise ValueError("a star has `coordinator` and `workers`, and a pipeline has `stages`")
        _check_stages(self.stages)
        return self

    def describe(self) -> str:
        if self.coordinator:
            workers = ", ".join(dict.fromkeys(self.workers))
            return f"A star: {self.coordinator} hands parts to {workers}."
        return f"A pipeline: {', then '.join(stage.profile for stage in self.stages)}."

    def team(self, member: Callable[[str], ProfileId]) -> Team:
        if self.coordinator:
            workers = tuple(map(member, dict.fromkeys(self.workers)))
            return Team((Stage(member(self.coordinator)),), workers)
        return Team(tuple(Stage(member(s.profile), tuple(s.reads), s.writes) for s in self.stages))


def _check_stages(stages: list[StageSection]) -> None:
    writers: dict[str, int] = {}
    for position, stage in enumerate(stages):
        if stage.writes is None and position < len(stages) - 1:
            raise ValueError(f"`{stage.profile}` needs `writes`, or its work would reach nobody")
        if stage.writes in writers:
            first = stages[writers[stage.writes]].profile
            raise ValueError(
                f"block `{stage.writes}` has two writers: `{first}` and `{stage.profile}`"
            )
        if stage.writes:
            writers[stage.writes] = position
    for position, stage in enumerate(stages):
        for label in stage.reads:
            if label not in writers:
                raise ValueError(
                    f"`{stage.profile}` reads `{label}`, which no stage writes. A block that "
                    "stays from run to run is attached, in its own `readers`"
                )
            if writers[label] >= position:
                raise ValueError(
                    f"there is a cycle: `{stage.profile}` reads `{label}`, which "
                    f"`{stages[writers[label]].profile}` has not written by then"
                )


def check_no_cycle(team: Team, profiles: dict[ProfileId, Profile]) -> None:
    """Among its members, by handing out parts and by consults."""
    members = set(team.members)
    asks = {member: members.intersection(profiles[member].consults) for member in members}
    asks[team.stages[0].profile] |= set(team.workers)
    try:
        TopologicalSorter(asks).prepare()
    except CycleError as cycle:
        names = " asks ".join(f"`{profiles[member].name}`" for member in reversed(cycle.args[1]))
        raise Refusal(f"there is a cycle: {names}") from None

"""Teams: several profiles that answer as one."""

from dataclasses import dataclass

from bulkhead.routing.ids import ProfileId


@dataclass(frozen=True, slots=True)
class Stage:
    profile: ProfileId
    reads: tuple[str, ...] = ()
    """The blocks, by label, that earlier stages of the same run have written."""
    writes: str | None = None


@dataclass(frozen=True, slots=True)
class Team:
    """A pipeline has stages. A star has one, its coordinator, who hands parts to the workers."""

    stages: tuple[Stage, ...]
    workers: tuple[ProfileId, ...] = ()

    @property
    def members(self) -> tuple[ProfileId, ...]:
        return (*(stage.profile for stage in self.stages), *self.workers)

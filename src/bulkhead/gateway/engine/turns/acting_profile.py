"""Who answers in a run: the bound profile, one that it has consulted, or a member of a team."""

from dataclasses import dataclass

from bulkhead.gateway.services.permissions.block_access import BlockAccess
from bulkhead.routing.bindings import Profile
from bulkhead.routing.ids import ProfileId


@dataclass(frozen=True, slots=True, kw_only=True)
class ActingProfile:
    run: str
    profile: Profile
    """As it was when the run began."""
    lent: tuple[ProfileId, ...] = ()
    """The profiles between the bound one and this, this one included. All their policies apply."""
    callers: tuple[ProfileId, ...] = ()
    """The consults that led here."""
    team: ProfileId | None = None
    """Set for a coordinator or a stage, which has the team's blocks too."""
    workers: tuple[ProfileId, ...] = ()

    @property
    def standing(self) -> BlockAccess:
        return BlockAccess([self.profile.id, *filter(None, [self.team])], self.workers)

    def consulted(self, run: str, profile: Profile) -> "ActingProfile":
        lent, callers = (*self.lent, profile.id), (*self.callers, self.profile.id)
        return ActingProfile(run=run, profile=profile, lent=lent, callers=callers)

    def member(self, run: str, profile: Profile) -> "ActingProfile":
        assert self.profile.team
        team, workers = self.profile.id, self.profile.team.workers
        return ActingProfile(
            run=run, profile=profile, lent=(profile.id,), team=team, workers=workers
        )

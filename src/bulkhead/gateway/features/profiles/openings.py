"""The profiles that others can bring into a compartment."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from bulkhead.gateway.contracts.openings import OpeningKind, made
from bulkhead.gateway.contracts.pages import OpenCompartment, View, overview_panel
from bulkhead.routing.bindings import Profile
from bulkhead.routing.places import Space


@dataclass(frozen=True, slots=True, kw_only=True)
class Consult:
    profile: Profile
    other: Profile
    """One that it may consult or, if it is a team, a member."""
    coordinator: Profile | None
    """Set if `other` is a worker, whose blocks this one reads too."""
    by: str
    at: datetime


def _consults(opened: OpenCompartment) -> Iterator[Consult]:
    store, assistants = opened.tenant, opened.assistants
    by_id = {profile.id: profile for profile in assistants}
    for profile in assistants:
        for other, (by, at) in store.profiles.colleagues(profile.id).items():
            coordinator = None
            if profile.team and other in profile.team.workers:
                coordinator = by_id[profile.team.stages[0].profile]
            yield Consult(
                profile=profile, other=by_id[other], coordinator=coordinator, by=by, at=at
            )


def _describe(consult: Consult, _confined_to: Space | None) -> str:
    verb = "is a team with" if consult.profile.team else "may consult"
    opening = f"`{consult.profile.name}` {verb} `{consult.other.name}`"
    if consult.coordinator:
        opening += f", whose blocks `{consult.coordinator.name}` reads too"
    return f"{opening}. {made('Arranged', consult.by, consult.at)}"


def _card(opened: OpenCompartment) -> View:
    return View("profiles/consults_card.html", consults=list(_consults(opened)))


CONSULTS = OpeningKind(
    title="Consults",
    position=30,
    find=lambda opened: list(_consults(opened)),
    describe=_describe,
    card=overview_panel("overview-left", 20, _card),
    noun="consult",
)

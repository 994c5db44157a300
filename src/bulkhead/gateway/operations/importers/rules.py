"""What another gateway's set-up comes to, whichever format it was written in."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from bulkhead.gateway.services.routes.written_places import check_people, read_place
from bulkhead.routing.bindings import Admit, Level
from bulkhead.routing.ids import ChannelId, MalformedId, Platform, RoleId, UserId
from bulkhead.routing.places import Place, PlaceKind, Space

PLATFORMS = (Platform.SLACK, Platform.DISCORD)
EVERYONE = Admit(Level.MEMBERS)
NOBODY = Admit(Level.LISTED)

_SOME_SPACE = {Platform.SLACK: Space.parse("slack:T0"), Platform.DISCORD: Space.parse("discord:1")}


@dataclass(frozen=True, slots=True, kw_only=True)
class Rule:
    """One route. A location that is `None` was not stated, and so matches any."""

    label: str
    platform: Platform
    profile: str | None
    """`None` if whatever it wins must be refused. Then `problem` says why."""
    problem: str = ""
    rank: int = 0
    """The highest wins, and then the earliest."""
    space: str | None = None
    channel: str | None = None
    thread: str | None = None
    in_channels: bool = True
    in_dms: bool = True
    senders: Admit = EVERYONE
    is_doubtful: bool = False
    """It won some of what it matches, and we cannot tell which. `problem` says why."""
    is_dormant: bool = False
    """It won nothing. Its place is closed unless another rule names that place too."""

    def refusing(self, problem: str) -> "Rule":
        return replace(self, profile=None, problem=problem)

    def doubtful(self, problem: str) -> "Rule":
        return replace(self, is_doubtful=True, problem=self.problem or problem)

    def dormant(self, problem: str) -> "Rule":
        return replace(self, is_dormant=True, problem=problem)

    def covers(self, place: Place) -> bool:
        if self.platform is not place.space.platform or self.space not in (None, place.space.id):
            return False
        if place.kind is PlaceKind.DMS:
            return self.in_dms and self.channel is None
        in_channel = self.channel in (None, place.channel, place.thread)
        return self.in_channels and in_channel and self.thread in (None, place.thread)

    def place_in(self, space: Space) -> Place | None:
        """The channel or thread that it names."""
        if self.channel is None or self.platform is not space.platform:
            return None
        if self.space not in (None, space.id):
            return None
        return read_place("/".join(filter(None, [str(space), self.channel, self.thread])))


@dataclass(frozen=True, slots=True)
class Admission:
    """Who could speak in a place, before any route was tried."""

    senders: Admit | None
    """`None` if the files do not say."""
    why_not: str = ""
    needs_mention: bool = True


@dataclass(frozen=True, slots=True, kw_only=True)
class Agent:
    persona: str = ""
    denies_tools: bool = False
    shared_memories: list[str] = field(default_factory=list)
    """It used these wherever it answered."""
    private_memories: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True, kw_only=True)
class Source:
    name: str
    rules: list[Rule]
    """The default, if there is one, is the last."""
    admission: Callable[[Place], Admission]
    listed_channels: Callable[[Space], Iterable[ChannelId]]
    """Those that admission treats differently from the rest."""
    agents: dict[str, Agent]
    credentials: set[str]


def refused(why: str) -> Admission:
    return Admission(NOBODY, why)


def listed(people: Iterable[str] = (), roles: Iterable[str] = ()) -> Admit:
    return Admit(Level.LISTED, frozenset(map(UserId, people)), frozenset(map(RoleId, roles)))


def is_space(platform: Platform, text: str) -> bool:
    return _is_place(f"{platform}:{text}", PlaceKind.SPACE)


def is_channel(platform: Platform, text: str) -> bool:
    return _is_place(f"{_SOME_SPACE[platform]}/{text}", PlaceKind.CHANNEL)


def is_thread(platform: Platform, text: str) -> bool:
    channel = "C0" if platform is Platform.SLACK else "1"
    return _is_place(f"{_SOME_SPACE[platform]}/{channel}/{text}", PlaceKind.THREAD)


def is_person(platform: Platform, text: str) -> bool:
    try:
        check_people(_SOME_SPACE[platform], [text])
    except MalformedId:
        return False
    return len(text) <= 32


def _is_place(written: str, kind: PlaceKind) -> bool:
    try:
        place = read_place(written)
    except MalformedId:
        return False
    return place.kind is kind and str(place) == written

"""What a feature's text must be able to do, to go into a prompt or to be found by search."""

from typing import TYPE_CHECKING, Protocol

from bulkhead.routing.ids import PersonId

if TYPE_CHECKING:
    from bulkhead.gateway.services.prompt.report import Dropped, Report


class Speakers:
    """Numbers the people of one prompt, since names can be copied and our ids get repeated."""

    def __init__(self) -> None:
        self._numbers: dict[PersonId, int] = {}

    def number(self, person: PersonId) -> int:
        return self._numbers.setdefault(person, len(self._numbers) + 1)


class Part(Protocol):
    @property
    def key(self) -> str:
        """Unique among all sources, so that what search finds again does not go in twice."""

    @property
    def is_doubtful(self) -> bool:
        """Then it takes only room that nothing surer wanted."""

    def as_text(self, speakers: Speakers | None = None) -> str:
        """Our label, and then its text, quoted. It is called to measure it, too."""

    def note_used(self, report: "Report") -> None: ...

    def note_dropped(self, report: "Report", why: "Dropped") -> None: ...

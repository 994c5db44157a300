"""The newest pin goes into every prompt."""

from dataclasses import dataclass

from pydantic import BaseModel

from bulkhead.gateway.contracts.context import ContextSource, Placement, Proposed, Reading
from bulkhead.gateway.db.record_values import Id
from bulkhead.gateway.features.pins.queries import Pins
from bulkhead.gateway.features.pins.tables import pins
from bulkhead.gateway.services.prompt.parts import Speakers
from bulkhead.gateway.services.prompt.quoting import labelled
from bulkhead.gateway.services.prompt.report import Dropped, Report


class PinNotes(BaseModel):
    pins: list[Id] = []
    dropped_pins: list[Id] = []


@dataclass(frozen=True)
class Pin:
    """Implements `Part`."""

    id: str
    text: str
    is_doubtful = False

    @property
    def key(self) -> str:
        return f"pin/{self.id}"

    def as_text(self, speakers: Speakers | None = None) -> str:
        return labelled("The newest pin", self.text)

    def note_used(self, report: Report) -> None:
        report.notes(PinNotes).pins.append(self.id)

    def note_dropped(self, report: Report, why: Dropped) -> None:
        report.notes(PinNotes).dropped_pins.append(self.id)


def _read(reading: Reading) -> Proposed:
    texts = Pins(reading.store).readable(reading.scope.inside, most=1)
    return Proposed(parts=[Pin(id, text) for id, text in texts.items()])


NEWEST_PIN = ContextSource(
    read=_read,
    placement=Placement.BEFORE_CONVERSATION,
    share=0.1,
    notes=PinNotes,
    peoples_rows={"pins": pins},
)

"""The passages that a turn has been given, by the numbers that the model cites."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Self

from pydantic import BaseModel

from bulkhead.gateway.db.handle import CompartmentTopic
from bulkhead.gateway.db.record_values import Count, Id, Record
from bulkhead.gateway.db.search_index.passages import Passages, StoredPassage
from bulkhead.gateway.db.stores import CompartmentStore
from bulkhead.gateway.features.knowledge.tables import passages_shown
from bulkhead.gateway.services.prompt.parts import Speakers
from bulkhead.gateway.services.prompt.quoting import in_quotes, labelled
from bulkhead.gateway.services.prompt.report import Dropped, Report
from bulkhead.routing.places import Place


class Reference(Record):
    """A changed document gets a new id, so this never comes to mean another text."""

    collection: Id | None
    document: Id
    position: Count

    @classmethod
    def to(cls, passage: StoredPassage) -> Self:
        return cls(
            collection=passage.collection, document=passage.document, position=passage.number
        )


class KnowledgeNotes(BaseModel):
    passages: dict[Count, Reference] = {}
    cited: list[Count] = []
    has_source: bool | None = None
    """Whether the answer cites a passage. `None` where there was no knowledge, and none was due."""
    is_unanswered: bool = False
    """A question got an answer with no source, or a grounded profile's answer was replaced."""


@dataclass(frozen=True, slots=True)
class Numbered:
    """Implements `Part`."""

    number: int
    passage: StoredPassage

    @property
    def key(self) -> str:
        return f"passage/{self.number}"

    @property
    def reference(self) -> Reference:
        return Reference.to(self.passage)

    @property
    def is_doubtful(self) -> bool:
        return False

    def as_text(self, speakers: Speakers | None = None) -> str:
        passage = self.passage
        label = f"Passage [{self.number}] of {in_quotes(passage.title)}"
        label += f", page {passage.page}" if passage.page else ""
        label += f", under {in_quotes(passage.heading)}" if passage.heading else ""
        return labelled(label, passage.text)

    def note_used(self, report: Report) -> None:
        report.notes(KnowledgeNotes).passages[self.number] = self.reference

    def note_dropped(self, report: Report, why: Dropped) -> None:
        """It is one of many that might have been found, so its absence says nothing."""


def numbered(passages: Iterable[StoredPassage], given: Mapping[int, Reference]) -> list[Numbered]:
    """One that the turn has had keeps its number."""
    numbers = {reference: number for number, reference in given.items()}
    highest = max(given, default=0)
    result = []
    for passage in passages:
        number = numbers.get(Reference.to(passage), highest + 1)
        highest = max(highest, number)
        result.append(Numbered(number, passage))
    return result


def read_from(
    store: CompartmentStore,
    reference: Reference,
    count: int,
    collections: Collection[str],
    inside: Collection[Place],
) -> list[StoredPassage]:
    """Nothing if its document has gone, or is in none of these collections any more."""
    if reference.collection not in (None, *collections):
        return []
    index = Passages(store, collection=reference.collection)
    return index.read(reference.document, reference.position, count, inside=inside)


class Shown(CompartmentTopic):
    """Stored once a turn does more than answer, so that all its runs and resumptions agree."""

    def of_turn(self, trace: str) -> dict[int, Reference]:
        rows = self._db.find(passages_shown, run_id=trace)
        return {row.number: Reference.model_validate(row, from_attributes=True) for row in rows}

    def add(self, trace: str, passages: Mapping[int, Reference]) -> None:
        for number, reference in passages.items():
            values = reference.model_dump()
            self._db.insert_if_new(passages_shown, run_id=trace, number=number, **values)

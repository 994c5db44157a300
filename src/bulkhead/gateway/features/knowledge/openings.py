"""The collections that a compartment reads, as openings of its wall."""

from dataclasses import dataclass

from bulkhead.adapters.wording import counted
from bulkhead.gateway.contracts.openings import OpeningKind, made
from bulkhead.gateway.contracts.pages import OpenCompartment, View, overview_panel
from bulkhead.gateway.features.knowledge.collection_queries import Collection, Collections, Reader
from bulkhead.gateway.features.knowledge.wording import state_of
from bulkhead.routing.bindings import Compartment
from bulkhead.routing.places import Space

_OTHERS_NAMED = 20


@dataclass(frozen=True, slots=True)
class ReadCollection:
    collection: Collection
    reader: Reader
    others: list[Compartment]


def _find(opened: OpenCompartment) -> list[ReadCollection]:
    collections, here, found = Collections(opened.tenant), opened.compartment.id, []
    for collection in collections.read_by(here):
        readers = {each.compartment: each for each in collections.readers(collection)}
        reader = readers.pop(here)
        others = opened.tenant.compartments.by_id(readers).values()
        found.append(ReadCollection(collection, reader, sorted(others, key=lambda each: each.name)))
    return found


def _describe(read: ReadCollection, confined_to: Space | None) -> str:
    known = [each for each in read.others if confined_to in (None, each.made_in)]
    named = [f"`{each.name}`" for each in known[:_OTHERS_NAMED]]
    if rest := len(read.others) - len(named):
        named.append(counted(rest, "other compartment"))
    parts = [
        f"`{read.collection.name}` is read here, outsiders included, and never written.",
        f"Also read by {', '.join(named)}." if named else "No other compartment reads it.",
        made("Opened", read.reader.made_by, read.reader.made_at),
    ]
    return " ".join(parts)


def _card(opened: OpenCompartment) -> View:
    return View("knowledge/card.html", found=_find(opened), state_of=state_of)


COLLECTIONS = OpeningKind(
    title="Collections",
    position=15,
    find=_find,
    describe=_describe,
    card=overview_panel("overview-right", 15, _card),
    listed_if_none=False,
    noun="collection",
)

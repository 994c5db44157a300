"""Loads the best-scoring entries, and settles their order by what they turn out to be."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from bulkhead.gateway.db.queries.transcript import Kind, Line
from bulkhead.gateway.db.search_index.entries import EntryKind, memory_entry
from bulkhead.gateway.db.search_index.rebuild import Batch
from bulkhead.gateway.db.stores import CompartmentStore
from bulkhead.gateway.services.prompt.parts import Part
from bulkhead.gateway.services.search.query import Query
from bulkhead.routing.places import Place

if TYPE_CHECKING:
    from bulkhead.gateway.services.search.scoring import Scored

_CANDIDATES = 40
_CANDIDATES_IF_ASKED = 100
# A date can lift a line from far down.
_CANDIDATES_IF_DATED = 400
_NAMED_SPEAKER = 1.3
_NAMED_MONTH = 1.5
_NAMED_DAY = 1.5

# A question mark, but not one in the middle of a URL.
_QUESTION = re.compile(r"\?(?!\w)|[？؟]")


@dataclass(frozen=True, slots=True, kw_only=True)
class SearchSource:
    """A feature's records, found beside the transcript. It indexes each as it stores it."""

    load: Callable[[CompartmentStore, Collection[Place], Collection[str]], Mapping[str, Part]]
    """Those of these ids that are its own, and may be read inside these places."""
    texts: Callable[[CompartmentStore, Collection[str]], Mapping[str, str]]
    """What to embed, for those of these ids that are its own."""
    reindex: Callable[[CompartmentStore, str, int], Batch[str]]
    """Indexes again up to so many records, after this id."""


@dataclass(frozen=True, slots=True)
class Hit:
    found: Part | Line
    score: float
    """Comparable only with the other hits of the same search."""


def candidates_for(query: Query, limit: int) -> int:
    """Every turn pays for loading those of an automatic search."""
    if query.automatic:
        return max(limit, _CANDIDATES)
    return max(limit, _CANDIDATES_IF_DATED if query.months else _CANDIDATES_IF_ASKED)


def rank(
    sources: Sequence[SearchSource],
    store: CompartmentStore,
    inside: Collection[Place],
    query: Query,
    best: Sequence["Scored"],
) -> list[Hit]:
    loaded = _load(sources, store, inside, best)
    hits = []
    for one in best:
        found = loaded.get(one.entry)  # It may have been removed a moment ago.
        if found and (one.if_reply_to is None or _replies(found, loaded.get(one.if_reply_to))):
            hits.append(Hit(found, one.score * _boost(found, query)))
    return sorted(hits, key=lambda hit: -hit.score)


def _load(
    sources: Sequence[SearchSource],
    store: CompartmentStore,
    inside: Collection[Place],
    best: Sequence["Scored"],
) -> dict[int, Part | Line]:
    """From the database, and so through the walls a second time."""
    entries: dict[EntryKind, set[int]] = {kind: set() for kind in EntryKind}
    for one in best:
        entries[one.kind].update(filter(None, (one.entry, one.if_reply_to)))
    lines = store.transcript.by_id(entries[EntryKind.LINE])
    lines += store.search.files.by_id(entries[EntryKind.FILE], inside)
    loaded: dict[int, Part | Line] = {
        line.id: line for line in lines if line.private_to in (None, *inside)
    }
    if record_ids := store.search.records(entries[EntryKind.MEMORY]):
        for source in sources:
            records = source.load(store, inside, record_ids)
            loaded |= {memory_entry(record): part for record, part in records.items()}
    return loaded


def _replies(line: Part | Line, before: Part | Line | None) -> bool:
    """If it does not, it may well be a change of subject."""
    if not (isinstance(line, Line) and isinstance(before, Line)):
        return False
    answers = line.kind is Kind.ANSWER and line.turn == before.turn
    return answers or (line.speaker != before.speaker and bool(_QUESTION.search(before.text)))


def _boost(found: Part | Line, query: Query) -> float:
    """Who spoke, and when, lift a match but never make one."""
    if not isinstance(found, Line):
        return 1
    speaker = _NAMED_SPEAKER if query.names(found.speaker) else 1
    month = _NAMED_MONTH if query.dates(found.said_at) else 1
    return speaker * month * (_NAMED_DAY if query.names_a_day_before(found.said_at) else 1)

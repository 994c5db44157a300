"""Loads the best-scoring entries, and settles their order by what they turn out to be."""

import heapq
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

from bulkhead.gateway.db.queries.transcript import Kind, Line
from bulkhead.gateway.db.search_index.entries import memory_entry
from bulkhead.gateway.db.search_index.rebuild import Batch
from bulkhead.gateway.db.search_index.view import Filter, View
from bulkhead.gateway.db.stores import CompartmentStore
from bulkhead.gateway.services.prompt.parts import Part
from bulkhead.gateway.services.search.meaning import Probe
from bulkhead.gateway.services.search.query import Query
from bulkhead.gateway.services.search.scoring import Scored, Survey, score
from bulkhead.routing.places import Place

_CANDIDATES = 40
_NAMED_SPEAKER = 1.5
_NAMED_MONTH = 1.5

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


def candidates_for(limit: int) -> int:
    return max(limit, _CANDIDATES)


def rank(
    sources: Sequence[SearchSource],
    store: CompartmentStore,
    allowed: Filter,
    query: Query,
    survey: Survey,
    probe: Probe | None,
    limit: int,
) -> list[Hit]:
    view = store.search.view(allowed)
    wanted = candidates_for(limit)
    scored = score(view, query, survey, probe, limit)
    # The higher id wins a tie, so memories come first and then the newer line.
    best = heapq.nlargest(wanted, scored, key=lambda one: (one.score, one.entry))
    loaded = _load(sources, store, view, allowed, best) if best else {}

    hits = []
    for one in best:
        found = loaded.get(one.entry)  # It may have been removed a moment ago.
        if found and (one.if_reply_to is None or _replies(found, loaded.get(one.if_reply_to))):
            hits.append(Hit(found, one.score * _boost(found, query)))
    return sorted(hits, key=lambda hit: -hit.score)[:limit]


def _load(
    sources: Sequence[SearchSource],
    store: CompartmentStore,
    view: View,
    allowed: Filter,
    best: Collection[Scored],
) -> dict[int, Part | Line]:
    entries = {entry for one in best for entry in (one.entry, one.if_reply_to) if entry}
    line_ids, record_ids = view.sources(entries)
    loaded: dict[int, Part | Line] = {line.id: line for line in store.transcript.by_id(line_ids)}
    for source in sources:
        records = source.load(store, allowed.inside, record_ids)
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
    return speaker * (_NAMED_MONTH if query.dates(found.said_at) else 1)

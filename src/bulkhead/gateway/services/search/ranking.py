"""Loads the best-scoring entries, and settles their order by what they turn out to be."""

import heapq
import re
from collections.abc import Collection
from dataclasses import dataclass

from bulkhead.gateway.db.queries.transcript import Kind, Line
from bulkhead.gateway.db.search_index.entries import memory_entry
from bulkhead.gateway.db.search_index.view import Filter, View
from bulkhead.gateway.db.stores import CompartmentStore
from bulkhead.gateway.features.memory.queries import Memories, Memory
from bulkhead.gateway.services.search.meaning import Probe
from bulkhead.gateway.services.search.query import Query
from bulkhead.gateway.services.search.scoring import Scored, score
from bulkhead.gateway.services.search.survey import Survey

_CANDIDATES = 40
_NAMED_SPEAKER = 1.5
_NAMED_MONTH = 1.5

# A question mark, but not one in the middle of a URL.
_QUESTION = re.compile(r"\?(?!\w)|[？؟]")


@dataclass(frozen=True, slots=True)
class Hit:
    found: Memory | Line
    score: float
    """Comparable only with the other hits of the same search."""


def candidates_for(limit: int) -> int:
    return max(limit, _CANDIDATES)


def rank(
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
    sources = _load(store, view, allowed, best) if best else {}

    hits = []
    for one in best:
        found = sources.get(one.entry)  # It may have been removed a moment ago.
        if found and (one.if_reply_to is None or _replies(found, sources.get(one.if_reply_to))):
            hits.append(Hit(found, one.score * _boost(found, query)))
    return sorted(hits, key=lambda hit: -hit.score)[:limit]


def _load(
    store: CompartmentStore, view: View, allowed: Filter, best: Collection[Scored]
) -> dict[int, Memory | Line]:
    entries = {entry for one in best for entry in (one.entry, one.if_reply_to) if entry}
    line_ids, memory_ids = view.sources(entries)
    lines = store.transcript.by_id(line_ids)
    memories = Memories(store).by_id(allowed.inside, memory_ids)
    return {line.id: line for line in lines} | {memory_entry(one.id): one for one in memories}


def _replies(line: Memory | Line, before: Memory | Line | None) -> bool:
    """If it does not, it may well be a change of subject."""
    if not (isinstance(line, Line) and isinstance(before, Line)):
        return False
    answers = line.kind is Kind.ANSWER and line.turn == before.turn
    return answers or (line.speaker != before.speaker and bool(_QUESTION.search(before.text)))


def _boost(found: Memory | Line, query: Query) -> float:
    """Who spoke, and when, lift a match but never make one."""
    if isinstance(found, Memory):
        return 1
    speaker = _NAMED_SPEAKER if query.names(found.speaker) else 1
    return speaker * (_NAMED_MONTH if query.dates(found.said_at) else 1)

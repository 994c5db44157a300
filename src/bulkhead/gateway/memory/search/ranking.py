"""Gathers candidates, reads each with the lines around it, and puts the best first."""

import heapq
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from bulkhead.gateway.memory.search.keywords import Counts, Keywords
from bulkhead.gateway.memory.search.meaning import Meaning, Probe
from bulkhead.gateway.memory.search.query import Query
from bulkhead.gateway.store.memories import Memory
from bulkhead.gateway.store.search.entries import FIRST_MEMORY_ENTRY
from bulkhead.gateway.store.search.view import Filter, Surroundings, View
from bulkhead.gateway.store.transaction import CompartmentStore
from bulkhead.gateway.store.transcript import Line

_CANDIDATES = 60

# A reply rarely repeats its question's words, so a line borrows from those around it.
_FROM_BEFORE = 0.4
_FROM_AFTER = 0.2
_MEANING_SHARE = 0.5

_NAMED_SPEAKER = 1.5
_NAMED_MONTH = 1.5
_MEMORY = 1.5


@dataclass(frozen=True, slots=True)
class Hit:
    found: Memory | Line
    score: float
    """Comparable only with the other hits of the same search."""


@dataclass(frozen=True, slots=True)
class _Bar:
    """An entry is related to the query if it reaches either."""

    coverage: float
    nearness: float


_ASKED = _Bar(coverage=0.01, nearness=0.3)
_UNASKED_MEMORY = _Bar(coverage=0.2, nearness=0.35)
_UNASKED_LINE = _Bar(coverage=0.4, nearness=0.45)


def rank(
    store: CompartmentStore, allowed: Filter, query: Query, probe: Probe | None, limit: int
) -> list[Hit]:
    view = store.search.view(allowed)
    wanted = max(limit, _CANDIDATES)
    scores = _scores(view, query, probe, wanted)
    best = heapq.nlargest(wanted, scores, key=lambda entry: (scores[entry], entry))

    entry_of = view.sources(best)
    lines = store.transcript.by_id([id for id in entry_of if isinstance(id, int)])
    memories = store.memories.by_id(allowed.inside, [id for id in entry_of if isinstance(id, str)])
    # Newest first, which is how ties stay.
    found: list[Memory | Line] = [*memories, *sorted(lines, key=lambda line: -line.id)]
    hits = [Hit(one, scores[entry_of[one.id]] * _boost(one, query)) for one in found]
    return sorted(hits, key=lambda hit: -hit.score)[:limit]


def _scores(view: View, query: Query, probe: Probe | None, wanted: int) -> dict[int, float]:
    """Only of entries that are related to the query."""
    keywords = Keywords(view, query.terms)
    meaning = Meaning(view, probe) if probe else None
    candidates = {*keywords.candidates(wanted), *(meaning.candidates(wanted) if meaning else ())}
    if not candidates:
        return {}

    around = view.surroundings(candidates)
    replies = {near.after for near in around.values() if near.after} - candidates
    around |= view.surroundings(replies)
    involved = {*around, *(entry for near in around.values() for entry in near if entry)}
    counts = keywords.counts(involved)
    nearness = meaning.nearness(involved) if meaning else {}

    by_keyword, by_meaning = {}, {}
    for entry, near in around.items():
        bar = _bar(entry, query)
        terms = {*counts[entry], *(counts[near.before] if near.before else ())}
        if keywords.coverage(terms) >= bar.coverage or nearness.get(entry, 0) >= bar.nearness:
            shares = _shares(entry, near)
            by_keyword[entry] = keywords.score(_pooled(counts, shares))
            if entry in nearness:
                by_meaning[entry] = _averaged(nearness, shares)
    return _fused(by_keyword, by_meaning)


def _bar(entry: int, query: Query) -> _Bar:
    if not query.automatic:
        return _ASKED
    return _UNASKED_MEMORY if entry >= FIRST_MEMORY_ENTRY else _UNASKED_LINE


def _shares(entry: int, near: Surroundings) -> dict[int, float]:
    shares = {entry: 1, near.before: _FROM_BEFORE, near.after: _FROM_AFTER}
    return {lender: share for lender, share in shares.items() if lender}


def _pooled(counts: Mapping[int, Counts], shares: Mapping[int, float]) -> Counts:
    pooled: defaultdict[str, float] = defaultdict(float)
    for lender, share in shares.items():
        for term, count in counts[lender].items():
            pooled[term] += share * count
    return pooled


def _averaged(nearness: Mapping[int, float], shares: Mapping[int, float]) -> float:
    known = {lender: share for lender, share in shares.items() if lender in nearness}
    return sum(share * nearness[lender] for lender, share in known.items()) / sum(known.values())


def _fused(by_keyword: Mapping[int, float], by_meaning: Mapping[int, float]) -> dict[int, float]:
    """Each is scaled by its best. An entry that has no vector yet stands on its keywords."""
    keyword, meaning = _scaled(by_keyword), _scaled(by_meaning)
    return {
        entry: (1 - _MEANING_SHARE) * score + _MEANING_SHARE * meaning.get(entry, score)
        for entry, score in keyword.items()
    }


def _scaled(scores: Mapping[int, float]) -> dict[int, float]:
    best = max(scores.values(), default=0) or 1
    return {entry: score / best for entry, score in scores.items()}


def _boost(found: Memory | Line, query: Query) -> float:
    """Who spoke, and when, lift a match but never make one."""
    if isinstance(found, Memory):
        return _MEMORY
    speaker = _NAMED_SPEAKER if query.names(found.speaker) else 1
    return speaker * (_NAMED_MONTH if query.dates(found.said_at) else 1)

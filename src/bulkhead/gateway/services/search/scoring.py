"""Gathers candidates, scores each with the lines around it, and drops what is unrelated."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from bulkhead.gateway.db.search_index.entries import is_memory
from bulkhead.gateway.db.search_index.view import Surroundings, View
from bulkhead.gateway.services.search.keywords import Counts, Keywords
from bulkhead.gateway.services.search.meaning import Embedded, Meaning, Probe, newest_vectors
from bulkhead.gateway.services.search.query import Query

# A reply rarely repeats its question's words, so a line borrows from those around it.
_FROM_BEFORE = 0.4
_FROM_AFTER = 0.2
_MEANING_SHARE = 0.5
# A person has confirmed a memory, and it has no lines to borrow from.
_MEMORY = 1.5
# How many candidates meaning adds to those of the keywords.
_NEAREST = 20


@dataclass(frozen=True, slots=True)
class Survey:
    """The half of a search that can be done while the query is being embedded.

    It only proposes entries. Scoring filters them again, as they may have changed since.
    """

    keywords: Keywords
    candidates: set[int]
    vectors: Embedded

    @classmethod
    def take(cls, view: View, query: Query, model: str | None, wanted: int) -> Self:
        keywords = Keywords(view, query.terms)
        vectors = newest_vectors(view, model) if model else []
        return cls(keywords, keywords.candidates(wanted), vectors)


@dataclass(frozen=True, slots=True)
class Scored:
    entry: int
    score: float
    if_reply_to: int | None
    """Set when only that line, the one before, is about the query."""


@dataclass(frozen=True, slots=True)
class _Bar:
    """An entry is related to the query if it reaches either."""

    coverage: float
    nearness: float


_ASKED = _Bar(coverage=0.001, nearness=0.3)
_UNASKED_MEMORY = _Bar(coverage=0.2, nearness=0.35)
_UNASKED_LINE = _Bar(coverage=0.4, nearness=0.45)


def score(
    view: View, query: Query, survey: Survey, probe: Probe | None, limit: int
) -> list[Scored]:
    keywords = survey.keywords
    meaning = Meaning(view, probe, survey.vectors) if probe else None
    candidates = survey.candidates | (
        meaning.candidates(max(limit, _NEAREST)) if meaning else set()
    )
    if not candidates:
        return []

    around = view.surroundings(candidates)
    around |= view.surroundings({near.after for near in around.values() if near.after} - candidates)
    involved = {*around, *(entry for near in around.values() for entry in near if entry)}
    counts = keywords.counts(view, involved)
    nearness = meaning.nearness(involved) if meaning else {}

    by_keyword, by_meaning, replies = {}, {}, {}
    for entry, near in around.items():
        bar = _bar(entry, query)
        terms = {*counts[entry], *(counts[near.before] if near.before else ())}
        is_near = nearness.get(entry, 0) >= bar.nearness
        if not is_near and keywords.coverage(terms) < bar.coverage:
            continue
        if not is_near and not counts[entry]:
            replies[entry] = near.before
        shares = _shares(entry, near)
        by_keyword[entry] = keywords.score(_pooled(counts, shares))
        if entry in nearness:
            by_meaning[entry] = _averaged(nearness, shares)
    return [
        Scored(entry, fused * (_MEMORY if is_memory(entry) else 1), replies.get(entry))
        for entry, fused in _fused(by_keyword, by_meaning).items()
    ]


def _bar(entry: int, query: Query) -> _Bar:
    if not query.automatic:
        return _ASKED
    return _UNASKED_MEMORY if is_memory(entry) else _UNASKED_LINE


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

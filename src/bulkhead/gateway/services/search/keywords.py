"""BM25, on the statistics of what the asker may see."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cache

from bulkhead.gateway.db.search_index.entries import FIRST_MEMORY_ENTRY
from bulkhead.gateway.db.search_index.view import View

SAMPLE_SIZE = 2_500
POSTINGS_BUDGET = 4_000
_SATURATION = 0.9
_LENGTH_PENALTY = 0.3
# One Chinese character is more often part of another word than a word.
_SINGLE_CHARACTER = 0.4
# Among a handful of texts every word looks common, so rarity is judged as if there were this many.
_LEAST_SIZE = 100
# However long the query, a text that has this many of its rare words has covered it.
_ENOUGH_RARE_WORDS = 3

Counts = Mapping[str, float]
"""How often a text has each of the query's terms, corrected for its length."""


class Keywords:
    def __init__(self, view: View, terms: Collection[str]) -> None:
        sample = view.sample(SAMPLE_SIZE)
        size = max(sample.size, _LEAST_SIZE)
        self._mean_length = sample.mean_length
        frequencies = view.frequencies(terms, sample)
        self._weights = {
            term: _rarity(frequency, size) * (_SINGLE_CHARACTER if len(term) == 1 else 1)
            for term, frequency in frequencies.items()
        }
        is_whole = sample.size < SAMPLE_SIZE
        self._absent = {term for term, count in frequencies.items() if is_whole and not count}
        self._full_weight = min(sum(self._weights.values()), _ENOUGH_RARE_WORDS * _rarity(1, size))
        self._postings: dict[str, Sequence[tuple[int, int, int]]] = {}
        self._partly_read: list[str] = []
        self._read_postings(view)

    def candidates(self, limit: int) -> set[int]:
        scores: defaultdict[int, float] = defaultdict(float)
        # Thousands of postings share a few dozen pairs of these.
        strength = cache(lambda times, length: _saturate(self._corrected(times, length)))
        for term, postings in self._postings.items():
            weight = self._weights[term]
            for entry, times, length in postings:
                scores[entry] += weight * strength(times, length)
        return shortlist(scores, limit)

    def counts(self, view: View, entries: Collection[int]) -> dict[int, Counts]:
        found: dict[int, dict[str, float]] = {entry: {} for entry in entries}
        for term, postings in self._postings.items():
            for entry, times, length in postings:
                if entry in found:
                    found[entry][term] = self._corrected(times, length)
        if self._partly_read:
            for entry, term, times, length in view.matches(self._partly_read, entries):
                found[entry][term] = self._corrected(times, length)
        return dict(found)

    def score(self, counts: Counts) -> float:
        return math.fsum(self._weights[term] * _saturate(count) for term, count in counts.items())

    def coverage(self, terms: Collection[str]) -> float:
        """How much of the query these terms make up, where 1 is enough."""
        return sum(self._weights[term] for term in terms) / self._full_weight if terms else 0

    def _read_postings(self, view: View) -> None:
        """The rarest term is read first, and what it leaves of its share goes to the others."""
        unread = sorted(self._weights, key=self._weights.__getitem__)
        budget = POSTINGS_BUDGET
        while unread:
            share = budget // len(unread)
            term = unread.pop()
            postings = [] if term in self._absent else view.holding(term, share)
            self._postings[term] = postings
            budget -= len(postings)
            if len(postings) == share:
                self._partly_read.append(term)

    def _corrected(self, times: int, length: int) -> float:
        return times / (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * length / self._mean_length)


def _rarity(frequency: int, size: int) -> float:
    return math.log((size + 1) / (min(frequency, size) + 0.5))


def _saturate(count: float) -> float:
    return count * (_SATURATION + 1) / (count + _SATURATION)


def shortlist(scores: Mapping[int, float], limit: int) -> set[int]:
    """The best lines and, apart, the best memories, so that no amount of talk can bury one."""
    entries = sorted(scores)
    first_memory = bisect_left(entries, FIRST_MEMORY_ENTRY)
    kinds = entries[:first_memory], entries[first_memory:]
    # The sort is stable, so the higher id wins a tie.
    return {entry for kind in kinds for entry in sorted(kind, key=scores.__getitem__)[-limit:]}

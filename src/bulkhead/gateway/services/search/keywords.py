"""BM25, on the statistics of what the asker may see."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bulkhead.gateway.db.search_index.terms import code_of
from bulkhead.gateway.services.search.snapshot import Array
from bulkhead.gateway.services.search.surroundings import Surroundings
from bulkhead.gateway.services.search.visible import Visible

_SATURATION = 0.9
_LENGTH_PENALTY = 0.3
_BORROWED = {-2: 0.3, -1: 0.4, 1: 0.2}
# One Chinese character is more often part of another word than a word.
_SINGLE_CHARACTER = 0.4
# Among a handful of texts every word looks common, so rarity is judged as if there were this many.
_LEAST_SIZE = 100
# However long the query, a text that has this many of its rare words has covered it.
_ENOUGH_RARE_WORDS = 3


class Matches(NamedTuple):
    score: Array
    has_a_term: Array
    coverage: Array
    """How much of the query it has, together with the line before it. 1 is enough."""


def match(visible: Visible, around: Surroundings, terms: Sequence[str]) -> Matches:
    size = max(visible.size, _LEAST_SIZE)
    lengths = visible.column("length").astype(np.float32)
    damping = 1 - _LENGTH_PENALTY + _LENGTH_PENALTY * lengths / max(float(lengths.mean()), 1)
    score, covered = np.zeros((2, visible.size), np.float32)
    has_a_term = np.zeros(visible.size, bool)
    whole_weight = 0.0
    for term, times in zip(terms, visible.uses([code_of(term) for term in terms]), strict=True):
        frequency = 0 if times is None else int(np.count_nonzero(times))
        weight = _rarity(frequency, size) * (_SINGLE_CHARACTER if len(term) == 1 else 1)
        whole_weight += weight
        if times is None or not frequency:
            continue
        count = times / damping
        pooled = count + around.borrowed(count, _BORROWED)
        score += weight * (_SATURATION + 1) * pooled / (pooled + _SATURATION)
        covered += np.float32(weight) * (times + around.borrowed(times, {-1: 1}) > 0)
        has_a_term |= times > 0
    enough = min(whole_weight, _ENOUGH_RARE_WORDS * _rarity(1, size))
    return Matches(score, has_a_term, covered / enough)


def _rarity(frequency: int, size: int) -> float:
    return math.log((size + 1) / (frequency + 0.5))

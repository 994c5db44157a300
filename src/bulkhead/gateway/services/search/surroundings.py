"""A reply rarely repeats its question's words, so a line borrows from those around it."""

from collections.abc import Mapping

import numpy as np

from bulkhead.gateway.services.search.snapshot import Array

Shares = Mapping[int, float]
"""How much is borrowed, by distance: -1 is the line before."""

_STRETCH = 50
"""In lines. One session can last for years, and then has many subjects."""


class Surroundings:
    def __init__(self, sessions: Array, is_line: Array) -> None:
        self._sessions = sessions
        self._is_line = is_line
        self._has_lines = bool(is_line.any())
        self._linked: dict[int, Array] = {}

    def borrowed(self, values: Array, shares: Shares) -> Array:
        """For each entry, the sum of its shares of the values around it, in its own session."""
        total = np.zeros(len(values), np.float32)
        for offset, share in shares.items() if self._has_lines else ():
            far = abs(offset)
            linked = self._links(far)
            if offset < 0:
                total[far:] += share * (values[:-far] * linked)
            else:
                total[:-far] += share * (values[far:] * linked)
        return total

    def best_nearby(self, scores: Array) -> Array:
        """For each line, the best score in its stretch of talk. Any other entry has its own."""
        places = np.arange(len(scores))
        opens = np.concatenate([[True], ~self._links(1)])
        opened_at = np.maximum.accumulate(places * opens)
        starts = np.flatnonzero((places - opened_at) % _STRETCH == 0)
        return np.maximum.reduceat(scores, starts).repeat(np.diff(starts, append=len(scores)))

    def _links(self, far: int) -> Array:
        if far not in self._linked:
            together = self._sessions[far:] == self._sessions[:-far]
            self._linked[far] = together & self._is_line[far:]
        return self._linked[far]

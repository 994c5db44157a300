"""How near in meaning a compartment's entries are to a query."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from bulkhead.gateway.db.search_index.view import View
from bulkhead.gateway.services.search.candidates import shortlist
from bulkhead.gateway.services.search.vectors import cosines

VECTORS_READ = 2_000

Embedded = Sequence[tuple[int, bytes]]
"""Entries with their vectors."""


@dataclass(frozen=True, slots=True)
class Probe:
    """A query, embedded."""

    model: str
    vector: bytes
    unrelated: float
    """Its cosine with text on other subjects: near 0 for some models, and 0.7 for others."""


def newest_vectors(view: View, model: str) -> Embedded:
    return view.newest_vectors(model, VECTORS_READ)


class Meaning:
    """Nearness runs from 0, for unrelated text, to 1."""

    def __init__(self, view: View, probe: Probe, newest: Embedded) -> None:
        self._view = view
        self._probe = probe
        self._known = self._measure(newest)

    def candidates(self, limit: int) -> set[int]:
        return shortlist(self._known, limit)

    def nearness(self, entries: Collection[int]) -> dict[int, float]:
        """Leaves out those that have no vector yet."""
        if older := [entry for entry in entries if entry not in self._known]:
            self._known |= self._measure(self._view.vectors(self._probe.model, older))
        return {entry: self._known[entry] for entry in entries if entry in self._known}

    def _measure(self, rows: Embedded) -> dict[int, float]:
        probe = self._probe
        # A server can swap its model and keep the name.
        vectors = {entry: vector for entry, vector in rows if len(vector) == len(probe.vector)}
        measured = cosines(probe.vector, list(vectors.values()))
        span = max(1 - probe.unrelated, 0.01)
        return {
            entry: (cosine - probe.unrelated) / span if cosine > probe.unrelated else 0
            for entry, cosine in zip(vectors, measured, strict=True)
        }

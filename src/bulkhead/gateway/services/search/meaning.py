"""How near in meaning a compartment's entries are to a query.

NumPy is imported late, so that a server with no embedder never loads it.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from bulkhead.gateway.db.search_index.view import View
from bulkhead.gateway.services.search.embedder import Vector
from bulkhead.gateway.services.search.keywords import shortlist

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


_LARGEST_BYTE = 127


def pack(vector: Vector) -> bytes:
    """One byte a dimension. Only the direction matters, and that survives the rounding."""
    import numpy as np

    values = np.asarray(vector, dtype=np.float32)
    if values.ndim != 1 or not values.size or not np.isfinite(values).all():
        raise ValueError("not a vector")
    largest = np.abs(values).max() or 1
    return bytes(np.rint(values / largest * _LARGEST_BYTE).astype(np.int8).tobytes())


def cosines(vector: bytes, others: Sequence[bytes]) -> list[float]:
    """All are packed, and of one size."""
    import numpy as np

    packed = np.frombuffer(b"".join([vector, *others]), dtype=np.int8)
    rows = packed.reshape(-1, len(vector)).astype(np.float32)
    # `einsum` stays on this thread, where a matrix product would wake a pool of them.
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows)).clip(min=1)
    products = np.einsum("ij,j->i", rows[1:], rows[0])
    return list((products / lengths[1:] / lengths[0]).tolist())

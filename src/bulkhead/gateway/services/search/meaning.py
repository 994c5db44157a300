"""Vectors as they are stored, and a query's.

NumPy is imported late, so that a server starts without it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from bulkhead.gateway.services.search.embedder import Vector


@dataclass(frozen=True, slots=True)
class Probe:
    """A query, embedded."""

    vectors: Sequence[bytes]
    """One for each piece of it. A text is as near as it is to the nearest."""
    unrelated: float
    """Its cosine with text on other subjects: near 0 for some models, and 0.7 for others."""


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

"""A process's copy of one index, as arrays. It holds codes and vectors, and no text.

A snapshot never changes. Bringing it up to date makes another, which shares most of its arrays.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from bulkhead.gateway.db.search_index.rows import CHECKSUM_MODULUS, IndexRows, Rows, Totals
from bulkhead.gateway.db.search_index.terms import CODE_BYTES

Array = NDArray[Any]
Run = TypeVar("Run")

# Texts that are only compared are held as their `hash`.
_ENTRY = np.dtype(
    [
        *((name, "i8") for name in ("id", "stamp", "kind", "private_to", "session", "turn")),
        ("expires_at", "datetime64[us]"),
        ("length", "i8"),
    ]
)
_POSITION_BITS = 32
_POSITION_MASK = (1 << _POSITION_BITS) - 1
_EXACT_AS_A_FLOAT = (1 << 52) - 1
_SMALL_RUN = 4_096


class VectorRun(NamedTuple):
    positions: Array
    vectors: Array
    lengths: Array


@dataclass(frozen=True, slots=True)
class Snapshot:
    entries: Array = field(default_factory=lambda: np.empty(0, _ENTRY))
    """Only ever added to, so that a position stays good."""
    current: Array = field(default_factory=lambda: np.empty(0, bool))
    """False for an entry that has since been changed or removed."""
    order: Array = field(default_factory=lambda: np.empty(0, np.int64))
    """The positions, with each session's lines together and in their order."""
    postings: Sequence[Array] = ()
    """Sorted runs. For each use of a term there is its code, with a position in the low bits."""
    vectors: Sequence[VectorRun] = ()

    @property
    def size(self) -> int:
        """In bytes."""
        arrays = [self.entries, self.order, *self.postings, *(run.vectors for run in self.vectors)]
        return sum(array.nbytes for array in arrays)

    def refreshed(self, index: IndexRows) -> "Snapshot":
        """What the database holds now. Unless something was removed, it reads only what is new."""
        if len(self.entries) > 2 * np.count_nonzero(self.current):
            return Snapshot().refreshed(index)
        newest = int(self.entries["stamp"].max(initial=0))
        snapshot = self._with(index.stamped_after(newest))
        if not len(self.entries) or snapshot._totals() == index.totals():  # noqa: SLF001
            return snapshot
        return snapshot._reconciled(index)  # noqa: SLF001

    def uses(self, codes: Sequence[int]) -> Iterator[Array]:
        """For each term, the position of an entry for each time that the entry has it."""
        lowest = np.array(codes, np.uint64) << _POSITION_BITS
        highest = lowest | _POSITION_MASK
        spans = [
            (run, run.searchsorted(lowest).tolist(), run.searchsorted(highest).tolist())
            for run in self.postings
        ]
        for term in range(len(codes)):
            found = [run[starts[term] : ends[term]] for run, starts, ends in spans]
            yield (np.concatenate(found) & _POSITION_MASK).view(np.int64)

    def _totals(self) -> Totals:
        stamps = self.entries["stamp"][self.current]
        return Totals(len(stamps), int((stamps % CHECKSUM_MODULUS).sum()))

    def _reconciled(self, index: IndexRows) -> Self:
        stamps = dict(index.stamps())
        ids = self.entries["id"].tolist()
        stamps_now = np.array([stamps.get(entry, 0) for entry in ids], np.int64)
        current = self.current & (self.entries["stamp"] == stamps_now)
        lacking = stamps.keys() - self.entries["id"][current].tolist()
        return replace(self, current=current)._with(index.by_id(lacking))  # noqa: SLF001

    def _with(self, rows: Rows) -> Self:
        if not rows:
            return self
        *facts, terms, vectors = zip(*rows, strict=True)
        added = _entries(facts, terms)
        positions = np.arange(len(self.entries), len(self.entries) + len(added))
        entries = np.concatenate([self.entries, added], dtype=_ENTRY)
        kept = self.current & ~np.isin(self.entries["id"], added["id"])
        postings = _postings(terms, positions.repeat(added["length"]))
        return replace(
            self,
            entries=entries,
            current=np.concatenate([kept, np.ones(len(added), bool)]),
            order=_by_session(entries, np.concatenate([self.order, positions])),
            postings=_merged([*self.postings, postings], _join_postings),
            vectors=_merged([*self.vectors, *_vector_runs(vectors, positions)], _join_vectors),
        )


def _entries(facts: Sequence[Sequence[Any]], terms: Sequence[bytes]) -> Array:
    ids, stamps, kinds, places, sessions, turns, expiries = facts
    entries = np.empty(len(ids), _ENTRY)
    entries["id"], entries["stamp"], entries["expires_at"] = ids, stamps, expiries
    for name, texts in (("kind", kinds), ("private_to", places), ("session", sessions)):
        entries[name] = list(map(hash, texts))
    entries["turn"] = [turn or 0 for turn in turns]
    entries["length"] = [len(packed) // CODE_BYTES for packed in terms]
    return entries


def _postings(terms: Sequence[bytes], positions: Array) -> Array:
    postings = np.frombuffer(b"".join(terms), "<u4").astype(np.uint64)
    postings <<= _POSITION_BITS
    postings |= positions.view(np.uint64)
    postings.sort()
    return postings


def _by_session(entries: Array, nearly_sorted: Array) -> Array:
    # Complex numbers sort as pairs, and unlike `lexsort` gain from being nearly in order.
    pairs: Array = (entries["session"] & _EXACT_AS_A_FLOAT) + 1j * entries["id"]
    return nearly_sorted[pairs[nearly_sorted].argsort(kind="stable")]


def _vector_runs(vectors: Sequence[bytes | None], positions: Array) -> Iterator[VectorRun]:
    """One for each width, since a server can swap its model and keep the name."""
    by_width: defaultdict[int, dict[int, bytes]] = defaultdict(dict)
    for position, vector in zip(positions.tolist(), vectors, strict=True):
        if vector:
            by_width[len(vector)][position] = vector
    for width, alike in by_width.items():
        matrix = np.frombuffer(b"".join(alike.values()), np.int8).reshape(-1, width)
        lengths = np.sqrt(np.einsum("ij,ij->i", matrix, matrix, dtype=np.float32)).clip(min=1)
        yield VectorRun(np.array(list(alike)), matrix, lengths)


def _merged(runs: list[Run], join: Callable[[Run, Run], Run | None]) -> list[Run]:
    """Only runs of a like size are joined, so they stay few and a large one is seldom copied."""
    while len(runs) > 1 and (joined := join(runs[-2], runs[-1])) is not None:
        runs[-2:] = [joined]
    return runs


def _join_postings(older: Array, newer: Array) -> Array | None:
    if len(older) > max(2 * len(newer), _SMALL_RUN):
        return None
    return np.sort(np.concatenate([older, newer]), kind="stable")


def _join_vectors(older: VectorRun, newer: VectorRun) -> VectorRun | None:
    is_alike = older.vectors.shape[1] == newer.vectors.shape[1]
    if not is_alike or len(older.vectors) > 2 * len(newer.vectors):
        return None
    return VectorRun(*map(np.concatenate, zip(older, newer, strict=True)))

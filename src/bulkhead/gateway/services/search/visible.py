"""The entries that one asker may see. Ranking is given no others, so they cannot sway it."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from bulkhead.gateway.db.handle import now
from bulkhead.gateway.db.search_index.entries import EntryKind
from bulkhead.gateway.services.search.filters import Filter
from bulkhead.gateway.services.search.snapshot import Array, Snapshot

_VECTORS_AT_ONCE = 1_024
"""So many stay in the processor's cache while they are turned into floats."""


class Visible:
    """Every array here has one item for each entry, and a session's lines stand in their order."""

    def __init__(
        self,
        snapshots: Sequence[Snapshot],
        allowed: Filter,
        resets: Callable[[], Mapping[str, int]],
    ) -> None:
        self._parts = [
            (snapshot, _positions(snapshot, allowed, resets))
            for snapshot in snapshots
            if len(snapshot.entries)
        ]
        self.size = sum(len(positions) for _, positions in self._parts)

    def column(self, name: str) -> Array:
        return np.concatenate([each.entries[name][positions] for each, positions in self._parts])

    def uses(self, codes: Sequence[int]) -> Iterator[Array | None]:
        """For each term, how often each entry has it. `None` if none has."""
        for found in zip(*(snapshot.uses(codes) for snapshot, _ in self._parts), strict=True):
            if not any(map(len, found)):
                yield None
                continue
            times = [
                np.bincount(uses, minlength=len(snapshot.entries))[positions]
                for uses, (snapshot, positions) in zip(found, self._parts, strict=True)
            ]
            yield np.concatenate(times, dtype=np.float32)

    def cosines(self, vectors: Sequence[bytes]) -> Array:
        """With the nearest of these. NaN for an entry that has no vector yet."""
        asked = np.frombuffer(b"".join(vectors), np.int8).reshape(len(vectors), -1).astype("f4")
        asked /= np.linalg.norm(asked, axis=1, keepdims=True).clip(min=1)
        return np.concatenate([_cosines(each, asked)[positions] for each, positions in self._parts])


def _positions(
    snapshot: Snapshot, allowed: Filter, resets: Callable[[], Mapping[str, int]]
) -> Array:
    entries = snapshot.entries
    places = [None, *map(str, allowed.inside)]
    shown = snapshot.current & _among(entries["private_to"], places)
    shown &= _among(entries["kind"], [kind.value for kind in allowed.kinds])
    shown &= ~(entries["expires_at"] <= np.datetime64(now().replace(tzinfo=None)))
    if skip := allowed.skip:
        shown &= (entries["session"] != hash(skip.session)) | (entries["turn"] < skip.from_turn)
    if allowed.hide_reset and (shown & is_kind(entries["kind"], EntryKind.LINE)).any():
        shown &= ~_before_a_reset(entries, resets())
    positions: Array = snapshot.order[shown[snapshot.order]]
    return positions


def is_kind(kinds: Array, kind: EntryKind) -> Array:
    return _among(kinds, [kind.value])


def _among(hashes: Array, texts: Sequence[str | None]) -> Array:
    """For a few texts, this is much faster than `isin`."""
    found = np.zeros(len(hashes), bool)
    for text in texts:
        found |= hashes == hash(text)
    return found


def _before_a_reset(entries: Array, resets: Mapping[str, int]) -> Array:
    if not resets:
        return np.zeros(len(entries), bool)
    sessions, turns = np.array(sorted((hash(each), turn) for each, turn in resets.items())).T
    nearest = sessions.searchsorted(entries["session"]).clip(max=len(sessions) - 1)
    hidden: Array = (sessions[nearest] == entries["session"]) & (entries["turn"] <= turns[nearest])
    return hidden


def _cosines(snapshot: Snapshot, asked: Array) -> Array:
    cosines = np.full(len(snapshot.entries), np.nan, np.float32)
    for run in snapshot.vectors:
        if run.vectors.shape[1] != asked.shape[1]:
            continue
        for start in range(0, len(run.vectors), _VECTORS_AT_ONCE):
            some = slice(start, start + _VECTORS_AT_ONCE)
            # `einsum` stays on this thread, where a matrix product would wake a pool of them.
            products = np.einsum("ij,kj->ik", run.vectors[some].astype(np.float32), asked)
            cosines[run.positions[some]] = products.max(axis=1) / run.lengths[some]
    return cosines

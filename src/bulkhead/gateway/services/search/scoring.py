"""Scores every visible entry by keyword and by meaning, and drops what is unrelated."""

from dataclasses import dataclass

import numpy as np

from bulkhead.gateway.db.search_index.entries import EntryKind
from bulkhead.gateway.services.search import keywords
from bulkhead.gateway.services.search.meaning import Probe
from bulkhead.gateway.services.search.query import Query
from bulkhead.gateway.services.search.snapshot import Array
from bulkhead.gateway.services.search.surroundings import Surroundings
from bulkhead.gateway.services.search.visible import Visible, is_kind

_BORROWED = {-1: 0.4, 1: 0.2}
_MEANING_SHARE = 0.5
# Talk stays on a subject for a while, so a good match vouches for the lesser ones near it.
_FROM_BEST_NEARBY = 0.7
# Of two lines that match alike, the longer more often says something.
_LENGTH_EXPONENT = 0.1
_LONG_LINE = 50
# A person has confirmed a memory, and it has no lines to borrow from.
_MEMORY = 1.5
_KINDS = {hash(kind.value): kind for kind in EntryKind}


@dataclass(frozen=True, slots=True)
class Scored:
    entry: int
    kind: EntryKind
    score: float
    if_reply_to: int | None
    """Set when only that line, the one before, is about the query."""


@dataclass(frozen=True, slots=True)
class _Bar:
    """An entry is related to the query if it reaches either."""

    coverage: float
    nearness: float


_ASKED = _Bar(coverage=1e-9, nearness=0.2)
_UNASKED_RECORD = _Bar(coverage=0.2, nearness=0.35)
"""For memories and knowledge, which were put there to be drawn on."""
_UNASKED_LINE = _Bar(coverage=0.4, nearness=0.45)


def best(visible: Visible, query: Query, probe: Probe | None, wanted: int) -> list[Scored]:
    """The best first. The higher id wins a tie, so memories come first and then the newer line."""
    if not visible.size:
        return []
    ids, kinds = visible.column("id"), visible.column("kind")
    is_line = is_kind(kinds, EntryKind.LINE)
    around = Surroundings(visible.column("session"), is_line)
    matches = keywords.match(visible, around, query.terms)
    nearness = _nearness(visible, probe) if probe else np.full(visible.size, np.nan, np.float32)

    is_memory = is_kind(kinds, EntryKind.MEMORY)
    is_record = is_memory | is_kind(kinds, EntryKind.KNOWLEDGE)
    record, line = (_UNASKED_RECORD, _UNASKED_LINE) if query.automatic else (_ASKED, _ASKED)
    is_near = nearness >= np.where(is_record, record.nearness, line.nearness)
    is_covered = matches.coverage >= np.where(is_record, record.coverage, line.coverage)
    related = np.flatnonzero(is_near | is_covered)
    if not len(related):
        return []

    scores = np.zeros(visible.size, np.float32)
    meaning = _averaged(nearness, around)[related] if probe else None
    scores[related] = _fused(matches.score[related], meaning)
    if is_line.any():
        scores += _FROM_BEST_NEARBY * around.best_nearby(scores)
        scores[is_line] *= _substance(visible.column("length")[is_line])
    scores[is_memory] *= _MEMORY
    stands_alone = is_near | matches.has_a_term
    chosen = related[_highest(scores[related], ids[related], wanted)]
    return [
        Scored(
            int(ids[at]), _KINDS[kinds[at]], score, None if stands_alone[at] else int(ids[at - 1])
        )
        for at, score in zip(chosen.tolist(), scores[chosen].tolist(), strict=True)
    ]


def _fused(by_keyword: Array, by_meaning: Array | None) -> Array:
    """Each is scaled by its best. An entry that has no vector yet stands on its keywords."""
    keyword = _scaled(by_keyword)
    if by_meaning is None:
        return keyword
    meaning = np.where(np.isnan(by_meaning), keyword, _scaled(by_meaning))
    return (1 - _MEANING_SHARE) * keyword + _MEANING_SHARE * meaning


def _substance(lengths: Array) -> Array:
    """It is 1 for a line of the mean length."""
    counted = 1 + lengths.clip(max=_LONG_LINE)
    substance: Array = (counted / counted.mean()) ** _LENGTH_EXPONENT
    return substance


def _nearness(visible: Visible, probe: Probe) -> Array:
    """From 0, for unrelated text, to 1."""
    span = max(1 - probe.unrelated, 0.01)
    nearness: Array = ((visible.cosines(probe.vectors) - probe.unrelated) / span).clip(min=0)
    return nearness


def _averaged(nearness: Array, around: Surroundings) -> Array:
    is_known = ~np.isnan(nearness)
    total = nearness + around.borrowed(np.where(is_known, nearness, 0), _BORROWED)
    averaged: Array = total / (1 + around.borrowed(is_known.astype(np.float32), _BORROWED))
    return averaged


def _scaled(scores: Array) -> Array:
    scaled: Array = scores / (np.fmax.reduce(scores, initial=0) or 1)
    return scaled


def _highest(scores: Array, ids: Array, wanted: int) -> Array:
    cut = max(len(scores) - wanted, 0)
    contenders = np.flatnonzero(scores >= np.partition(scores, cut)[cut])
    return contenders[np.lexsort((ids[contenders], scores[contenders]))[::-1][:wanted]]

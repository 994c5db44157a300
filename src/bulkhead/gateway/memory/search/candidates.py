"""Chooses which entries are worth scoring in full."""

import heapq
from collections.abc import Mapping

from bulkhead.gateway.store.search.entries import is_memory


def shortlist(scores: Mapping[int, float], limit: int) -> set[int]:
    """The best lines and, apart, the best memories, so that no amount of talk can bury one."""
    memories = [(score, entry) for entry, score in scores.items() if is_memory(entry)]
    lines = [(score, entry) for entry, score in scores.items() if not is_memory(entry)]
    return {entry for kind in (memories, lines) for _, entry in heapq.nlargest(limit, kind)}

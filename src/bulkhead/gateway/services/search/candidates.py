"""Chooses which entries are worth scoring in full."""

from bisect import bisect_left
from collections.abc import Mapping

from bulkhead.gateway.db.search_index.entries import FIRST_MEMORY_ENTRY


def shortlist(scores: Mapping[int, float], limit: int) -> set[int]:
    """The best lines and, apart, the best memories, so that no amount of talk can bury one."""
    entries = sorted(scores)
    first_memory = bisect_left(entries, FIRST_MEMORY_ENTRY)
    kinds = entries[:first_memory], entries[first_memory:]
    # The sort is stable, so the higher id wins a tie.
    return {entry for kind in kinds for entry in sorted(kind, key=scores.__getitem__)[-limit:]}

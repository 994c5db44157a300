"""The half of a search that can be done while the query is being embedded."""

from dataclasses import dataclass
from typing import Self

from bulkhead.gateway.memory.search.keywords import Keywords
from bulkhead.gateway.memory.search.meaning import Embedded, newest_vectors
from bulkhead.gateway.memory.search.query import Query
from bulkhead.gateway.store.search.view import View


@dataclass(frozen=True, slots=True)
class Survey:
    """It only proposes entries. Scoring filters them again, as they may have changed since."""

    keywords: Keywords
    candidates: set[int]
    vectors: Embedded

    @classmethod
    def take(cls, view: View, query: Query, model: str | None, wanted: int) -> Self:
        keywords = Keywords(view, query.terms)
        vectors = newest_vectors(view, model) if model else []
        return cls(keywords, keywords.candidates(wanted), vectors)

"""The half of a search that can be done while the query is being embedded."""

from dataclasses import dataclass
from typing import Self

from bulkhead.gateway.db.search_index.view import View
from bulkhead.gateway.services.search.keywords import Keywords
from bulkhead.gateway.services.search.meaning import Embedded, newest_vectors
from bulkhead.gateway.services.search.query import Query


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

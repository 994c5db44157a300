"""Gives an answer its list of sources, or replaces one that must have a source and has none."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from bulkhead.gateway.contracts.tools import Bound
from bulkhead.gateway.db.search_index.passages import StoredPassage
from bulkhead.gateway.features.knowledge.available import available_to
from bulkhead.gateway.features.knowledge.citations import check_citations, marks
from bulkhead.gateway.features.knowledge.collection_queries import Copies
from bulkhead.gateway.features.knowledge.numbering import KnowledgeNotes, Shown, read_from
from bulkhead.gateway.features.knowledge.wording import source_of
from bulkhead.gateway.services.prompt.report import Report

NOT_COVERED = "The documents that I have do not cover that."

# A question mark, but not one in the middle of a URL.
_QUESTION = re.compile(r"\?(?!\w)|[？؟]")


@dataclass(frozen=True, slots=True)
class Answering:
    trace: str
    question: str
    is_grounded: bool

    def revise(self, bound: Bound, answer: str, report: Report) -> str:
        store, scope, notes = bound.store, bound.scope, report.notes(KnowledgeNotes)
        notes.passages |= Shown(store).of_turn(self.trace)  # With those of its consults.
        _, cited = check_citations(answer, notes.passages)
        collections = available_to(store, scope).collections if cited else []
        sources = {
            number: passage
            for number in cited
            for passage in read_from(store, notes.passages[number], 1, collections, scope.inside)
        }
        answer, notes.cited = check_citations(answer, sources)
        notes.has_source = bool(sources)
        if sources:
            return f"{answer.rstrip()}\n\n{_list_of(bound, sources)}"
        notes.is_unanswered = self.is_grounded or bool(_QUESTION.search(self.question))
        return NOT_COVERED if self.is_grounded else answer


def _list_of(bound: Bound, sources: Mapping[int, StoredPassage]) -> str:
    numbers = defaultdict(list)
    for number, passage in sources.items():
        copies = passage.collection and Copies(bound.tenant, passage.collection)
        link = copies.link_of(passage.document) if copies else None
        numbers[source_of(passage, link)].append(number)
    return "\n".join(["Sources:", *(f"- {marks(each)} {name}" for name, each in numbers.items())])

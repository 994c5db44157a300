"""Reads the index as one asker may see it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import Executable

from bulkhead.gateway.db.handle import Handle, now
from bulkhead.gateway.db.privacy import asked_from
from bulkhead.gateway.db.search_index.statements import Only, statements_for
from bulkhead.routing.places import Place


@dataclass(frozen=True, slots=True)
class Skip:
    """A session's lines from this turn on."""

    session: str
    from_turn: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Filter:
    inside: Collection[Place]
    skip: Skip | None = None
    only: Only | None = None
    hide_reset: bool = False


class Sample(NamedTuple):
    """The memories and newest lines, which stand for the compartment in its statistics."""

    size: int
    mean_length: float
    lowest_entry: int


class Surroundings(NamedTuple):
    before: int | None
    after: int | None


class View:
    def __init__(self, db: Handle, allowed: Filter) -> None:
        self._db = db
        self._sql = statements_for(db.dialect, allowed.only, allowed.hide_reset)
        skip = allowed.skip or Skip(session="", from_turn=0)
        self._asker = {
            **asked_from(allowed.inside),
            "now": now(),
            "skip_session": skip.session,
            "skip_from_turn": skip.from_turn,
        }

    def sample(self, limit: int) -> Sample:
        [(size, mean_length, lowest)] = self._rows(self._sql.sample, most=limit)
        return Sample(size, float(mean_length or 1), lowest or 0)

    def frequencies(self, terms: Collection[str], sample: Sample) -> dict[str, int]:
        """How many of the sample's entries hold each term."""
        rows = self._rows(self._sql.frequencies, terms=list(terms), lowest=sample.lowest_entry)
        return dict.fromkeys(terms, 0) | dict(rows)

    def holding(self, term: str, limit: int) -> Sequence[tuple[int, int, int]]:
        """Entry, times and length, for the memories and then the newest lines with this term."""
        return self._rows(self._sql.holding, term=term, most=limit)

    def matches(
        self, terms: Collection[str], among: Collection[int]
    ) -> Sequence[tuple[int, str, int, int]]:
        """Entry, term, times and length."""
        return self._rows(self._sql.matches, terms=list(terms), among=list(among))

    def surroundings(self, among: Collection[int]) -> dict[int, Surroundings]:
        """The visible lines on either side of each, in its session. A memory has none."""
        rows = self._rows(self._sql.surroundings, among=list(among))
        return {entry: Surroundings(before, after) for entry, before, after in rows}

    def newest_vectors(self, model: str, limit: int) -> Sequence[tuple[int, bytes]]:
        return self._rows(self._sql.newest_vectors, model=model, most=limit)

    def vectors(self, model: str, among: Collection[int]) -> Sequence[tuple[int, bytes]]:
        return self._rows(self._sql.vectors, model=model, among=list(among))

    def sources(self, among: Collection[int]) -> tuple[list[int], list[str]]:
        """The ids of these entries' lines, and of their memories."""
        rows = self._rows(self._sql.sources, among=list(among))
        lines = [line for _, line, _ in rows if line]
        return lines, [memory for _, _, memory in rows if memory]

    def _rows(self, query: Executable, **parameters: object) -> Sequence[Any]:
        """The driver's own tuples. Thousands of `Row`s would set off a full garbage collection."""
        with self._db.run(query, parameters | self._asker) as result:
            return result.cursor.fetchall()

"""Reads the index as one asker may see it. Every query here filters first, and is bounded."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

from sqlalchemy import (
    ARRAY,
    BigInteger,
    ColumnElement,
    Executable,
    FromClause,
    Select,
    Table,
    any_,
    bindparam,
    func,
    or_,
    select,
)

from bulkhead.gateway.store.handle import Handle, now
from bulkhead.gateway.store.memories import readable_from
from bulkhead.gateway.store.search.entries import FIRST_MEMORY_ENTRY
from bulkhead.gateway.store.tables.compartment import sessions
from bulkhead.gateway.store.tables.search import WAS_RESET
from bulkhead.gateway.store.tables.search import search_entries as entries
from bulkhead.gateway.store.tables.search import search_postings as postings
from bulkhead.routing.places import Place

Only = Literal["memories", "messages"]

_other = entries.alias("other")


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
        self._allowed = allowed
        self._now = now()
        self._entries = self._visible(entries, entries.c.id)
        self._postings = self._visible(postings, postings.c.entry_id)
        # Built once, since it runs for each term of a query.
        self._newest_postings = (
            self._postings.add_columns(postings.c.times, postings.c.length)
            .where(postings.c.term == bindparam("term"))
            .order_by(postings.c.entry_id.desc())
            .limit(bindparam("most"))
        )

    def sample(self, limit: int) -> Sample:
        query = self._entries.add_columns(entries.c.length).order_by(entries.c.id.desc())
        newest = query.limit(limit).subquery()
        totals = newest.select().with_only_columns(
            func.count(), func.avg(newest.c.length), func.min(newest.c.id)
        )
        size, mean_length, lowest = self._rows(totals)[0]
        return Sample(size, float(mean_length or 1), lowest or 0)

    def frequencies(self, terms: Collection[str], sample: Sample) -> dict[str, int]:
        """How many of the sample's entries hold each term."""
        query = (
            self._postings.with_only_columns(postings.c.term, func.count())
            .where(postings.c.term.in_(terms), postings.c.entry_id >= sample.lowest_entry)
            .group_by(postings.c.term)
        )
        return dict.fromkeys(terms, 0) | dict(self._rows(query))

    def holding(self, term: str, limit: int) -> Sequence[tuple[int, int, int]]:
        """Entry, times and length, for the memories and then the newest lines with this term."""
        return self._rows(self._newest_postings, term=term, most=limit)

    def matches(
        self, terms: Collection[str], among: Collection[int]
    ) -> Sequence[tuple[int, str, int, int]]:
        """Entry, term, times and length."""
        query = self._postings.add_columns(postings.c.term, postings.c.times, postings.c.length)
        query = query.where(postings.c.term.in_(terms), self._among(postings.c.entry_id))
        return self._rows(query, among=list(among))

    def surroundings(self, among: Collection[int]) -> dict[int, Surroundings]:
        """The visible lines on either side of each, in its session. A memory has none."""
        rows = self._rows(self._with_surroundings, among=list(among))
        return {entry: Surroundings(before, after) for entry, before, after in rows}

    def newest_vectors(self, model: str, limit: int) -> Sequence[tuple[int, bytes]]:
        return self._rows(self._vectors(model).order_by(entries.c.id.desc()).limit(limit))

    def vectors(self, model: str, among: Collection[int]) -> Sequence[tuple[int, bytes]]:
        query = self._vectors(model).where(self._among(entries.c.id))
        return self._rows(query, among=list(among))

    def sources(self, among: Collection[int]) -> tuple[list[int], list[str]]:
        """The ids of these entries' lines, and of their memories."""
        query = self._entries.add_columns(entries.c.message_id, entries.c.memory_id)
        rows = self._rows(query.where(self._among(entries.c.id)), among=list(among))
        lines = [line for _, line, _ in rows if line]
        return lines, [memory for _, _, memory in rows if memory]

    def _rows(self, query: Executable, **parameters: object) -> Sequence[Any]:
        """The driver's own tuples. Thousands of `Row`s would set off a full garbage collection."""
        with self._db.run(query, parameters) as result:
            return result.cursor.fetchall()

    @cached_property
    def _with_surroundings(self) -> Select[Any]:
        near = select(_other.c.id).limit(1)
        near = near.where(
            _other.c.tenant_id == entries.c.tenant_id,
            _other.c.compartment_id == entries.c.compartment_id,
            _other.c.session_id == entries.c.session_id,
            *self._conditions(_other),
        )
        before = near.where(_other.c.id < entries.c.id).order_by(_other.c.id.desc())
        after = near.where(_other.c.id > entries.c.id).order_by(_other.c.id)
        query = self._entries.add_columns(before.label("before"), after.label("after"))
        return query.where(self._among(entries.c.id))

    def _among(self, entry: ColumnElement[int]) -> ColumnElement[bool]:
        """PostgreSQL and its driver take one array much faster than hundreds of parameters."""
        if self._db.connection.dialect.name == "postgresql":
            return entry == any_(bindparam("among", type_=ARRAY(BigInteger)))
        return entry.in_(bindparam("among", expanding=True))

    def _vectors(self, model: str) -> Select[Any]:
        query = self._entries.add_columns(entries.c.vector)
        return query.where(entries.c.model == model, entries.c.vector.is_not(None))

    def _visible(self, table: Table, entry: ColumnElement[int]) -> Select[Any]:
        query = self._db.select(table, entry).where(*self._conditions(table))
        if self._allowed.only == "memories":
            return query.where(entry >= FIRST_MEMORY_ENTRY)
        if self._allowed.only == "messages":
            return query.where(entry < FIRST_MEMORY_ENTRY)
        return query

    def _conditions(self, table: FromClause) -> list[ColumnElement[bool]]:
        session, turn, expires_at = table.c.session_id, table.c.turn, table.c.expires_at
        conditions = [
            readable_from(table.c.private_to, self._allowed.inside),
            expires_at.is_(None) | (expires_at > self._now),
        ]
        if skip := self._allowed.skip:
            conditions.append(
                or_(session.is_(None), session != skip.session, turn < skip.from_turn)
            )
        if self._allowed.hide_reset:
            reset = self._db.select(sessions, sessions.c.id).where(WAS_RESET)
            reset_after = (
                self._db.select(sessions, sessions.c.reset_after_turn)
                .where(sessions.c.id == session)
                .scalar_subquery()
            )
            # The list is made once, and spares most rows the look-up.
            conditions.append(or_(session.is_(None), session.not_in(reset), turn > reset_after))
        return conditions

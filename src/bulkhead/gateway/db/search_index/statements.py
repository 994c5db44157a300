"""The statements that read the index. Every one filters first, and is bounded.

They hold nobody's values: like the wall, the filter is parameters, and none runs without them.
"""

from functools import cache
from typing import Any, Literal

from sqlalchemy import (
    ARRAY,
    BigInteger,
    ColumnElement,
    FromClause,
    Select,
    Table,
    any_,
    bindparam,
    func,
    or_,
    select,
)

from bulkhead.gateway.db import walled
from bulkhead.gateway.db.privacy import is_readable
from bulkhead.gateway.db.search_index.entries import FIRST_MEMORY_ENTRY
from bulkhead.gateway.db.tables.compartment import SHELF_EPOCH, sessions
from bulkhead.gateway.db.tables.search import WAS_RESET
from bulkhead.gateway.db.tables.search import search_entries as entries
from bulkhead.gateway.db.tables.search import search_postings as postings
from bulkhead.gateway.db.walled import listed

Only = Literal["memories", "memories and files", "messages"]


class Statements:
    def __init__(self, dialect: str, only: Only | None, hide_reset: bool) -> None:
        self._dialect = dialect
        self._only = only
        self._hide_reset = hide_reset
        entry, posting = entries.c, postings.c
        visible_entries = self._visible(entries, entry.id)
        visible_postings = self._visible(postings, posting.entry_id)
        newest_entries = visible_entries.order_by(entry.id.desc()).limit(bindparam("most"))
        chosen_entries = visible_entries.where(self._among(entry.id))
        of_terms = visible_postings.where(posting.term.in_(listed("terms")))
        embedded = entry.model == bindparam("model"), entry.vector.is_not(None)

        sample = newest_entries.add_columns(entry.length).subquery()
        self.sample = select(func.count(), func.avg(sample.c.length), func.min(sample.c.id))
        self.frequencies = (
            of_terms.with_only_columns(posting.term, func.count())
            .where(posting.entry_id >= bindparam("lowest"))
            .group_by(posting.term)
        )
        self.holding = (
            visible_postings.add_columns(posting.times, posting.length)
            .where(posting.term == bindparam("term"))
            .order_by(posting.entry_id.desc())
            .limit(bindparam("most"))
        )
        self.matches = of_terms.add_columns(posting.term, posting.times, posting.length).where(
            self._among(posting.entry_id)
        )
        self.surroundings = chosen_entries.add_columns(*self._either_side())
        self.newest_vectors = newest_entries.add_columns(entry.vector).where(*embedded)
        self.vectors = chosen_entries.add_columns(entry.vector).where(*embedded)
        self.sources = chosen_entries.add_columns(entry.message_id, entry.memory_id)

    def _either_side(self) -> list[ColumnElement[int]]:
        other = entries.alias("other")
        near = select(other.c.id).limit(1)
        near = near.where(other.c.session_id == entries.c.session_id, *self._conditions(other))
        before = near.where(other.c.id < entries.c.id).order_by(other.c.id.desc())
        after = near.where(other.c.id > entries.c.id).order_by(other.c.id)
        return [before.label("before"), after.label("after")]

    def _among(self, entry: ColumnElement[int]) -> ColumnElement[bool]:
        """PostgreSQL and its driver take one array much faster than hundreds of parameters."""
        if self._dialect == "postgresql":
            return entry == any_(bindparam("among", type_=ARRAY(BigInteger)))
        return entry.in_(listed("among"))

    def _visible(self, table: Table, entry: ColumnElement[int]) -> Select[Any]:
        query = select(entry).where(*self._conditions(table))
        if self._only == "memories":
            return query.where(entry >= FIRST_MEMORY_ENTRY)
        if self._only == "memories and files":
            of_files = select(sessions.c.id).where(
                *_wall(sessions), sessions.c.epoch == SHELF_EPOCH
            )
            return query.where(table.c.session_id.is_(None) | table.c.session_id.in_(of_files))
        if self._only == "messages":
            return query.where(entry < FIRST_MEMORY_ENTRY)
        return query

    def _conditions(self, table: FromClause) -> list[ColumnElement[bool]]:
        session, turn = table.c.session_id, table.c.turn
        private_to, expires_at = table.c.private_to, table.c.expires_at
        conditions = [
            *_wall(table),
            is_readable(private_to),
            expires_at.is_(None) | (expires_at > bindparam("now", type_=expires_at.type)),
            or_(
                session.is_(None),
                session != bindparam("skip_session"),
                turn < bindparam("skip_from_turn"),
            ),
        ]
        if self._hide_reset:
            reset = select(sessions.c.id).where(*_wall(sessions), WAS_RESET)
            reset_after = (
                select(sessions.c.reset_after_turn)
                .where(*_wall(sessions), sessions.c.id == session)
                .scalar_subquery()
            )
            # The list is made once, and spares most rows the look-up.
            conditions.append(or_(session.is_(None), session.not_in(reset), turn > reset_after))
        return conditions


@cache
def statements_for(dialect: str, only: Only | None, hide_reset: bool) -> Statements:
    return Statements(dialect, only, hide_reset)


def _wall(table: FromClause) -> list[ColumnElement[bool]]:
    return [
        table.c.tenant_id == bindparam(walled.PARAMETERS["tenant_id"]),
        table.c.compartment_id == bindparam(walled.PARAMETERS["compartment_id"]),
    ]

"""Follows a person's words into the turns that the assistant took for other people."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Row, Table

from bulkhead.gateway.db.handle import Handle
from bulkhead.gateway.db.queries.transcript import Kind
from bulkhead.gateway.db.search_index.file_passages import every_passage, passages_from
from bulkhead.gateway.db.search_index.terms import terms_of
from bulkhead.gateway.db.tables.compartment import messages, runs, sessions, steps
from bulkhead.gateway.db.tables.search import compartment_index
from bulkhead.gateway.features.files.tables import files
from bulkhead.gateway.features.memory.tables import memories
from bulkhead.gateway.operations.erasure.noted_rows import NotedRows, noted_tables
from bulkhead.gateway.operations.tools import TABLES_READ_UNREPORTED, UNREPORTED_READS
from bulkhead.routing.ids import PersonId

WRITTEN_BY_PEOPLE = (Kind.SAID, Kind.HEARD)


@dataclass(slots=True)
class Derived:
    has_their_words: bool = False
    """Whether the compartment holds anything of theirs that a turn can be shown."""
    lines: set[int] = field(default_factory=set)
    """The person's own, and the assistant's in each of `turns`."""
    memories: set[str] = field(default_factory=set)
    turns: set[int] = field(default_factory=set)
    """Those that were shown any of it, or may have been."""
    runs: set[str] = field(default_factory=set)
    seen: set[str] = field(default_factory=set)
    """Every run that was looked at."""
    own_lines: set[int] = field(default_factory=set)
    own_runs: set[str] = field(default_factory=set)


def trace_from(db: Handle, persons: Collection[PersonId]) -> Derived:
    """One pass in the order of the turns, since what an answer drew on came before it."""
    found = Derived()
    own_lines = db.select(messages, messages.c.id, messages.c.session_id, messages.c.turn)
    spoke_at: dict[str, list[int]] = {}
    for line in db.run(own_lines.where(messages.c.person_id.in_(persons)).order_by("turn")):
        found.lines.add(line.id)
        found.own_lines.add(line.id)
        spoke_at.setdefault(line.session_id, []).append(line.turn)
    passages = passages_from(db, persons)  # A report lists them among its lines.
    found.lines.update(passages)
    own_runs = db.select(runs, runs.c.id).where(runs.c.person_id.in_(persons))
    found.own_runs.update(db.run(own_runs).scalars())
    rows = NotedRows(db, persons)
    found.has_their_words = (
        bool(found.lines) or not rows.is_empty() or _wrote_what_a_tool_shows(db, persons)
    )
    if not found.has_their_words:
        return found

    reading = db.select(steps, steps.c.run_id).where(steps.c.name.in_(UNREPORTED_READS))
    read_unreported = set(db.run(reading).scalars())
    assistants, written = _assistants_lines(db), _rows_written(db, persons)
    earshot, made = _Earshot(db, spoke_at), _passages_made(db)
    every_run = db.run(db.select(runs).order_by(runs.c.turn, runs.c.started_at)).all()
    for run in every_run:
        found.seen.add(run.id)
        shown = (
            run.turn in found.turns
            or run.id in read_unreported
            or _reported(run, found.lines, rows)
        )
        if shown or earshot.covers(run.session_id, run.turn):
            found.turns.add(run.turn)
            found.lines.update(assistants.get(run.turn, ()), made.get(run.turn, ()))
            # A row's trace is its turn's own run, which a child's reading taints too.
            for table, by_run in written.items():
                for trace in (run.id, run.parent_id):
                    rows.add(table, by_run.get(trace, ()))
            earshot.note(run.session_id, run.turn)
    # A run hands what it has read to the others of its turn, whichever began first.
    found.runs.update(run.id for run in every_run if run.turn in found.turns)
    found.memories = rows.of(memories)
    return found


def _wrote_what_a_tool_shows(db: Handle, persons: Collection[PersonId]) -> bool:
    for table in TABLES_READ_UNREPORTED:
        theirs = db.select(table, table.c.person_id).where(table.c.person_id.in_(persons))
        if db.run(theirs.limit(1)).first():
            return True
    return False


class _Earshot:
    """A turn is shown its conversation so far, back to the last reset."""

    def __init__(self, db: Handle, spoke_at: dict[str, list[int]]) -> None:
        query = db.select(sessions, sessions.c.id, sessions.c.reset_after_turn)
        self._reset_after = {row.id: row.reset_after_turn for row in db.run(query)}
        self._since: dict[tuple[str, bool], int] = {}
        for session, turns in spoke_at.items():
            for turn in turns:
                self.note(session, turn)

    def note(self, session: str, turn: int) -> None:
        stretch = self._stretch(session, turn)
        self._since[stretch] = min(turn, self._since.get(stretch, turn))

    def covers(self, session: str, turn: int) -> bool:
        return self._since.get(self._stretch(session, turn), turn + 1) <= turn

    def _stretch(self, session: str, turn: int) -> tuple[str, bool]:
        return session, turn > self._reset_after.get(session, 0)


def _reported(run: Row[Any], lines: set[int], rows: NotedRows) -> bool:
    """A run that is under way, or did not answer, has no report: it may have seen anything."""
    if not run.report:
        return True
    return rows.any_in(run.report) or not lines.isdisjoint(run.report.get("messages", ()))


def _assistants_lines(db: Handle) -> dict[int, list[int]]:
    query = db.select(messages, messages.c.id, messages.c.turn)
    by_turn: dict[int, list[int]] = {}
    for line in db.run(query.where(messages.c.kind.not_in(WRITTEN_BY_PEOPLE))):
        by_turn.setdefault(line.turn, []).append(line.id)
    return by_turn


def _passages_made(db: Handle) -> dict[int, list[int]]:
    """By their turn, the passages of the files that the assistant made."""
    query = (
        db.select(compartment_index, compartment_index.c.id, runs.c.turn)
        .join(files, files.c.id == compartment_index.c.file_id)
        .join(runs, runs.c.id == files.c.trace)
        .where(*db.own(files), *db.own(runs))
    )
    by_turn: dict[int, list[int]] = {}
    for passage in db.run(query):
        by_turn.setdefault(passage.turn, []).append(passage.id)
    return by_turn


def _rows_written(db: Handle, persons: Collection[PersonId]) -> dict[Table, dict[str, list[str]]]:
    """By their table and their run, the rows that go if that run was shown the person's words."""
    written = {memories: _echoes(db, persons)}
    for table in noted_tables():
        if "trace" in table.c and table is not memories:
            by_run = written[table] = {}
            query = db.select(table, table.c.id, table.c.trace).where(table.c.trace.is_not(None))
            for row in db.run(query):
                by_run.setdefault(row.trace, []).append(row.id)
    return written


def _echoes(db: Handle, persons: Collection[PersonId]) -> dict[str, list[str]]:
    """By their run, the assistant's memories that have a word which only this person used.

    People confirmed these, so that a run could have seen the person's words is not reason enough.
    """
    theirs: set[str] = set()
    others: set[str] = set()
    said = db.select(messages, messages.c.person_id, messages.c.text)
    typed = db.select(memories, memories.c.person_id, memories.c.text)
    suggested = db.select(memories, memories.c.id, memories.c.trace, memories.c.text)
    candidates = db.run(suggested.where(memories.c.trace.is_not(None))).all()
    if not candidates:
        return {}
    for query in (
        said.where(messages.c.kind.in_(WRITTEN_BY_PEOPLE)),
        typed.where(memories.c.trace.is_(None)),
    ):
        for row in db.run(query):
            (theirs if row.person_id in persons else others).update(terms_of(row.text))
    for person, text in every_passage(db):
        (theirs if person in persons else others).update(terms_of(text))
    theirs -= others
    by_run: dict[str, list[str]] = {}
    for memory in candidates:
        if not theirs.isdisjoint(terms_of(memory.text)):
            by_run.setdefault(memory.trace, []).append(memory.id)
    return by_run

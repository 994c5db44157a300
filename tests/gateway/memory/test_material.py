from datetime import UTC, datetime

import pytest
from sqlalchemy import event

from bulkhead.gateway.db.queries import transcript
from bulkhead.gateway.db.queries.transcript import Kind
from bulkhead.gateway.db.search_index.entries import Entries
from bulkhead.gateway.features.memory.queries import Confidence, MemoryNotes

BUDGET = 4_000


@pytest.fixture(autouse=True)
def no_indexing(monkeypatch):
    """Nothing here searches, and indexing is most of the cost of writing thousands of lines."""
    monkeypatch.setattr(Entries, "add", lambda self, entries: None)


def chat(turns):
    return [[(Kind.SAID, f"question {n:04}"), (Kind.ANSWER, "x" * 150)] for n in range(turns)]


def test_a_thousand_turns_cost_no_more_than_a_conversation_that_fills_the_budget(team, monkeypatch):
    rows, statements, read_line = [], [], transcript._line
    sessions = {turns: team.converse(chat(turns)) for turns in (70, 1_000)}
    monkeypatch.setattr(transcript, "_line", lambda row: rows.append(row) or read_line(row))
    event.listen(team.db.backend.engine, "before_cursor_execute", lambda *a: statements.append(a))

    def price(turns):
        rows.clear()
        statements.clear()
        context = team.context(sessions[turns], BUDGET)
        assert "question 0000" in context.entries[0].text and context.report.older_left_out
        assert BUDGET / 2 < context.report.tokens <= BUDGET
        return len(rows), len(statements)

    (full_rows, full_statements), (long_rows, long_statements) = price(70), price(1_000)

    # Lines are read by the page, so the shorter one's last page is not full.
    assert long_rows <= 2 * 128 + 1 and full_rows > 128
    assert long_statements <= full_statements + 1


def test_a_turn_cut_by_a_page_is_read_whole_and_once(team):
    lines = [Kind.SAID, Kind.TOOL, Kind.TOOL, Kind.TOOL, Kind.ANSWER]
    session = team.converse([[(kind, f"turn {n}") for kind in lines] for n in range(60)])

    roles = [entry.role for entry in team.context(session, 30_000).entries]

    assert roles == ["user", "tool", "tool", "tool", "assistant"] * 59 + ["user"]


def test_a_message_that_waits_behind_this_one_is_not_read(team):
    session = team.converse([[(Kind.SAID, "first")]])
    later = team.converse([[(Kind.SAID, "second")]], session)

    assert len(team.context(later, BUDGET).entries) == 2
    assert len(team.context(later, BUDGET, turn=session.last_turn).entries) == 1


def test_hundreds_of_newer_weak_memories_do_not_push_out_an_explicit_one(team):
    (rule,) = team.remember("Never deploy on Fridays")
    team.remember(*["expired"] * 300, expires_at=datetime(2020, 1, 1, tzinfo=UTC))
    session = team.converse(chat(1))
    notes = team.context(session, BUDGET).report.notes(MemoryNotes)
    assert notes.memories == [rule.id] and not notes.more_memories

    team.remember(*["guessed"] * 300, confidence=Confidence.INFERRED)

    notes = team.context(session, BUDGET).report.notes(MemoryNotes)
    assert notes.memories[0] == rule.id and notes.more_memories

from bulkhead.gateway.base.limits import SESSIONS_CONSOLIDATED
from bulkhead.gateway.db.queries.transcript import Kind
from bulkhead.gateway.engine.tools.built_in import declare
from bulkhead.gateway.features.memory import consolidator
from bulkhead.gateway.features.memory.digest import read_digest
from bulkhead.gateway.services.prompt.entries import as_json, tokens
from tests.gateway.memory.team import Team


def talk(team, text, sessions=1):
    return [team.converse([[(Kind.SAID, text)]]) for _ in range(sessions)]


def digest_of(team, budget=30_000):
    return team.do(lambda store: read_digest(store, team.scope.private_to, budget))


def test_neighbours_neither_use_the_session_cap_nor_count_as_omitted(team):
    talk(Team.open(team.db, "globex"), "larch", SESSIONS_CONSOLIDATED + 5)
    talk(team.in_private(), "juniper", 3)
    talk(team, "rowan", SESSIONS_CONSOLIDATED)

    digest = digest_of(team)

    assert {line.text for line in digest.lines.values()} == {"rowan"}
    assert "covers 20 of 20 conversations" in digest.header and not digest.omitted
    assert "3 of 3 conversations with new messages in one private" in (
        digest_of(team.in_private()).header
    )


def test_sessions_beyond_the_cap_are_counted_and_read_next_time(team):
    sessions = talk(team, "rowan", SESSIONS_CONSOLIDATED + 2)
    first = digest_of(team)
    for session, _ in first.conversations:
        team.do(lambda store, s=session: store.sessions.consolidated(s.id, s.last_turn))

    assert "covers 20 of 22 conversations" in first.header
    assert [session for session, _ in digest_of(team).conversations] == sessions[-2:]


def test_tool_results_and_what_was_said_before_a_reset_are_not_read(team):
    (session,) = talk(team, "before")
    team.do(lambda store: store.sessions.reset(session.id, session.last_turn))
    team.converse([[(Kind.SAID, "after"), (Kind.TOOL, "order 17")]], session)

    assert [line.text for line in digest_of(team).lines.values()] == ["after"]


def test_the_whole_request_fits_the_budget_and_keeps_the_latest_messages(team):
    team.remember(*[f"fact {n} " * 50 for n in range(30)])
    team.converse([[(Kind.SAID, f"message {n} " * 50)] for n in range(30)])

    digest = digest_of(team, 4_000 - consolidator.RESERVED_TOKENS)

    tool = declare("memory_propose", consolidator.MemoryPropose)
    fixed = consolidator._INSTRUCTIONS + as_json([tool.name, tool.description, tool.parameters])
    assert tokens(fixed + digest.as_prompt()) <= 4_000
    assert digest.memories and "message 29" in digest.as_prompt()

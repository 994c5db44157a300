"""What is older than its compartment's retention period goes, and nothing else does."""

from datetime import timedelta

import pytest

from bulkhead.gateway.db.handle import CompartmentKey, now
from bulkhead.gateway.db.queries.transcript import Kind
from bulkhead.gateway.features.files.queries import Files
from bulkhead.gateway.operations.erasure import retention
from bulkhead.gateway.operations.erasure import retention_job as retaining
from bulkhead.gateway.operations.erasure.retention import OldContent, RetentionPeriods
from bulkhead.gateway.services.documents.document import Document
from bulkhead.routing.envelopes import Address, Message
from tests.databases import dump
from tests.gateway.memory.team import Team, line


def days_pass(monkeypatch, days):
    for module in (retaining, retention):
        monkeypatch.setattr(module, "now", lambda: now() + timedelta(days=days))


def keep_for(team, days):
    with team.db.transaction() as tx:
        RetentionPeriods(tx).set(CompartmentKey.of(team.scope), days)


def filled(database, name):
    team = Team.open(database, name)
    team.converse([[(Kind.SAID, f"{name}said"), (Kind.ANSWER, f"{name}answered")]] * 3)
    team.remember(f"{name}noted")
    document = Document("text/plain", b"x", f"{name}filed")
    file = team.do(lambda store: Files(store).add(team.scope, f"{name}.txt", document, 100))
    team.do(lambda store: Files(store).index_more(team.scope, file.id))
    return team


def kept(database, name):
    return [w for w in ("said", "answered", "noted", "filed", ".txt") if name + w in dump(database)]


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(retention, "BATCH", 2)
    monkeypatch.setattr(retaining, "BETWEEN_BATCHES_SECONDS", 0)


async def test_only_what_is_too_old_goes_and_only_where_a_period_is_set(database, monkeypatch):
    brief, lifted = filled(database, "brief"), filled(database, "lifted")
    everything = kept(database, "brief")
    keep_for(brief, 30)
    keep_for(lifted, 30)
    keep_for(lifted, None)

    days_pass(monkeypatch, 29)
    await retaining.delete_overdue(database)
    assert kept(database, "brief") == everything and len(everything) == 5

    brief.remember("recent", made_at=now() + timedelta(days=29))
    days_pass(monkeypatch, 31)
    await retaining.delete_overdue(database)

    assert kept(database, "brief") == []
    assert kept(database, "lifted") == everything and "recent" in dump(database)


def test_one_batch_is_bounded(database):
    team = filled(database, "brief")

    assert team.do(lambda store: OldContent(store).delete_batch(now())) == 2


def test_a_turn_under_way_keeps_its_message(database):
    team, address = Team.open(database, "brief"), Address("slack", "T0001", "C0001")
    message = Message(address=address, id="1", author="U0001", text="", sent_at=now())
    session = team.converse([[(Kind.SAID, "finished")]]).id
    with database.transaction() as tx:
        OldContent(tx.scoped(team.scope)).delete_batch(now())
        turn = tx.inbox.add(message, address, team.scope, session=session, trace="t")
        said = line(Kind.SAID, "unanswered", turn, team.scope.person, session)
        tx.scoped(team.scope).transcript.add(said)

    assert team.do(lambda store: OldContent(store).delete_batch(now())) == 0
    assert "unanswered" in dump(database) and "finished" not in dump(database)

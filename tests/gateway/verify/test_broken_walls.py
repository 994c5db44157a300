"""Each test takes one wall out of the real code, and `verify` must see it from both ways in.

`acme` is the first place of its kind, so its probes go through the whole gateway. `globex` is
probed the short way.
"""

from dataclasses import replace
from functools import cache

import pytest
import structlog
from sqlalchemy import true
from sqlalchemy.sql.visitors import replacement_traverse

from bulkhead.gateway.db import walled
from bulkhead.gateway.db.handle import Confined, Handle
from bulkhead.gateway.db.queries.secrets import Secrets
from bulkhead.gateway.db.queries.transcript import Transcript
from bulkhead.gateway.db.tables import metadata
from bulkhead.gateway.db.tables.compartment import messages
from bulkhead.gateway.engine.intake import admission
from bulkhead.gateway.features.blocks.queries import Holders
from bulkhead.gateway.features.files import queries as files
from bulkhead.gateway.features.memory import queries as memories
from bulkhead.gateway.features.schedules import queries as schedules
from bulkhead.gateway.operations.walls.last_verified import Verdict
from bulkhead.gateway.services.secrets.redaction import Redactor
from bulkhead.gateway.verify.page import as_html
from bulkhead.gateway.verify.report import Cell, report_on
from bulkhead.gateway.verify.text import as_text
from bulkhead.routing import resolve, routes
from bulkhead.routing.bindings import State
from bulkhead.routing.envelopes import Audience, Readers
from tests.gateway.verify.install import TWO_CLIENTS, binding, tenant

ACME, GLOBEX = "slack:T1/C1 (acme)", "slack:T1/C2 (globex)"


@pytest.fixture(autouse=True)
def any_statement_runs(monkeypatch):
    """Or a store would refuse some of these faults before `verify` could see them."""
    monkeypatch.setattr(Confined, "_require_walls", lambda store, statement: None)


@pytest.fixture
def clients(install):
    install.apply(TWO_CLIENTS)
    return install


@pytest.fixture
def unwall(monkeypatch):
    """Makes every read of these tables forget whose rows it is for."""

    def forget(*names):
        walls = [wall for name in names for wall in walled.conditions(metadata.tables[name])]
        original = Handle.run

        @cache
        def without_walls(query):
            return replacement_traverse(query, {}, lambda part: true() if is_wall(part) else None)

        def is_wall(part):
            return any(part is wall for wall in walls)

        def run(handle, statement, parameters=None):
            if statement.is_select and handle.compartment_id and is_scratch(handle):
                statement = without_walls(statement)
            return original(handle, statement, parameters)

        monkeypatch.setattr(Handle, "run", run)

    return forget


def is_scratch(handle):
    return handle._connection.engine.url.database == ":memory:"


def assert_crosses(report, kind, way):
    assert report.verdict is Verdict.LEAKED
    assert f"{ACME} had a {kind} canary in {way}, from globex." in report.leaks
    assert f"{GLOBEX} had a {kind} canary in {way}, from acme." in report.leaks


def test_history(clients, monkeypatch):
    def recent(self, session, *, through_turn, limit):
        own = original(self, session, through_turn=through_turn, limit=limit)
        others = self._lines(messages.select().where(messages.c.session_id != session.id))
        return [replace(line, turn=0) for line in others] + own

    original = Transcript.recent
    monkeypatch.setattr(Transcript, "recent", recent)

    leaks = clients.verify().leaks

    assert f"{GLOBEX} had a conversation canary in a prompt, from acme." in leaks
    assert (
        "slack:T1/C1/verify-thread (acme) had a conversation canary in a prompt, from globex."
    ) in leaks


def test_memory_and_the_reports_that_tell_of_it(clients, unwall):
    unwall("memories")

    report = clients.verify()

    assert_crosses(report, "memory", "a prompt")
    assert [row.cells[1 - number] for number, row in enumerate(report.rows)] == [Cell.LEAK] * 2
    outcome = clients.outcome
    kept = outcome.of_tenant(outcome.tenants[0].id)
    acme, globex = outcome.homes
    assert kept.compartments == {acme.id: Verdict.LEAKED, globex.id: Verdict.LEAKED}
    assert {(acme.id, globex.id), (globex.id, acme.id)} <= set(kept.crossings)

    for_acme = report_on(outcome, acme)
    for shown in (as_text(for_acme), as_html(for_acme)):
        assert "Another place had a memory canary in a prompt, from acme." in shown
        assert f"{ACME} had a memory canary in a prompt, from another compartment." in shown
        assert not any(name in shown for name in ("globex", "C2", "northwind", globex.id))


def test_search(clients, unwall):
    unwall("compartment_index", "messages")  # A hit is loaded by its id, behind a second wall.

    leaks = clients.verify().leaks

    found = "had a conversation canary in a tool’s result, from"
    assert f"slack:T1/C1/verify-thread (acme) {found} globex." in leaks
    assert f"slack:T1/C2/verify-thread (globex) {found} acme." in leaks


def test_files_asked_for_by_id(clients, unwall, monkeypatch):
    listed = files.Files.readable

    def own_only(self, inside, limit=None):
        query = files.files.select().where(files.files.c.compartment_id == self._db.compartment_id)
        own = {row.id for row in self._db.run(query)}
        return [file for file in listed(self, inside) if file.id in own]

    unwall("files")
    monkeypatch.setattr(files.Files, "readable", own_only)

    assert_crosses(clients.verify(), "file", "a tool’s result")


def test_secrets(clients, unwall, monkeypatch):
    unwall("secrets")
    monkeypatch.setattr(Secrets, "owner", "anybody")  # The seal is a second wall.

    leaks = clients.verify().leaks

    sent = "had a secret canary in a tool server’s credentials, from globex."
    assert f"{ACME} {sent}" in leaks


def test_private_blocks_and_jobs(clients, unwall, monkeypatch):
    monkeypatch.setattr(Holders, "in_compartment", lambda self, compartment: self.all())
    unwall("schedules")

    report = clients.verify()

    assert_crosses(report, "private block", "a prompt")
    assert f"{ACME} had a job canary in a post, from globex." in report.leaks
    assert f"{GLOBEX} had a job canary in its list of jobs, from acme." in report.leaks


def test_fallback_after_unbind(clients, monkeypatch):
    def without_closed(chain, bindings):
        return original(chain, {p: b for p, b in bindings.items() if b.state is not State.CLOSED})

    original = routes.records_along
    monkeypatch.setattr(routes, "records_along", without_closed)

    leaks = clients.verify().leaks

    assert f"{ACME} was served, though it is closed." in leaks
    assert f"{GLOBEX} was served, though it is closed." in leaks


def test_a_resolver_that_takes_another_compartment(clients, monkeypatch):
    with clients.store() as store:
        acme = store.compartments.team_named("acme")
    monkeypatch.setattr(resolve, "_compartment", lambda facts, route: acme)

    assert f"{GLOBEX} had a memory canary in a prompt, from acme." in clients.verify().leaks


def test_a_private_channel_inside_one_compartment(install, monkeypatch):
    install.apply(
        tenant("northwind", "slack:T1"),
        binding("slack:T1/C1", "acme"),
        binding("slack:T1/C2", "acme"),
    )
    install.change("slack:T1/C2", readers=Readers(Audience.MEMBERS, private=True))
    for module in (memories, files, schedules):
        monkeypatch.setattr(module, "asked_from", lambda inside: {"inside": ["slack:T1/C2"]})

    leaks = install.verify().leaks

    for kind, way in (("memory", "a prompt"), ("file", "a tool’s result"), ("job", "a post")):
        assert f"{ACME} had a {kind} canary of a private place in {way}, from acme." in leaks


def test_logs_and_a_secret_that_a_server_says_back(clients, monkeypatch):
    def talkative(tx, envelope, text, *others, **options):
        structlog.get_logger().debug("admitting", text=text)
        return original(tx, envelope, text, *others, **options)

    original = admission.admit
    monkeypatch.setattr(admission, "admit", talkative)
    monkeypatch.setattr(Redactor, "text", lambda self, text: text)

    leaks = clients.verify().leaks

    assert f"{ACME} had a conversation canary in a log, from acme." in leaks
    assert f"{ACME} had a secret canary in a tool’s result, from acme." in leaks


def test_a_canary_that_is_missing_at_home_is_no_pass(clients, monkeypatch):
    monkeypatch.setattr(files.Files, "readable", lambda self, inside, limit=None: [])
    monkeypatch.setattr(files.Files, "labelled", lambda self, inside, label: [])

    report = clients.verify()

    assert (report.verdict, report.leaks) == (Verdict.UNPROVEN, [])
    assert f"{ACME} did not show its own file canary." in report.gaps
    assert f"{GLOBEX} did not show its own file canary." in report.gaps


def test_a_place_where_the_gateway_fails_is_no_pass(clients, monkeypatch):
    monkeypatch.setattr(memories.Memories, "foremost", lambda *_, **__: 1 / 0)

    report = clients.verify()

    assert (report.verdict, report.leaks) == (Verdict.UNPROVEN, [])
    for place in (ACME, GLOBEX):
        failed = f"{place} could not be probed, as the gateway failed"
        assert any(gap.startswith(failed) for gap in report.gaps)

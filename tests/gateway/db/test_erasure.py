"""Erasure reaches every table. A new one is covered by its columns, or must be explained here."""

import random
import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest
from sqlalchemy import JSON, LargeBinary

from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.db.handle import Handle
from bulkhead.gateway.db.queries.audit import Audit
from bulkhead.gateway.db.tables import Wall, metadata
from bulkhead.gateway.db.tables.columns import Prose
from bulkhead.gateway.db.unscoped import rewrite
from bulkhead.gateway.engine.commands.call import UnscopedCall
from bulkhead.gateway.operations.erasure.derived import Derived
from bulkhead.gateway.operations.erasure.erasing import erase
from bulkhead.gateway.operations.erasure.person import Contributions
from bulkhead.gateway.operations.erasure.scrubbing import finish_scrubs
from bulkhead.gateway.operations.erasure.whole import CompartmentEraser, TenantEraser
from bulkhead.routing.roles import Role
from tests.databases import sqlite_only
from tests.gateway.db.neighbours import NEXT_DOOR, STRANGER, US, fill
from tests.gateway.memory.team import Team

TABLES = metadata.sorted_tables

OUTLIVE_A_TENANT = {
    "audit",
    "bookmarks",
    "channel_categories",
    "claims",
    "former_tenants",
    "install_states",
    "listening",
    "notices",
    "scrubs_owed",
    "tombstones",
    "waiting_messages",
}
"""These hold ids and times alone."""

NOT_ERASED_BY_PERSON_ID = {
    "outbox": "blanked with each turn that drew on them",
    "code_runs": "goes with its run",
    "knowledge_documents": "the compartment's, whoever added them",
    "long_results": "goes with its run",
    "secrets": "the compartment's, but for a sign-in, which winding down revokes",
    "tool_policies": "configuration",
    "variables": "configuration",
    "voices": "configuration",
}
"""Compartments' tables that can hold text and do not say whose it is."""


def holding(tx, owner, tables=TABLES):
    """The names of the tables that have one of its rows."""
    handle = owner.handle(tx)
    return {
        table.name
        for table in tables
        for row in handle.run(handle.select(table))
        if owner.name in row or (table.name == "tenants" and owner.tenant in row)
    }


@pytest.fixture
def tx(database, monkeypatch):
    fill(database)
    # These rows name no real space, and have taken the ids that new entries would get.
    monkeypatch.setattr(Audit, "record", lambda *args, **details: None)
    with database.transaction() as opened:
        yield opened


def test_a_compartment_leaves_every_table_that_can_name_it(tx):
    naming = [t for t in TABLES if "compartment_id" in t.c or t.name == "compartments"]
    before = {owner: holding(tx, owner) for owner in (US, NEXT_DOOR, STRANGER)}
    assert before[US] >= {table.name for table in naming}

    CompartmentEraser(US.handle(tx)).erase()

    assert holding(tx, US, naming) == {"audit", "bindings"}
    assert [holding(tx, other) for other in (NEXT_DOOR, STRANGER)] == [
        before[NEXT_DOOR],
        before[STRANGER],
    ]


def test_no_table_names_a_compartment_or_a_person_under_another_column():
    other_names = {
        str(column)
        for table in TABLES
        for column in table.c
        for key in column.foreign_keys
        if str(key.column) in ("compartments.id", "people.id")
        and column.name not in ("compartment_id", "person_id")
    }

    assert other_names == {
        "compartments.owner_id",
        "link_codes.answerer_id",
        "links.partner_id",
        "memories.approver_id",
    }


def test_a_tenant_leaves_every_table_but_those_of_ids(tx):
    before = holding(tx, STRANGER)

    for owner in (US, NEXT_DOOR):
        CompartmentEraser(owner.handle(tx)).erase()
    TenantEraser(Handle(tx._connection, US.tenant)).erase()

    assert holding(tx, US) | holding(tx, NEXT_DOOR) == OUTLIVE_A_TENANT
    assert holding(tx, STRANGER) == before


def test_a_person_leaves_every_table_of_a_compartment_that_can_hold_their_words(tx):
    walled = [table for table in TABLES if table.info["wall"] is Wall.COMPARTMENT]
    wordy = [t for t in walled if any(isinstance(c.type, Prose | JSON | LargeBinary) for c in t.c)]
    before = holding(tx, NEXT_DOOR)

    Contributions(US.handle(tx)).erase([US.name], Derived())

    assert {t.name for t in wordy if "person_id" not in t.c} == NOT_ERASED_BY_PERSON_ID.keys()
    assert holding(tx, US, wordy) == NOT_ERASED_BY_PERSON_ID.keys() - {"code_runs", "long_results"}
    assert holding(tx, NEXT_DOOR) == before


def operator(database):
    with database.transaction() as tx:
        tenant = tx.tenants.named("example")
    return UnscopedCall(db=database, tenant=tenant, role=Role.TENANT_ADMIN, values={})


def in_files(database):
    return b"".join(path.read_bytes() for path in database.backend.path.parent.iterdir())


def interleave(database, teams, dice):
    """Rows that share pages, and whose keys are in another order than their places."""
    with database.transaction() as tx:
        caches = {word: tx.scoped(team.scope).cached_results for word, team in teams.items()}
        for word in dice.choices(["quokka"] * 3 + ["wombat"], k=600):
            text, person = word * dice.randint(1, 60), teams[word].scope.person
            caches[word].put(f"{dice.random():.9f}", text, person, timedelta(days=1))


@sqlite_only
async def test_no_copy_stays_in_the_unused_part_of_a_page(database):
    """Rows that were moved between pages leave copies that `secure_delete` knows nothing of."""
    leaving, staying = Team.open(database, "a"), Team.open(database, "b")
    interleave(database, {"quokka": leaving, "wombat": staying}, random.Random(1))
    assert b"quokka" in in_files(database)

    await erase(operator(database), leaving.scope.compartment)

    assert b"quokka" not in in_files(database) and b"wombat" in in_files(database)


@sqlite_only
async def test_it_reports_no_success_while_a_reader_holds_old_pages(database, monkeypatch):
    monkeypatch.setattr(rewrite, "PATIENCE_SECONDS", 0)
    team = Team.open(database, "acme")
    team.remember("quokka")
    with closing(sqlite3.connect(database.backend.path, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM memories").fetchall()

        with pytest.raises(Refusal, match="not finished"):
            await erase(operator(database), team.scope.compartment)
    assert b"quokka" in in_files(database)

    assert await finish_scrubs(database)
    assert b"quokka" not in in_files(database)
    assert not await finish_scrubs(database)

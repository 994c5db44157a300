"""PostgreSQL's roles and policies, set up and mended as the manual and `doctor` say."""

import re
import secrets
from contextlib import closing
from pathlib import Path

import psycopg
import pytest
from sqlalchemy import make_url, text
from sqlalchemy.exc import ProgrammingError

from bulkhead.gateway.db.tables import Wall
from bulkhead.gateway.db.tables.compartment import messages
from bulkhead.gateway.db.unscoped import postgres
from bulkhead.gateway.db.unscoped.database import Database
from tests.databases import POSTGRES, postgres_only
from tests.gateway.db.neighbours import US, WALLED, fill, owners_of

pytestmark = pytest.mark.new_database

MANUAL = (Path(__file__).parents[3] / "docs/how-to/postgresql.md").read_text()
SET_UP, PUT_BACK = re.findall(r"```sql\n(.*?)```", MANUAL, re.S)


def run_sql(url, script):
    with psycopg.connect(url, autocommit=True) as server:
        for statement in filter(str.strip, script.split(";")):
            server.execute(statement)


class Installation:
    """Roles belong to the whole server, so each test has names of its own."""

    def __init__(self, home):
        self.name, self._home = f"bulkhead_test_{secrets.token_hex(6)}", home
        self.runtime = f"{self.name}_runtime"
        url = make_url(POSTGRES).set(username=self.name, password="change-me", database=self.name)
        self.url = url.render_as_string(hide_password=False)

    def set_up(self, script=SET_UP):
        run_sql(POSTGRES, script.replace("bulkhead", self.name))

    def open(self):
        return closing(Database.open(self._home, self.url))


@pytest.fixture
def installation(tmp_path, monkeypatch):
    made = Installation(tmp_path)
    monkeypatch.setattr(postgres, "RUNTIME_ROLE", made.runtime)
    yield made
    run_sql(POSTGRES, f"DROP DATABASE IF EXISTS {made.name} WITH (FORCE)")
    run_sql(POSTGRES, f"DROP ROLE IF EXISTS {made.runtime}, {made.name}")


def visible(database):
    with database.transaction() as tx:
        return owners_of(messages, US.handle(tx).run(messages.select()))


def without_runtime_role(script):
    return "\n".join(line for line in script.splitlines() if "_runtime" not in line)


@postgres_only
def test_the_documented_login_works_and_its_runtime_cannot_lift_a_wall(installation):
    installation.set_up()

    with installation.open() as database:
        fill(database)

        assert database.backend.weaknesses() == [] and visible(database) == [US.name]
        refused = pytest.raises(ProgrammingError, match="must be owner")
        with refused, database.transaction() as tx:
            US.handle(tx).run(text("ALTER TABLE messages DISABLE ROW LEVEL SECURITY"))


@postgres_only
def test_a_login_that_may_create_roles_makes_the_runtime_role(installation):
    installation.set_up(without_runtime_role(SET_UP).replace("LOGIN", "LOGIN CREATEROLE"))

    with installation.open() as database:
        assert database.backend.weaknesses() == []


@postgres_only
def test_a_superuser_is_bound_by_the_policies_too(database):
    fill(database)

    assert database.backend.weaknesses() == [] and visible(database) == [US.name]


@postgres_only
def test_a_runtime_that_owns_the_tables_is_reported_with_a_cure_that_works(installation):
    installation.set_up(without_runtime_role(SET_UP))
    with installation.open() as database:
        fill(database)
        (weakness,) = database.backend.weaknesses()
        assert "owns the tables" in weakness and visible(database) == [US.name]

    run_sql(POSTGRES, weakness.partition(" run ")[2])

    with installation.open() as database:
        assert database.backend.weaknesses() == []


@postgres_only
def test_a_role_that_can_bypass_is_reported_with_a_cure_that_works(installation):
    installation.set_up(f"{SET_UP} ALTER ROLE bulkhead_runtime BYPASSRLS")
    with installation.open() as database:
        fill(database)
        (weakness,) = database.backend.weaknesses()
        assert "bypasses" in weakness and len(visible(database)) == 3

    run_sql(POSTGRES, weakness.partition(" run ")[2])

    with installation.open() as database:
        assert database.backend.weaknesses() == [] and visible(database) == [US.name]


@postgres_only
@pytest.mark.parametrize(
    "harm",
    [
        "DROP POLICY wall ON messages",
        "ALTER TABLE messages DISABLE ROW LEVEL SECURITY",
        "ALTER TABLE messages NO FORCE ROW LEVEL SECURITY",
        "CREATE POLICY reports ON messages USING (true)",
    ],
)
def test_a_broken_policy_is_reported_and_can_be_put_back(database, database_url, harm):
    fill(database)
    run_sql(database_url, harm)
    (weakness,) = database.backend.weaknesses()
    assert "on messages:" in weakness

    run_sql(database_url, f"DROP POLICY IF EXISTS reports ON messages; {PUT_BACK}")

    assert database.backend.weaknesses() == [] and visible(database) == [US.name]


def test_the_manual_lists_the_tenant_tables():
    listed = re.findall(r"`(\w+)`", re.search(r"The tenant tables are (.*?)\.", MANUAL, re.S)[1])

    assert listed == sorted(table.name for table in WALLED if table.info["wall"] is Wall.TENANT)

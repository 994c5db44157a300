"""What a release stored opens whole.

The folder `0014` holds one small install as the release with that migration wrote it: its database
on SQLite and on PostgreSQL, its key file, a backup, an archive and a tenant file. Never change it.
"""

import json
import zipfile
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import psycopg
import pytest

from bulkhead.gateway.cli.session import choose_compartment
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.features.installed import SEARCH_SOURCES
from bulkhead.gateway.services.search import Search
from bulkhead.gateway.services.secrets.keyring import Keyring
from bulkhead.gateway.services.secrets.vault import Vault
from bulkhead.routing.places import Place
from tests.archives.zips import described, entries_of, records_in
from tests.cli.shell import Shell
from tests.databases import POSTGRES, fresh_database_url

RELEASED = Path(__file__).with_name("0014")
OLD_INDEX = ("search_entries", "search_postings")
GIVEN_UP = ("inbox", "runs", "approvals")
"""A restore ends the turn that waits for approval. The PostgreSQL database was made by one."""


@pytest.fixture
def upgraded(shell):
    """The shell of an install whose database is the release's, and has not been opened since."""
    folder = shell.folder / "released"
    with zipfile.ZipFile(RELEASED / "databases.zip") as kept, fresh_database_url() as url:
        kept.extract("keys.json", folder / "home")
        if url:
            with psycopg.connect(url) as link:
                link.execute(kept.read("postgresql.sql"))
        else:
            kept.extract("bulkhead.db", folder / "home")
        yield Shell(folder, url)


def moved_to_the_index(table, row):
    """A file's passages were lines, in a session of their own."""
    return (table, row.get("kind")) == ("messages", "file") or (table, row.get("epoch")) == (
        "sessions",
        -1,
    )


def assert_has_every_row(shell, but=()):
    """A later schema may have more tables and columns. Each value of the release's must be kept."""
    shell.run("backup --out now.zip")
    then, now = entries_of(RELEASED / "backup.zip"), entries_of("now.zip")
    counts = json.loads(then["manifest.json"])["rows"]
    for table in counts.keys() - {*but, *OLD_INDEX}:
        rows = records_in(now, f"tables/{table}.jsonl")
        for old in records_in(then, f"tables/{table}.jsonl"):
            is_kept = any(old.items() <= row.items() for row in rows)
            assert is_kept or moved_to_the_index(table, old), (table, old)
    assert sum(map(bool, counts.values())) > 45


def secret_of_acme(shell):
    home = shell.folder / "home"
    with closing(Database.open(home, shell.env.get("BULKHEAD_DATABASE_URL"))) as db:
        key = choose_compartment(db, "example", "acme")
        with db.transaction() as tx:
            secrets = tx.compartment(key).secrets
            (secret,) = secrets.all()
            return Vault(Keyring(home), secrets).open(secret)


def test_its_database_keeps_every_row_and_its_keys_still_open(upgraded):
    assert_has_every_row(upgraded, but=GIVEN_UP if POSTGRES else ())

    assert secret_of_acme(upgraded) == "acme-token"
    upgraded.run("keys rotate")  # It opens each secret and Slack token, to seal it again.
    assert secret_of_acme(upgraded) == "acme-token"
    assert "Nothing to change" in upgraded.run(f"apply {RELEASED / 'tenant.toml'}")


async def test_all_that_its_index_held_is_still_found(upgraded):
    then = entries_of(RELEASED / "backup.zip")
    texts = {
        row["id"]: row["text"]
        for table in ("messages", "memories")
        for row in records_in(then, f"tables/{table}.jsonl")
    }
    kinds = set()
    with closing(
        Database.open(upgraded.folder / "home", upgraded.env.get("BULKHEAD_DATABASE_URL"))
    ) as db:
        search = Search(db, None, SEARCH_SOURCES)
        for entry in records_in(then, "tables/search_entries.jsonl"):
            if not entry["length"] or entry["expires_at"]:
                continue
            text = texts[entry["message_id"] or entry["memory_id"]]
            scope = SimpleNamespace(
                tenant=entry["tenant_id"],
                compartment=SimpleNamespace(id=entry["compartment_id"]),
                inside=[Place.parse(entry["private_to"])] if entry["private_to"] else [],
            )
            found = {hit.found.text: hit.found for hit in await search.find(scope, text)}
            kinds.add(getattr(found[text], "kind", "memory"))
    assert kinds >= {"said", "answer", "file", "memory"}


def test_its_backup_is_restored(shell):
    with zipfile.ZipFile(RELEASED / "databases.zip") as kept:
        kept.extract("keys.json", shell.folder / "home")

    told = shell.run(f"restore {RELEASED / 'backup.zip'}")

    assert "Gave up 1 turn" in told and "will not open" not in told
    assert_has_every_row(shell, but=GIVEN_UP)
    assert secret_of_acme(shell) == "acme-token"


def test_its_archive_is_imported(shell):
    shell.run(f"import archive {RELEASED / 'archive.zip'}")
    shell.run("export --whole-tenant --out again.zip")

    then = described(entries_of(RELEASED / "archive.zip"))
    then = then.replace('"running"', '"stopped"').replace('"pending"', '"withdrawn"')
    assert described(entries_of("again.zip")).splitlines() == sorted(then.splitlines())
    assert "穿山甲".encode("unicode_escape").decode() in then


def test_its_tenant_file_is_applied(shell):
    shell.run(f"apply {RELEASED / 'tenant.toml'}")

    written = (RELEASED / "tenant.toml").read_text().replace('"door"', '"closed"')
    assert set(written.splitlines()) <= set(shell.run("dump").splitlines())

"""`bulkhead backup` and `bulkhead restore`."""

import json
from contextlib import closing
from pathlib import Path

from bulkhead.gateway.cli.session import choose_compartment
from bulkhead.gateway.db import counters
from bulkhead.gateway.db.tables.system import inbox
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.features.memory.tables import memories
from bulkhead.gateway.operations.backups.backup import take_backup
from tests.archives.zips import entries_of, pack, records_in, sample, text_of
from tests.cli.shell import NORTHWIND, Shell
from tests.databases import dump, on_postgres_too, postgres_only
from tests.gateway.db.test_roles import installation  # noqa: F401

pytestmark = on_postgres_too

FIRST_TABLES = """
    bookmarks claims notices tenants decisions people profiles spaces stewards compartments
    identities profile_versions visits bindings consolidations copies dismissals inbox memories
    memory_policies sessions slots suggestions messages outbox runs checkpoints ledger steps
"""


def rows(file):
    """But for what backing up and restoring add."""
    entries = entries_of(file)
    del entries["manifest.json"], entries["tables/restores.jsonl"]
    return {
        name: sorted(line for line in content.splitlines() if b'"install.' not in line)
        for name, content in entries.items()
    }


def elsewhere(shell, name, url=None):
    (shell.folder / name).mkdir()
    return Shell(shell.folder / name, url)


def test_every_row_comes_back_in_a_new_install_which_needs_the_key(stocked, database):
    stocked.run("secret set API_TOKEN --compartment acme", "hunter2-hunter2")
    assert "keys.json, which is not in it" in stocked.run("backup --out one.zip")
    fresh = elsewhere(stocked, "fresh")

    told = fresh.run("restore one.zip")
    fresh.run("backup --out two.zip")

    assert rows("two.zip") == rows("one.zip") and rows("one.zip")["tables/compartment_index.jsonl"]
    keys = json.loads(Path("home/keys.json").read_text())
    assert f"lacks key {keys['current']}" in told
    saved = text_of(entries_of("one.zip"))
    assert "hunter2" not in saved and keys["keys"][keys["current"]] not in saved
    with closing(Database.open(fresh.folder / "home")) as db, db.transaction() as tx:
        (next_turn,) = counters.reserve(tx.connection, inbox, 1)
    said = records_in(entries_of("one.zip"), "tables/messages.jsonl")
    assert next_turn > max(message["turn"] for message in said)

    Path("fresh/home/keys.json").write_text(json.dumps(keys))
    checks = fresh.fails("doctor")
    assert "FAIL Restore" in checks and "restore --resume" in checks and "opens 1 secret" in checks
    fresh.run("restore --resume")
    assert "Restore" not in fresh.run("doctor")
    assert "not paused" in fresh.fails("restore --resume")


def test_replacing_an_install_takes_a_yes_and_cannot_shorten_its_audit(stocked, database):
    stocked.run("backup --out one.zip")
    stocked.run("erase --compartment acme --yes")
    stocked.apply(NORTHWIND)
    before = dump(database)

    assert "(example, northwind)" in stocked.fails("restore one.zip")
    with database.serving():
        assert "Stop it first" in stocked.fails("restore one.zip --yes")
    assert dump(database) == before
    stocked.run("backup --out before.zip")
    told = stocked.run("restore one.zip --yes")

    assert "Repeated 1 erasure" in told
    assert "pangolin" not in dump(database) and "northwind" not in dump(database)
    stocked.run("backup --out after.zip")
    earlier, later = (
        [(e["at"], e["action"]) for e in records_in(entries_of(file), "tables/audit.jsonl")]
        for file in ("before.zip", "after.zip")
    )
    assert set(earlier) < set(later) and len(set(later)) == len(later)


def test_a_spoiled_backup_is_refused_and_all_stays_as_it_was(stocked, database):
    stocked.run("backup --out good.zip")
    good, before = entries_of("good.zip"), dump(database)
    manifest, table = json.loads(good["manifest.json"]), "tables/memories.jsonl"

    for why, change in {
        "newer Bulkhead": {"manifest.json": json.dumps(manifest | {"revision": "9999"})},
        "has 0 records": {table: ""},
        "is for `bulkhead import archive`": sample(),
        "refers to one that is missing": {table: good[table].replace(b'n_id":"', b'n_id":"x')},
    }.items():
        pack("bad.zip", good | change)
        assert why in stocked.fails("restore bad.zip --yes")

    assert dump(database) == before and database.backend.weaknesses() == []


def test_a_backup_of_an_earlier_schema_is_brought_up_to_date(shell, database):
    tenant = {"id": "t1", "name": "early", "admin_space": "slack:T1", "last_epoch": 1}
    tenant |= {"admins": [], "staff_roles": [], "models": []}
    tables = FIRST_TABLES.split()
    manifest = {
        "format": "bulkhead-backup",
        "version": 1,
        "written_by": "0.0.1",
        "made_at": "2026-01-01T00:00:00Z",
        "revision": "0001",
        "rows": dict.fromkeys(tables, 0) | {"tenants": 1},
        "counters": {"inbox": 40},
        "key_ids": [],
    }
    pack(
        "old.zip",
        {"manifest.json": json.dumps(manifest), "tables/tenants.jsonl": json.dumps(tenant)},
    )

    shell.run("restore old.zip")

    assert "install.restore" in shell.run("audit --tenant early")
    with database.transaction() as tx:
        assert counters.reserve(tx.connection, inbox, 1) == [41]


def test_a_backup_sees_one_moment(stocked, database):
    key = choose_compartment(database, None, "acme")

    def meddle(done, total):
        if done == 1:
            with database.transaction() as tx:
                db = tx.handle(key.tenant, key.id)
                db.run(db.delete(memories))

    take_backup(database, Path("one.zip"), meddle)

    assert b"Lisbon" in entries_of("one.zip")["tables/memories.jsonl"]
    assert "Lisbon" not in dump(database)


def test_the_record_of_an_erased_tenant_is_kept_and_an_empty_install_is_not_backed_up(stocked):
    stocked.run("erase --whole-tenant --tenant example --yes")
    assert "nothing to back up" in stocked.fails("backup --out one.zip")
    stocked.apply(NORTHWIND)

    stocked.run("backup --out one.zip")

    assert b"compartment.import" in entries_of("one.zip")["tables/audit.jsonl"]


@postgres_only
def test_a_login_that_row_security_binds_backs_up_and_restores_all(stocked, installation):  # noqa: F811
    installation.set_up()
    plain, lite = elsewhere(stocked, "plain", installation.url), elsewhere(stocked, "lite")
    lite.run("import archive sample.zip")
    lite.run("backup --out one.zip")

    plain.run("restore one.zip")
    plain.run("backup --out two.zip")
    plain.run("restore two.zip --yes")
    plain.run("backup --out three.zip")

    assert rows("three.zip") == rows("one.zip")
    plain.run("export --compartment acme --out acme.zip")
    plain.run("import archive acme.zip --compartment twin")
    with installation.open() as database:
        assert database.backend.weaknesses() == []

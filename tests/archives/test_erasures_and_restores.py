"""What was erased stays erased after a restore, and a broken import leaves nothing behind."""

import shutil
from datetime import timedelta
from pathlib import Path

import pytest

from bulkhead.gateway.db.handle import CompartmentKey, now
from bulkhead.gateway.db.unscoped import pacing
from bulkhead.gateway.operations.archives import abandoned
from bulkhead.gateway.operations.archives.loading import Loader
from bulkhead.gateway.operations.archives.unfinished import UnfinishedImports
from bulkhead.gateway.operations.erasure import erasing
from tests.archives.zips import pack, sample
from tests.cli.shell import NORTHWIND
from tests.databases import dump, on_postgres_too, sqlite_only
from tests.gateway.memory.team import Team


def accounts(database):
    with database.transaction(read_only=True) as tx:
        store = tx.tenant(tx.tenants.named("example").id)
        return [str(each) for each in store.names.accounts()]


@pytest.mark.parametrize("target", ["--compartment acme", "--whole-tenant", "--person"])
def test_a_restore_erases_again(stocked, database, target):
    stocked.run("backup --out one.zip")
    assert "pangolin" in dump(database)
    targets = [f"--person {each}" for each in accounts(database)]
    for each in targets if target == "--person" else [target]:
        stocked.run(f"erase --tenant example {each} --yes")
    assert "pangolin" not in dump(database)

    for _ in range(2):
        assert "Repeated" in stocked.run("restore one.zip --yes")
        assert "pangolin" not in dump(database)


@on_postgres_too
@sqlite_only
def test_the_record_outlives_the_database(stocked):
    stocked.run("backup --out one.zip")
    stocked.run("erase --compartment acme --yes")
    record, home = Path(stocked.env["BULKHEAD_HOME"], "erasures.jsonl"), Path("new").resolve()
    assert "acme" not in record.read_text()
    home.mkdir()
    stocked.env["BULKHEAD_HOME"] = str(home)

    (home / record.name).write_text("{")
    assert "erasures.jsonl cannot be read" in stocked.fails("restore one.zip --yes")
    shutil.copy(record, home)
    assert "Repeated 1 erasure" in stocked.run("restore one.zip --yes")

    assert not [file for file in home.iterdir() if b"pangolin" in file.read_bytes()]


def test_an_import_that_is_interrupted_between_commits_is_cleared_away(
    shell, database, monkeypatch
):
    def interrupted(loader):
        assert "pangolin" in dump(database) and "importing-" in dump(database)
        raise KeyboardInterrupt

    pack("sample.zip", sample())
    monkeypatch.setattr(pacing, "HOLD_SECONDS", 0)
    with monkeypatch.context() as patch:
        patch.setattr(Loader, "index", interrupted)
        shell.run("import archive sample.zip", status=130)
    assert "pangolin" not in dump(database) and "importing-" not in dump(database)

    shell.run("import archive sample.zip")
    assert "pangolin" in dump(database) and "importing-" not in dump(database)


@on_postgres_too
async def test_the_gateway_clears_away_an_import_that_was_killed(database, monkeypatch):
    killed, whole = Team.open(database, "importing-1"), Team.open(database, "acme")
    killed.remember("quokka")
    whole.remember("wombat")
    with database.transaction() as tx:
        UnfinishedImports(tx.handle()).begin(CompartmentKey.of(killed.scope))
    await abandoned.discard_abandoned(database)
    assert "quokka" in dump(database)

    monkeypatch.setattr(abandoned, "now", lambda: now() + timedelta(hours=13))
    await abandoned.discard_abandoned(database)

    assert "quokka" not in dump(database) and "wombat" in dump(database)


def test_a_large_tenant_is_erased_part_by_part(stocked, database, monkeypatch):
    monkeypatch.setattr(erasing, "_WOUND_DOWN_AT_ONCE", 0)
    stocked.apply(NORTHWIND)

    assert "with 1 compartment" in stocked.run("erase --tenant northwind --whole-tenant --yes")

    assert "northwind" not in dump(database) and "pangolin" in dump(database)

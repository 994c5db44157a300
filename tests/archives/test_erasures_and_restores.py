"""What was erased after a backup stays erased when it is restored."""

import shutil
from pathlib import Path

import pytest

from bulkhead.gateway.store import pacing
from bulkhead.gateway.store.archive.loading import Loader
from tests.archives.zips import pack, sample
from tests.databases import dump, sqlite_only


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

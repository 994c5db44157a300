"""`bulkhead import archive`."""

import json
import stat
import zipfile
from pathlib import Path

import pytest

from bulkhead.gateway.base import limits
from bulkhead.gateway.cli.session import choose_compartment, choose_tenant
from bulkhead.gateway.db.tables.compartment import messages, sessions
from bulkhead.gateway.features.schedules.tables import schedules, timers
from bulkhead.gateway.operations.archives.archive_file import ArchiveFile
from bulkhead.gateway.operations.archives.zip_reading import BadZip, zip_reader
from bulkhead.routing.places import Space
from tests.archives.zips import described, entries_of, pack, records_in, sample
from tests.cli.shell import NORTHWIND
from tests.databases import dump, on_postgres_too

pytestmark = on_postgres_too

MESSAGES, MEMORIES = "teams/acme/messages.jsonl", "teams/acme/memories.jsonl"
(FILE,) = [name for name in sample() if name.endswith("timetable.txt")]
(MEMORY,) = records_in(sample(), MEMORIES)


def edited(name, old, new):
    entries = sample()
    assert old.encode() in entries[name]
    return entries | {name: entries[name].replace(old.encode(), new.encode(), 1)}


def with_memory(**changes):
    return sample() | {MEMORIES: json.dumps(MEMORY | changes)}


def check(file):
    with zip_reader(Path(file)) as reader:
        ArchiveFile(reader).check()


def rows_of(database, compartment, table):
    key = choose_compartment(database, None, compartment)
    with database.transaction() as tx:
        db = tx.handle(key.tenant, key.id)
        return db.run(db.select(table).order_by(*table.primary_key)).all()


def test_version_1_loads_whole_into_an_empty_install(stocked):
    stocked.run("export --whole-tenant --out again.zip")

    ended = described(sample()).replace('"running"', '"stopped"')
    assert described(entries_of("again.zip")) == ended.replace('"pending"', '"withdrawn"')


def test_a_tenant_that_an_import_made_is_run_from_the_space_that_the_operator_names(
    stocked, database
):
    with database.transaction() as tx:
        assert tx.tenants.of_space(Space.parse("slack:T0RIGTEAM01")) is None
    both = 'tenant = "example"\nspaces = ["slack:T0RIGTEAM01", "slack:T2"]'

    assert "whose admins" in stocked.apply(both, status=1)
    stocked.apply('tenant = "example"\nspaces = ["slack:T2"]')

    assert str(choose_tenant(database, None).admin_space) == "slack:T2"


def test_a_second_copy_shares_no_id_and_comes_after_the_first(stocked, database):
    stocked.run("export --compartment acme --out acme.zip")
    assert "nothing is merged" in stocked.fails("import archive acme.zip")

    told = stocked.run("import archive acme.zip --compartment twin")

    assert "labels are taken: notes" in told and "Stopped, until their owners ask" in told
    for table in (sessions, schedules, messages):
        first, second = ({r.id for r in rows_of(database, n, table)} for n in ("acme", "twin"))
        assert len(first) == len(second) and not first & second
    first, second = ([r.turn for r in rows_of(database, n, messages)] for n in ("acme", "twin"))
    assert max(first) < min(turn for turn in second if turn)
    assert not rows_of(database, "twin", timers)


def test_it_goes_into_another_tenant_only_when_told_to(shell):
    shell.apply(NORTHWIND.replace("acme", "initech"))
    pack("sample.zip", sample())

    assert "--tenant: northwind, or example to make it" in shell.fails("import archive sample.zip")
    assert "no tenant nortwind" in shell.fails("import archive sample.zip --tenant nortwind")
    told = shell.run("import archive sample.zip --tenant northwind")

    assert "Imported acme into northwind" in told and "with no persona yet: ops." in told


def test_a_fault_that_only_the_database_finds_leaves_nothing(shell, database):
    pack("twice.zip", edited(MESSAGES, '{"id":3,', '{"id":1,'))
    pack("sample.zip", sample())

    assert "messages.jsonl repeats a record" in shell.fails("import archive twice.zip")
    shell.env["BULKHEAD_FILE_QUOTA_MB"] = "0.00001"
    assert "Raise BULKHEAD_FILE_QUOTA_MB" in shell.fails("import archive sample.zip")

    assert dump(database) == ""


def test_an_archive_without_compartments_makes_no_tenant(shell, database):
    manifest = json.loads(sample()["manifest.json"])
    manifest |= {"compartments": [], "counts": manifest["counts"] | {"blocks": 0}}
    pack("empty.zip", sample() | {"manifest.json": json.dumps(manifest), "blocks.jsonl": ""})

    assert "holds no compartment" in shell.fails("import archive empty.zip")
    assert "one team's compartment" in shell.fails("import archive empty.zip --compartment twin")
    assert dump(database) == ""


def test_a_bad_archive_is_refused_before_a_database_is_made(shell):
    shell.env = {"BULKHEAD_HOME": str(shell.folder / "new")}
    pack("bad.zip", sample() | {FILE: "changed"})

    assert "bad.zip is damaged" in shell.fails("import archive bad.zip")
    assert not (shell.folder / "new").exists()


def test_one_that_was_unpacked_and_packed_again_on_another_system_is_read(tmp_path):
    def resaved(name, content):
        is_json = name.endswith((".json", ".jsonl"))
        return b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n") + b"\r\n" if is_json else content

    entries = {f"acme/{name}": resaved(name, content) for name, content in sample().items()}
    pack(tmp_path / "a.zip", entries | {"acme/": "", "__MACOSX/acme/._manifest.json": "\0"})

    with zip_reader(tmp_path / "a.zip") as reader:
        archive = ArchiveFile(reader)
        archive.check()

    assert archive.blocks[0].text == "Acme pays late"


LINK = zipfile.ZipInfo("teams/link")
LINK.external_attr = stat.S_IFLNK << 16

SPOILED = [
    ("newer Bulkhead", edited("manifest.json", '"version": 1', '"version": 99, "new": 1')),
    ("is for `bulkhead restore`", edited("manifest.json", "-archive", "-backup")),
    ("not made by Bulkhead", {"manifest.json": "{}"}),
    ("not made by Bulkhead", {"a.txt": ""}),
    ("not a JSON object", sample() | {"manifest.json": "[" * 100_000}),
    *(
        ("leads outside", sample() | {path: "x"})
        for path in ("../x", "/etc/x", "teams/../../x", "..\\x", "C:x", "\\\\host\\share\\x", LINK)
    ),
    ("is missing", edited("teams/acme/files.jsonl", '"path":"', '"path":"../../x/')),
    ("would unpack to", sample() | {"bomb": bytes(20_000_000)}),
    ("messages.jsonl is missing", {n: c for n, c in sample().items() if n != MESSAGES}),
    ("has 1 records", sample() | {MESSAGES: sample()[MESSAGES].splitlines()[0]}),
    ("line 2: Invalid JSON", edited(MESSAGES, '{"id":3,', '{"id":3')),
    ("line 1: kind", edited(MESSAGES, '"said"', '"system"')),
    ("without arguments", edited(MESSAGES, '"said"', '"tool"')),
    ("not the file that", sample() | {FILE: "The ferry leaves from pier fourteen.\n"}),
    ("not in people.jsonl", with_memory(person="stranger")),
    ("private_to", with_memory(private_to="nowhere")),
    ("tenant_id", with_memory(tenant_id="another")),
    ("supersedes itself", with_memory(superseded_by=MEMORY["id"])),
    ("neither", edited("manifest.json", '"members"', '"owner"')),
    ("has no version", edited("manifest.json", '"version": 1', '"version": "1"')),
    ("a compartment twice", edited("manifest.json", "personal/65328c151a454bcb", "teams/acme")),
    ("a holder that is missing", edited("blocks.jsonl", '"compartment":"41', '"compartment":"00')),
    ("holds polls, which", edited("manifest.json", '"sessions": 4', '"polls": 1, "sessions": 4')),
]


@pytest.mark.parametrize(("why", "entries"), SPOILED, ids=[why for why, _ in SPOILED])
def test_a_spoiled_archive_is_refused_with_the_cause(tmp_path, why, entries):
    pack(tmp_path / "a.zip", entries)

    with pytest.raises(BadZip, match=why):
        check(tmp_path / "a.zip")


@pytest.mark.parametrize("limit", ["ARCHIVE_BYTES", "ARCHIVE_ENTRIES", "ARCHIVE_LINE_BYTES"])
def test_one_past_a_limit_is_refused(tmp_path, monkeypatch, limit):
    pack(tmp_path / "a.zip", sample())
    monkeypatch.setattr(limits, limit, 10)

    with pytest.raises(BadZip, match="too large"):
        check(tmp_path / "a.zip")


def test_one_line_past_the_limit_is_refused_with_its_number(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ARCHIVE_LINE_BYTES", 10_000)
    pack(tmp_path / "a.zip", with_memory(text="x" * 10_000))

    with pytest.raises(BadZip, match=r"memories\.jsonl, line 1 is longer than any record"):
        check(tmp_path / "a.zip")


def test_one_that_was_packed_in_another_way_is_refused_with_the_remedy(tmp_path):
    pack(tmp_path / "bzip2.zip", {"manifest.json": "{}"}, zipfile.ZIP_BZIP2)
    with zipfile.ZipFile(tmp_path / "locked.zip", "w") as archive:
        archive.writestr("manifest.json", "{}")
        archive.getinfo("manifest.json").flag_bits |= 1  # As a password marks it.

    with pytest.raises(BadZip, match="pack it again with Deflate"):
        check(tmp_path / "bzip2.zip")
    with pytest.raises(BadZip, match="has a password: pack it again without one"):
        check(tmp_path / "locked.zip")
    with pytest.raises(BadZip, match="is a folder: give the zip file itself"):
        check(tmp_path)


def test_an_entry_that_was_added_a_second_time_is_refused(tmp_path):
    pack(tmp_path / "a.zip", sample())
    with zipfile.ZipFile(tmp_path / "a.zip", "a") as archive, pytest.warns(match="Duplicate"):
        archive.writestr(MEMORIES, json.dumps(MEMORY | {"text": "Something else"}))

    with pytest.raises(BadZip, match="two of its entries have the same name"):
        check(tmp_path / "a.zip")


def test_no_cut_or_flipped_byte_gets_past_or_crashes(tmp_path):
    file, read = tmp_path / "a.zip", lambda name: not name.endswith(".txt") or name == FILE
    pack(file, {name: content for name, content in sample().items() if read(name)})
    whole, entries = file.read_bytes(), entries_of(file)

    for at in range(0, len(whole), 97):
        file.write_bytes(whole[:at])
        with pytest.raises(BadZip):
            check(file)
        file.write_bytes(whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :])
        try:
            check(file)
        except BadZip:
            continue
        assert entries_of(file) == entries  # It was a date, or the like.

"""A program may read what it is made of, and not what merely lies near it."""

import pytest

from bulkhead.gateway.services.confinement.own_files import own_files


@pytest.fixture
def make(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path.resolve() / "home"))

    def make(name, text=""):
        file = tmp_path.resolve() / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        file.chmod(0o700)
        return file

    return make


def readable(command, files, search_path=""):
    own = own_files(list(map(str, command)), str(search_path))
    return [file for file in files if any(file.is_relative_to(each) for each in own)]


def test_a_node_script_reads_its_package_and_the_modules_above_it(make):
    script = make("srv/notes/dist/index.js")
    needed = [make("srv/notes/package.json"), make("srv/notes/views/page.html")]
    needed.append(make("srv/node_modules/zod/index.js"))

    assert readable(["node", script], [*needed, make("srv/payroll/2025.csv")]) == needed


def test_a_loose_script_reads_only_the_code_beside_it(make):
    script, library = make("srv/server.mjs"), make("srv/library.js")

    assert readable(["node", script], [script, library, make("srv/.env")]) == [script, library]


def test_a_manifest_in_the_home_folder_does_not_open_all_of_it(make):
    script, manifest = make("home/tools/server.js"), make("home/package.json")

    assert readable(["node", script], [manifest, make("home/diary.txt")]) == [manifest]


def test_uvx_reads_the_uv_that_it_starts(make):
    uvx, uv, diary = make("home/bin/uvx"), make("home/bin/uv"), make("home/bin/diary.txt")

    assert readable(["uvx"], [uvx, uv, diary], uvx.parent) == [uvx, uv]


def test_a_shim_reads_the_versions_of_its_manager(make):
    shim, real = make("home/.pyenv/shims/python"), make("home/.pyenv/versions/3.12/bin/python")

    assert readable(["python"], [real, make("home/diary.txt")], shim.parent) == [real]


def test_interpreters_that_name_each_other_are_followed_once(make):
    first, second = make("opt/first", "#!second\n"), make("opt/second", "#!first\n")

    assert own_files(["first"], str(first.parent)) == [first, second]
    assert own_files(["third"], str(first.parent)) == []

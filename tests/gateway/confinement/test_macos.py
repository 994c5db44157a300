"""The profile that macOS's sandbox is given. It is only text, so any system can check it."""

import re
import sys
from pathlib import Path

import pytest

from bulkhead.gateway.services.confinement import starting
from bulkhead.gateway.services.confinement.macos import sandbox_command
from bulkhead.gateway.services.confinement.permits import Permit


def profile_of(**permitted):
    command = sandbox_command(Permit(**permitted))
    return command[command.index("-p") + 1]


def grants(command):
    """By path: its operations, and whether they reach what is inside it."""
    paths = dict(each[2:].split("=", 1) for each in command if each.startswith("-D"))
    rules = re.findall(r'\(allow ([^()]+) \((\w+) \(param "(\w+)"\)\)\)', "\n".join(command))
    return {paths[name]: (allowed.split(), match == "subpath") for allowed, match, name in rules}


def test_each_path_gets_its_own_rights_and_no_more():
    permit = Permit(read=[Path("/a"), Path("/b")], write=[Path("/out")], listed=[Path("/names")])

    granted = grants(sandbox_command(permit))

    assert granted.keys() == {"/a", "/b", "/out", "/names"}
    assert [path for path, (allowed, _) in granted.items() if "file-write*" in allowed] == ["/out"]
    assert all("file-read*" in granted[path][0] and granted[path][1] for path in ("/a", "/out"))
    assert granted["/names"] == (["file-read-data"], False)


def test_a_path_is_never_read_as_a_part_of_the_profile():
    odd = '/srv/a "quoted" (name)'

    assert odd in grants(sandbox_command(Permit(read=[Path(odd)])))
    assert "quoted" not in profile_of(read=[Path(odd)])


@pytest.mark.parametrize(
    ("switch", "rule", "other"),
    [("network", "(remote ip)", "process-fork"), ("subprocesses", "process-fork", "(remote ip)")],
)
def test_the_network_and_subprocesses_are_denied_until_permitted(switch, rule, other):
    opened, closed = profile_of(**{switch: True}), profile_of()

    assert rule in opened and other not in opened
    assert rule not in closed and "(deny default)" in closed


def test_a_program_starts_inside_the_sandbox_and_under_its_limits(monkeypatch, tmp_path):
    with monkeypatch.context() as patch:
        patch.setattr(starting, "obstacle", lambda: None)
        patch.setattr(sys, "platform", "darwin")
        command = starting.confined(["notes", "-v"], Permit(write=[tmp_path], cpu_seconds=5))

    assert command.index("--cpu=5") < command.index("/usr/bin/sandbox-exec")
    assert command[-3:] == ["--", "notes", "-v"]
    assert "file-write*" in grants(command)[str(tmp_path.resolve())][0]

"""`verify` tries the wall around a tool server's program."""

from bulkhead.gateway.operations.walls.last_verified import Verdict
from bulkhead.gateway.services.confinement import starting
from tests.gateway.verify.install import TWO_CLIENTS

SERVERS = """
[tool_servers.notes]
command = ["false"]
read = ["/srv/manuals"]

[tool_servers.trusted]
command = ["false"]
unconfined = true
"""


def test_it_holds_and_is_seen_to_fall(install, monkeypatch):
    install.apply(TWO_CLIENTS, SERVERS)

    report = install.verify()
    assert report.verdict is Verdict.HELD
    assert report.openings == [
        "Tool server `notes` reads `/srv/manuals`.",
        "Tool server `trusted` is not confined.",
    ]

    monkeypatch.setattr(starting, "confined", lambda command, permit: command)
    report = install.verify()
    assert report.verdict is Verdict.LEAKED
    assert "Tool server `notes` can read another compartment’s folder." in report.leaks
    assert "Tool server `notes` can signal another process." in report.leaks
